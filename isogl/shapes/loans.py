"""Read-only views of an array whose owner can tell when the last of them is gone."""

import numpy as np

from isogl.space.arrays import Array


class Loan:
    """The base of such views. It lives as long as any of them does."""

    def __init__(self, array: Array, is_owned: bool) -> None:
        self._array, self._is_owned = array, is_owned
        address, _ = array.__array_interface__["data"]
        self.__array_interface__ = array.__array_interface__ | {"data": (address, True)}

    def claim(self) -> Array | None:
        """The writable array, for the first to ask. It must not change while the loan lives."""
        was_owned, self._is_owned = self._is_owned, True
        return None if was_owned else self._array


def unowned(array: Array) -> Array:
    """A read-only view of a new array, which a scene can later edit without copying it."""
    return np.asarray(Loan(array, is_owned=False)) if array.size else array
