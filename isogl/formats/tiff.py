"""Heightmaps in TIFF files, and volumes in TIFF stacks, at their full precision."""

import math
import struct
from typing import Any

import numpy as np
from tifffile import TiffFile, TiffPage

from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.arrays import check_array_size, shape_from
from isogl.formats.raster import brightness, strictly
from isogl.formats.source import opened
from isogl.limits import check_limit
from isogl.scene.scene import Scene
from isogl.space.arrays import Array

PAGES = 20_000
"""In one TIFF file."""
_ORIENTATION, _GDAL_NODATA = 274, 42113
_BAD_TIFF = (
    *(ValueError, TypeError, LookupError, ArithmeticError, AttributeError, AssertionError),
    *(RuntimeError, struct.error),
)
"""tifffile uses a damaged tag's value unchecked, so the damage surfaces as any of these."""


def read_tiff(path: PathLike, **options: Any) -> Scene:
    """A heightmap of one picture, or a volume of a stack, whose first page is the lowest layer."""
    with opened(path) as file:
        try:
            # Without OME, which may send the reader to other files.
            with strictly("tifffile"), TiffFile(file, is_ome=False) as tiff:
                values = _values(tiff)
        except _BAD_TIFF as error:
            raise IsoglError(f"this is not a sound TIFF file: {error}") from error
        return Scene([shape_from(values, **options)])


def _values(tiff: TiffFile) -> Array:
    _check_chain(tiff)
    if not tiff.series:
        raise IsoglError("the TIFF holds no picture; it may be cut short")
    series = tiff.series[0]
    page = series.keyframe
    sides = [(a, n) for a, n in zip(series.axes, series.shape, strict=True) if n != 1 or a in "YX"]
    axes, cells = "".join(a for a, _ in sides), tuple(n for a, n in sides if a != "S")
    check_array_size(cells, dict(sides).get("S", 1) * series.dtype.itemsize)
    check_array_size(page.chunks, series.dtype.itemsize)
    for each in series.pages:
        _check_whole(each, math.prod(page.chunked), tiff.filehandle.size)
    values = series.asarray(maxworkers=1).reshape([n for _, n in sides])
    if "S" in axes:
        values, axes = np.moveaxis(values, axes.index("S"), -1), axes.replace("S", "") + "S"
    if axes == "YXS":
        if not _is_picture(page):
            raise IsoglError(f"it has {values.shape[2]} bands; a heightmap has one")
        values = brightness(values)
    elif axes[1:3] == "YX" and axes[3:] in ("", "S"):
        values = np.moveaxis(values, 0, 2)
    elif axes != "YX":
        raise IsoglError(f"it has the axes {axes}; isogl reads one picture or one stack of them")
    if values.ndim == 2 and (mask := _mask(tiff, values.shape)) is not None:
        values = np.ma.masked_where(mask == 0, values, False)
    values = _upright(values, int(page.tags.valueof(_ORIENTATION, 1)))
    try:
        nodata = float(page.tags.valueof(_GDAL_NODATA, "").replace(",", "."))
    except ValueError:  # none, or as Windows spelt NaN and infinity, which need no mask: -1.#INF
        return values
    with np.errstate(over="ignore"):
        return np.ma.masked_where(values == nodata, values, False)


def _mask(tiff: TiffFile, shape: tuple[int, ...]) -> Array | None:
    """The page in which GDAL marks holes with 0, if there is one."""
    for page in tiff.pages:
        if isinstance(page, TiffPage) and page.is_mask and page.shape == shape:
            check_array_size(page.chunks, 8)
            _check_whole(page, math.prod(page.chunked), tiff.filehandle.size)
            return page.asarray(maxworkers=1)
    return None


def _upright(values: Array, orientation: int) -> Array:
    """Rows and columns as the picture is meant to be seen, which is not always as it is stored."""
    values = values.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else values
    values = values[:, ::-1] if orientation in (2, 3, 6, 7) else values
    return values[::-1] if orientation in (3, 4, 7, 8) else values


def _check_chain(tiff: TiffFile) -> None:
    """tifffile would follow a cycle of pages for ever."""
    offsets: set[int] = set()
    for page in tiff.pages:
        if page.offset in offsets:
            raise IsoglError("the TIFF is damaged: its pages form a cycle")
        offsets.add(page.offset)
        check_limit("pages", len(offsets), PAGES)


def _is_picture(page: TiffPage) -> bool:
    """Whether a page's samples are a colour or a grey with alpha, and not separate bands."""
    return all(page.extrasamples) and page.photometric in (1, 2, 6)


def _check_whole(page: Any, segments: int, file_size: int) -> None:
    """tifffile would fill what is missing with zeros."""
    if page is None or len(page.dataoffsets) < segments:
        raise IsoglError("the TIFF is damaged: a part of its picture is missing")
    if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > file_size:
        raise IsoglError(f"the file is cut short, at {file_size:,} bytes")
