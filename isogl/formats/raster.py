"""Heightmaps in PNG and TIFF files, and volumes in TIFF stacks, at their full precision."""

import logging
import math
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.arrays import check_array_size, shape_from
from isogl.formats.source import opened
from isogl.limits import IMAGE_PIXELS, check_limit
from isogl.scene.scene import Scene
from isogl.space.arrays import Array

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPage

PAGES = 20_000
"""In one TIFF file."""
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_PNG_CHANNELS = {0: 1, 4: 2}
"""By colour type; the others may decode to 4."""
_GDAL_NODATA = 42113
_LUMA = np.array([0.299, 0.587, 0.114])
_BAD_TIFF = (
    *(ValueError, TypeError, LookupError, ArithmeticError, AttributeError, AssertionError),
    *(RuntimeError, struct.error),
)
"""tifffile uses a damaged tag's value unchecked, so the damage surfaces as any of these."""


class _Complaints(logging.Handler):
    """Keeps a library's remarks off stderr, and collects the errors that this thread logs."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.messages: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if threading.get_ident() == self._thread:
            self.messages.append(record.getMessage())


@contextmanager
def _strictly(library: str) -> Iterator[None]:
    """Refuses a file in which a library met damage, where it would go on with what is left."""
    logger, complaints = logging.getLogger(library), _Complaints()
    logger.addHandler(complaints)
    try:
        yield
    finally:
        logger.removeHandler(complaints)
    if complaints.messages:
        cause = re.sub(r"<[^>]*> ?", "", complaints.messages[0])
        raise IsoglError(f"the file is damaged or cut short: {cause}")


def read_png(path: PathLike, **options: Any) -> Scene:
    """A heightmap of a picture's brightness. Clear pixels are holes."""
    from imagecodecs import PngError, png_decode

    with opened(path) as file:
        data = file.read()
        if not data.startswith(_PNG_START) or len(data) < 33:
            raise IsoglError("this is not a PNG file")
        width, height, bits, color_type = struct.unpack_from(">IIBB", data, len(_PNG_START))
        check_limit("pixels", width * height, IMAGE_PIXELS)
        check_array_size((height, width, _PNG_CHANNELS.get(color_type, 4)), bits // 8)
        try:
            with _strictly("imagecodecs"):
                pixels = png_decode(data)
        except (PngError, ValueError) as error:
            raise IsoglError(f"the PNG is damaged or cut short: {error}") from error
        return Scene([shape_from(_brightness(pixels), **options)])


def _brightness(pixels: Array) -> Array:
    """(h, w) values from grey or RGB pixels, masked where an alpha channel is 0."""
    if pixels.ndim == 2:
        return pixels
    channels, grey = pixels.shape[2], pixels[..., 0]
    if channels > 2 and (pixels[..., 1:3] != pixels[..., :1]).any():
        luma = np.einsum("...c,c", pixels[..., :3], _LUMA)
        grey = (luma if pixels.dtype.kind == "f" else luma.round()).astype(pixels.dtype)
    return grey if channels == 3 else np.ma.array(grey, mask=pixels[..., -1] == 0)


def read_tiff(path: PathLike, **options: Any) -> Scene:
    """A heightmap of one picture, or a volume of a stack, whose first page is the lowest layer."""
    from tifffile import TiffFile

    with opened(path) as file:
        try:
            # Without OME, which may send the reader to other files.
            with _strictly("tifffile"), TiffFile(file, is_ome=False) as tiff:
                values = _values(tiff)
        except _BAD_TIFF as error:
            raise IsoglError(f"this is not a sound TIFF file: {error}") from error
        return Scene([shape_from(values, **options)])


def _values(tiff: "TiffFile") -> Array:
    _check_chain(tiff)
    if not tiff.series:
        raise IsoglError("the TIFF holds no picture; it may be cut short")
    series = tiff.series[0]
    page = series.keyframe
    check_array_size(series.shape, series.dtype.itemsize)
    check_array_size(page.chunks, series.dtype.itemsize)
    for each in series.pages:
        _check_whole(each, math.prod(page.chunked), tiff.filehandle.size)
    axes, values = series.axes, series.asarray(squeeze=True, maxworkers=1)
    if "S" in axes:
        values, axes = np.moveaxis(values, axes.index("S"), -1), axes.replace("S", "") + "S"
    if axes == "YXS":
        if not _is_picture(page):
            raise IsoglError(f"it has {values.shape[2]} bands; a heightmap has one")
        values = _brightness(values)
    elif axes[1:3] == "YX" and axes[3:] in ("", "S"):
        values = np.moveaxis(values, 0, 2)
    elif axes != "YX":
        raise IsoglError(f"it has the axes {axes}; isogl reads one picture or one stack of them")
    if (nodata := page.tags.valueof(_GDAL_NODATA)) is not None:
        with np.errstate(over="ignore"):
            values = np.ma.masked_where(values == float(nodata.replace(",", ".")), values, False)
    return values


def _check_chain(tiff: "TiffFile") -> None:
    """tifffile would follow a cycle of pages for ever."""
    offsets: set[int] = set()
    for page in tiff.pages:
        if page.offset in offsets:
            raise IsoglError("the TIFF is damaged: its pages form a cycle")
        offsets.add(page.offset)
        check_limit("pages", len(offsets), PAGES)


def _is_picture(page: "TiffPage") -> bool:
    """Whether a page's samples are a colour or a grey with alpha, and not separate bands."""
    return all(page.extrasamples) and page.photometric in (1, 2, 6)


def _check_whole(page: Any, segments: int, file_size: int) -> None:
    """tifffile would fill what is missing with zeros."""
    if page is None or len(page.dataoffsets) < segments:
        raise IsoglError("the TIFF is damaged: a part of its picture is missing")
    if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > file_size:
        raise IsoglError(f"the file is cut short, at {file_size:,} bytes")
