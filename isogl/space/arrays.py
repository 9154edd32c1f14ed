"""Checked conversion of user input to arrays and numbers."""

import math
import operator
from reprlib import repr as brief
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isogl import limits
from isogl.errors import IsoglError

Array: TypeAlias = NDArray[Any]
Size: TypeAlias = tuple[int, int]

FEW = 32
"""Python goes through this many numbers in the time that numpy takes to start a reduction."""


def as_array(value: object, name: str) -> Array:
    """`value` as an array, which may share its memory."""
    try:
        array = np.asarray(value)
        # A table's column often holds its names or numbers as objects.
        return np.asarray(array.tolist()) if array.dtype.hasobject else array
    except (ValueError, TypeError) as error:
        raise IsoglError(f"{name} is not a regular array: {brief(value)}") from error


def as_numbers(
    value: object,
    name: str,
    width: int | None = None,
    *,
    least: float | None = None,
    most: float = limits.COORDINATE,
) -> Array:
    """A new array of finite floats from `least` (by default -most) to `most`.

    `width` is the required length of the last axis. float32 stays so; all else is float64.
    """
    given = as_array(value, name)
    if given.dtype.kind not in "biuf":
        raise IsoglError(f"{name} must be numbers, not {brief(value)}")
    if width is not None and given.shape[-1:] != (width,):
        if given.shape != (0,):
            raise IsoglError(f"{name} needs {width} numbers each, but has shape {given.shape}")
        given = given.reshape(0, width)
    numbers = given.astype(np.float32 if given.dtype == np.float32 else np.float64, order="C")
    least = -most if least is None else least
    if not all_within(numbers, least, most):
        raise IsoglError(_describe_stray(numbers, name, least, most))
    return numbers


def all_within(numbers: Array, least: float, most: float) -> bool:
    """Whether no number is NaN or out of range."""
    if numbers.size > FEW:
        return least <= float(numbers.min()) and float(numbers.max()) <= most
    return not [number for number in numbers.ravel().tolist() if not least <= number <= most]


def _describe_stray(numbers: Array, name: str, least: float, most: float) -> str:
    exact = numbers.astype(np.float64)
    place = np.argwhere(~((exact >= least) & (exact <= most)))[0].tolist()
    stray = exact[tuple(place)]
    subject = f"{name}{place or ''}"
    if not np.isfinite(stray):
        return f"{subject} is {'NaN' if np.isnan(stray) else 'infinite'}; it must be finite"
    if stray < least == 0:
        return f"{subject} is {stray:g}; it must not be negative"
    return f"{subject} is {stray:g}; it must be from {least:g} to {most:g}"


def as_points(value: ArrayLike, name: str, width: int) -> Array:
    """Finite float64 points of shape (..., width)."""
    return as_numbers(value, name, width, most=1e300).astype(np.float64, copy=False)


def as_point(value: object, name: str) -> Array:
    """Exactly three float64 numbers."""
    numbers = as_numbers(value, name, 3)
    if numbers.ndim != 1:
        raise IsoglError(f"{name} must be 3 numbers, but has shape {numbers.shape}")
    return numbers.astype(np.float64) + 0  # adding 0 turns -0.0 into 0.0


def as_float(value: Any, name: str, *, positive: bool = False) -> float:
    """One finite number."""
    try:
        number = math.nan if isinstance(value, str) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number) or (positive and number <= 0):
        wanted = "a finite number above 0" if positive else "a finite number"
        raise IsoglError(f"{name} must be {wanted}, not {brief(value)}")
    return number


def as_size(value: Any, name: str = "size") -> Size:
    """A width and a height in whole pixels."""
    try:
        width, height = map(operator.index, value)
    except (TypeError, ValueError):
        width = height = 0
    if min(width, height) < 1:
        raise IsoglError(f"{name} must be two whole numbers above 0, not {brief(value)}")
    limits.check_limit("pixels along a side", max(width, height), limits.IMAGE_SIDE)
    return width, height


def dot(first: Array, second: Array) -> Array:
    """Dot products along the last axis. Unlike `@`, it rounds alike for one vector and for many."""
    return np.add.reduce(first * second, axis=-1)


def distinct(numbers: Array) -> Array:
    """`np.unique` as int64. numpy's own hashes before it sorts, which takes many times as long."""
    ordered = np.sort(numbers, None).astype(np.int64, copy=False)
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


def joined(arrays: list[Array]) -> Array:
    """`np.concatenate`, with no copy of a lone array."""
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def numbered(numbers: Array) -> tuple[Array, Array]:
    """The distinct numbers, and each one's place among those."""
    used = distinct(numbers)
    return used, used.searchsorted(numbers)


def as_slice(numbers: Array) -> slice | Array:
    """Ascending numbers as a slice, which indexes faster, if they leave no gap."""
    first, last = numbers.item(0), numbers.item(-1)
    return slice(first, last + 1) if last - first + 1 == len(numbers) else numbers


def ramp(counts: Array) -> Array:
    """0 to count - 1 for each count, joined: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def runs(labels: Array) -> list[slice]:
    """The stretches of equal neighbours in a 1-D array."""
    if len(labels) < 2:
        return [slice(0, 1)] * len(labels)
    cuts = ((labels[1:] != labels[:-1]).nonzero()[0] + 1).tolist()
    return list(map(slice, [0, *cuts], [*cuts, len(labels)]))
