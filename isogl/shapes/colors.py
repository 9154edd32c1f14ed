"""Colours as people write them."""

from functools import lru_cache
from reprlib import repr as brief
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from isogl.errors import IsoglError
from isogl.space.arrays import Array, all_within, as_array

Color: TypeAlias = ArrayLike
"""A CSS name, #rgb, #rrggbb, #rrggbbaa, integers 0 to 255 or floats 0 to 1; or an array of them."""
_FLOATS = frozenset({float, np.float16, np.float32, np.float64})


def as_colors(value: object, name: str = "color") -> Array:
    """A new (..., 4) uint8 array of straight RGBA."""
    if isinstance(value, str):
        return np.array(_named(value, name), np.uint8)
    if isinstance(value, list | tuple) and _is_mixed(value):
        return as_array([as_colors(item, name) for item in value], name)
    given = as_array(value, name)
    if given.dtype.kind == "U":
        names, places = np.unique(given, return_inverse=True)
        return np.array([_named(str(n), name) for n in names], np.uint8)[
            places.reshape(given.shape)
        ]
    if given.shape == (0,):
        return np.empty((0, 4), np.uint8)
    if given.dtype.kind not in "iuf" or given.shape[-1:] not in ((3,), (4,)):
        raise IsoglError(f"{name} must be a name, a #hex or 3 or 4 numbers, not {brief(value)}")
    most = 1 if given.dtype.kind == "f" else 255
    if given.dtype != np.uint8 and not all_within(given, 0, most):
        stray = given[~((given >= 0) & (given <= most))][0]
        raise IsoglError(
            f"{name} holds {'NaN' if stray != stray else stray}; "
            "channels are integers from 0 to 255, or floats from 0 to 1"
        )
    channels = given * np.float64(255) + 0.5 if most == 1 else given
    colors = np.full((*given.shape[:-1], 4), 255, np.uint8)
    for channel in range(given.shape[-1]):  # numpy copies long columns faster than short rows
        colors[..., channel] = channels[..., channel]
    return colors


def as_color(value: object, name: str = "color") -> tuple[int, int, int, int]:
    """One colour as red, green, blue and alpha from 0 to 255."""
    colors = as_colors(value, name)
    if colors.ndim != 1:
        raise IsoglError(f"{name} must be one colour, not {brief(value)}")
    red, green, blue, alpha = colors.tolist()
    return red, green, blue, alpha


def _is_mixed(items: list[object] | tuple[object, ...]) -> bool:
    """Whether a list spells its colours in ways that numpy would merge into one wrong type."""
    is_one_color = all(isinstance(item, int | float | np.number) for item in items)
    return not is_one_color and len(set(map(_spelling, items))) > 1


def _spelling(color: object) -> object:
    if isinstance(color, list | tuple):
        return len(color), not _FLOATS.isdisjoint(map(type, color))
    return (color.shape, color.dtype.kind) if isinstance(color, np.ndarray) else type(color)


@lru_cache(maxsize=1024)
def _named(text: str, name: str) -> tuple[int, ...]:
    from PIL import ImageColor

    word = text.strip().lower()
    if word == "transparent":
        return 0, 0, 0, 0
    try:
        channels = (*ImageColor.getrgb(word), 255)[:4]
    except ValueError:
        channels = ()
    if not channels or max(channels) > 255:
        from difflib import get_close_matches

        hint = "".join(
            f"; did you mean {m!r}?" for m in get_close_matches(word, ImageColor.colormap, 1)
        )
        raise IsoglError(f"{name}: unknown colour {brief(text)}{hint}")
    return channels
