"""Colormaps, and the intervals of values that they span."""

import math
from reprlib import repr as brief
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from isogl.errors import IsoglError
from isogl.shapes.colors import as_colors
from isogl.space.arrays import Array, as_float

Interval: TypeAlias = tuple[float | None, float | None]
"""A least and a greatest value. None leaves an end open."""

SHADES = 255
"""With the empty code they fit a byte."""


class Legend(NamedTuple):
    """What a colour bar shows."""

    colors: Array
    """(k, 4) uint8, evenly spaced from `low` to `high`"""
    low: float
    high: float


def as_colormap(value: Any, name: str) -> Array:
    """(k, 4) colours, from a colormap's name, a list of colours or a matplotlib colormap."""
    if isinstance(value, str):
        value = _named(value, name)
    elif callable(value):
        value = value(np.linspace(0, 1, SHADES))
    colors = as_colors(value, name)
    if colors.ndim != 2 or not len(colors):
        raise IsoglError(f"{name} must be a name or a list of colours, not {brief(value)}")
    return colors


def _named(text: str, name: str) -> Array:
    from cmap import Catalog, Colormap

    catalog, stem = Catalog(), text.removesuffix("_r")
    try:
        # Given a short name that several collections use, cmap would print a warning.
        colormap = Colormap(catalog.resolve(stem) + text[len(stem) :])
    except KeyError:
        from difflib import get_close_matches

        hint = "".join(f"; did you mean {m!r}?" for m in get_close_matches(stem, list(catalog), 1))
        raise IsoglError(f"{name}: unknown colormap {brief(text)}{hint}") from None
    if colormap.category == "qualitative":
        return colormap.color_stops.color_array
    return colormap(np.linspace(0, 1, SHADES)).clip(0, 1)


def as_interval(value: Any, name: str) -> Interval:
    """Two ascending numbers, of which either may be None or infinite."""
    try:
        low, high = value
        ends = None if low == -math.inf else low, None if high == math.inf else high
    except (TypeError, ValueError):
        raise IsoglError(f"{name} must be a low and a high number, not {brief(value)}") from None
    low, high = (None if end is None else as_float(end, name) for end in ends)
    if low is not None and high is not None and low > high:
        raise IsoglError(f"{name} runs from {low:g} down to {high:g}; give the low end first")
    return low, high


def gradient(colors: Array) -> Array:
    """`SHADES` colours that run smoothly through some that are evenly spaced."""
    places = np.linspace(0, len(colors) - 1, SHADES)
    channels = [np.interp(places, np.arange(len(colors)), channel) for channel in colors.T]
    return (np.column_stack(channels) + 0.5).astype(np.uint8)


def levels(values: Array, limits: tuple[float, float], top: int) -> Array:
    """uint8 from 0 at the low limit to `top` at the high one, and no further. NaN gives 0."""
    low, high = limits[0] / 2, limits[1] / 2  # halved, the widest span is still finite
    with np.errstate(all="ignore"):
        shares = np.multiply(values, 0.5, dtype=np.float64)
        shares -= low
        shares /= (high - low) / top
        return np.minimum(np.fmax(shares + 0.5, 0), top).astype(np.uint8)
