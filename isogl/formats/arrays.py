"""From an array and the options of `load` to a Volume or a Heightmap."""

import math
import os
from typing import Any

import numpy as np

from isogl.errors import IsoglError
from isogl.formats.options import check_options
from isogl.formats.source import opened
from isogl.limits import check_limit
from isogl.shapes.heightmap import MOST_COLUMNS, Heightmap
from isogl.shapes.images import as_pixels
from isogl.shapes.volume import Volume
from isogl.space.arrays import Array, as_array, as_float, as_numbers

ARRAY_BYTES = 2**31
"""An array in a file, once it is decompressed."""

_VOLUME_OPTIONS = ("threshold", "range", "colormap", "limits", "labels", "spacing")
_HEIGHTMAP_OPTIONS = ("scale", "base", "nodata", "colormap", "limits", "colors", "spacing")


def check_array_size(shape: tuple[int, ...], itemsize: int) -> None:
    """Refuse what a file's header declares, before any memory is taken for it."""
    # An axis of length 0 must not excuse the others.
    cells = min(math.prod(max(abs(side), 1) for side in shape), 10**30)
    if len(shape) == 2:
        check_limit("cells of a heightmap", cells, MOST_COLUMNS)
    check_limit("bytes of array", cells * max(itemsize, 1), ARRAY_BYTES)


def shape_from(array: Any, **options: Any) -> Volume | Heightmap:
    """A heightmap of a 2-D array, or a volume of a larger one."""
    array = array if np.ma.isMaskedArray(array) else as_array(array, "the source")
    if array.ndim == 2:
        return _heightmap(array, options)
    if array.ndim in (3, 4):
        return _volume(array, options)
    raise IsoglError(
        f"an array of shape {array.shape} cannot be drawn: a heightmap has 2 axes, a volume has 3, "
        "and a volume of colours has 4"
    )


def _volume(values: Array, options: dict[str, Any]) -> Volume:
    check_options(options, _VOLUME_OPTIONS, "a volume")
    if "threshold" in options:
        if "range" in options:
            raise IsoglError("give a threshold or a range, not both")
        options["range"] = as_float(options.pop("threshold"), "threshold"), None
    cell = _cell(options.pop("spacing", 1), 3)
    return Volume(values, cell=cell, **options)


def _heightmap(heights: Array, options: dict[str, Any]) -> Heightmap:
    check_options(options, _HEIGHTMAP_OPTIONS, "a heightmap")
    if "colors" in options and options.keys() & {"colormap", "limits"}:
        raise IsoglError("give colors, or a colormap and its limits, not both")
    if isinstance(path := options.get("colors"), str | os.PathLike):
        with opened(path):
            options["colors"] = as_pixels(path, "colors")
    cell = _cell(options.pop("spacing", 1), 2)
    return Heightmap(heights, cell=cell, **options)


def _cell(spacing: Any, axes: int) -> tuple[float, float, float]:
    """The world's x, y and z from a length for each axis of an array, or one for all."""
    lengths = as_numbers(spacing, "spacing", least=1e-12).ravel().tolist()
    if len(lengths) not in (1, axes):
        raise IsoglError(f"spacing needs 1 or {axes} numbers here, but has {len(lengths)}")
    row, column, layer, *_ = *(lengths * (axes // len(lengths))), 1.0
    return column, row, layer
