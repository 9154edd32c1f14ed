"""Heightmaps in PNG files, at their full precision."""

import struct
from typing import Any

from imagecodecs import PngError, png_decode

from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.arrays import check_array_size, shape_from
from isogl.formats.raster import brightness, strictly
from isogl.formats.source import opened
from isogl.scene.scene import Scene

_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_PNG_CHANNELS = {0: 1, 4: 2}
"""By colour type; the others may decode to 4."""


def read_png(path: PathLike, **options: Any) -> Scene:
    """A heightmap of a picture's brightness. Clear pixels are holes."""
    with opened(path) as file:
        data = file.read()
        if not data.startswith(_PNG_START) or len(data) < 33:
            raise IsoglError("this is not a PNG file")
        width, height, bits, color_type = struct.unpack_from(">IIBB", data, len(_PNG_START))
        check_array_size((height, width), _PNG_CHANNELS.get(color_type, 4) * bits // 8)
        try:
            with strictly("imagecodecs"):
                pixels = png_decode(data)
        except (PngError, ValueError) as error:
            raise IsoglError(f"the PNG is damaged or cut short: {error}") from error
        return Scene([shape_from(brightness(pixels), **options)])
