"""A shape in a scene: edited in place, yet never changed for anyone who has read it."""

from reprlib import repr as brief
from typing import Any, NamedTuple
from weakref import ref

import numpy as np

from isogl.errors import IsoglError
from isogl.shapes.base import Batch, Shape
from isogl.shapes.grid import Grid
from isogl.shapes.loans import Loan
from isogl.shapes.surface import Surface
from isogl.space.arrays import Array, as_array, distinct


class Edit(NamedTuple):
    """What an update did."""

    replaced: bool
    """Whether a field was replaced whole, so that any element may have changed."""
    before: dict[str, Array]
    """For each field that was assigned to, what `field[index]` was."""


class Entry:
    """The scene's own state of one shape.

    A field is copied before an edit only if someone else may still hold it.
    """

    __slots__ = ("_is_edited", "_loans", "_numbers", "first", "shape", "surface")

    def __init__(self, shape: Shape, first: int) -> None:
        self.shape = shape
        """Its arrays may be writable, so it is never handed to users."""
        self.first = first
        """The number of its first table row."""
        self.surface: Surface | None = None
        self._is_edited = False
        self._loans: dict[str, ref[Loan]] = {}
        self._numbers: Array | None = None
        loan = shape.stored[shape.CELLS].base if isinstance(shape, Grid) else None
        if isinstance(shape, Grid) and isinstance(loan, Loan) and (own := loan.claim()) is not None:
            self.shape, self._is_edited = shape.with_stored({shape.CELLS: own}), True
            self._loans[shape.CELLS] = ref(loan)

    @property
    def stop(self) -> int:
        return self.first + len(self.shape) * self.shape.rows_each

    def read(self) -> Shape:
        """The shape as it is now, for good."""
        if not self._is_edited:
            return self.shape
        return self.shape.with_stored(
            {
                name: np.asarray(self._loan(name) or self._lend(name))
                for name, field in self.shape.stored.items()
                if isinstance(field, np.ndarray) and field.flags.writeable
            }
        )

    def edit(self, index: Any, fields: dict[str, Any]) -> Edit:
        """Assign `field[index] = value` for each field, or refuse and change nothing."""
        whole, patches, owned = {}, {}, {}
        for name, value in fields.items():
            if (part := self.shape.parse_part(name, value, index)) is not None:
                patches[name], owned[name] = part, self._own(name, part)
                continue
            whole[name] = self.shape.parse(name, value)
            if isinstance(whole[name], np.ndarray):
                whole[name].flags.writeable = False
        if not patches and isinstance(self.shape, Batch):
            self.elements(index)
        shape = self.shape.with_stored(whole | owned)
        before: dict[str, Array] = {}
        try:
            for name, part in patches.items():
                before[name] = self._assign(name, owned[name], index, part)
            shape.check(index if patches and not whole else ..., patches.keys())
        except BaseException:
            for name, values in before.items():
                owned[name][index] = values
            raise
        for name in fields:
            self._loans.pop(name, None)
        self.shape, self._is_edited = shape, True
        return Edit(bool(whole), before)

    def elements(self, index: Any) -> Array:
        """The ascending numbers of the elements of a batch that an index reaches."""
        count = len(self.shape)
        if isinstance(index, int | np.integer) and not isinstance(index, bool):
            if not -count <= index < count:
                raise IsoglError(f"index {index} is out of range for {count} elements")
            return np.array([int(index) % count])
        if self._numbers is None:
            self._numbers = np.arange(count)
        if index is ...:
            return self._numbers
        first = index[0] if isinstance(index, tuple) and index else index
        if (mask := as_array(first, "index")).ndim > 1 and mask.dtype == bool:
            first = mask.any(axis=tuple(range(1, mask.ndim)))
        try:
            numbers = self._numbers[first]
        except (IndexError, TypeError, ValueError) as error:
            raise IsoglError(
                f"index {brief(index)} does not fit {count} elements: {error}"
            ) from None
        return numbers if first is ... else distinct(numbers)

    def _loan(self, name: str) -> Loan | None:
        return self._loans[name]() if name in self._loans else None

    def _lend(self, name: str) -> Loan:
        loan = Loan(self.shape.stored[name], is_owned=True)
        self._loans[name] = ref(loan)
        return loan

    def _own(self, name: str, part: Array) -> Array:
        """The field as an array that nobody else sees, and whose type can hold `part`."""
        field = self.shape.stored[name]
        if not field.flags.writeable or self._loan(name):
            field = field.copy()
        # A grid of floats keeps its type, and rounds what it is given as numpy would.
        widens = field.dtype.kind != "f" or isinstance(self.shape, Batch)
        if part.dtype != field.dtype and widens and part.size:
            with np.errstate(invalid="ignore", over="ignore"):
                fits = np.array_equal(part.astype(field.dtype), part)
            field = field if fits else field.astype(np.result_type(field, part))
        return field

    def _assign(self, name: str, field: Array, index: Any, part: Array) -> Array:
        """Returns the values that were there."""
        try:
            before = np.array(field[index])
            field[index] = part
        except (IndexError, TypeError, ValueError) as error:
            subject = f"{type(self.shape).__name__}.{name}[{brief(index)}]"
            raise IsoglError(f"cannot set {subject}: {error}") from None
        return before
