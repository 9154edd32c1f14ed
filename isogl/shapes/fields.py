"""Parsers for the fields that several shapes have."""

from collections.abc import Callable, Collection
from reprlib import repr as brief
from typing import Any

import numpy as np

from isogl.errors import IsoglError
from isogl.geometry.light import Shading
from isogl.space.arrays import Array, as_array, as_numbers


def points(value: Any, name: str) -> Array:
    return as_numbers(value, name, 3)


def sizes(value: Any, name: str, width: int = 3) -> Array:
    """Lengths along each axis. One number stands for all of them."""
    given = as_array(value, name)
    if given.shape[-1:] in ((), (1,)):
        given = np.broadcast_to(given, (*given.shape[:-1], width))
    return as_numbers(given, name, width, least=0)


def lengths(value: Any, name: str, most: float = 1e12) -> Array:
    """One length for each element, as a flat array or a column."""
    numbers = as_numbers(value, name, least=0, most=most)
    return numbers[..., 0] if numbers.ndim > 1 and numbers.shape[-1] == 1 else numbers


def flags(value: Any, name: str) -> Array:
    return as_numbers(value, name, least=0, most=1).astype(bool)


def one_of(choices: Collection[str]) -> Callable[[Any, str], Array]:
    def parse(value: Any, name: str) -> Array:
        words = as_array(value, name).astype(str)
        if not (isinstance(value, str) and value in choices):
            for stray in words[~np.isin(words, list(choices))][:1].tolist():
                raise IsoglError(
                    f"{name} is {brief(stray)}; it must be one of {', '.join(choices)}"
                )
        return words

    return parse


def shading(value: Any, name: str) -> Shading:
    if not isinstance(value, Shading):
        raise IsoglError(f"{name} must be a Shading, not {brief(value)}")
    return value


DEFAULT_SHADING = Shading()
