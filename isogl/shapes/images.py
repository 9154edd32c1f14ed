"""Images as people have them: files, Pillow images and arrays."""

import os
import warnings
from typing import Any

import numpy as np

from isogl.errors import IsoglError
from isogl.geometry.billboards import Picture
from isogl.shapes.colors import as_colors
from isogl.space.arrays import Array, Size, as_array, as_size

LARGEST_PICTURE = 8192
"""Pixels along a side of one sprite or tile."""


def as_pixels(image: Any, name: str = "image") -> Array:
    """(h, w, 4) uint8 straight RGBA from a path, an open file, a Pillow image or an array."""
    if isinstance(image, str | os.PathLike) or hasattr(image, "read"):
        from PIL import Image, UnidentifiedImageError

        try:
            quiet = warnings.catch_warnings(
                action="ignore", category=Image.DecompressionBombWarning
            )
            with quiet, Image.open(image) as opened:
                return as_pixels(opened, name)
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            cause = getattr(error, "strerror", None) or error
            cause = "not an image" if isinstance(error, UnidentifiedImageError) else cause
            subject = "the image" if hasattr(image, "read") else image
            raise IsoglError(f"{name}: cannot read {subject}: {cause}") from error
    if hasattr(image, "convert") and image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit grey at 255.
        grey, key = np.asarray(image), image.info.get("transparency", -1)
        image = np.dstack([grey >> 8] * 3 + [255 * (grey != key)])
    elif hasattr(image, "convert"):
        image = image.convert("RGBA")
    given = as_array(image, name)
    if given.ndim == 2:
        given = np.repeat(given[..., None], 3, axis=2)
    if given.ndim != 3 or not given.size:
        raise IsoglError(f"{name} must have shape (height, width, 3 or 4), not {given.shape}")
    return as_colors(given, name)


def as_picture(image: Any, name: str = "image") -> Picture:
    picture = image if isinstance(image, Picture) else Picture(as_pixels(image, name))
    if max(picture.size) > LARGEST_PICTURE:
        width, height = picture.size
        raise IsoglError(f"{name} is {width}x{height} px; the limit is {LARGEST_PICTURE} a side")
    return picture


def cut_frames(sheet: Any, size: Size, margin: int = 0, spacing: int = 0) -> list[Array]:
    """The frames of an atlas or sprite sheet, row by row, as a Sprite takes them.

    size: one frame's width and height. margin: pixels around all; spacing: pixels between them.
    """
    pixels, (width, height) = as_pixels(sheet, "sheet"), as_size(size)
    for name, gap in (("margin", margin), ("spacing", spacing)):
        if not isinstance(gap, int | np.integer) or gap < 0:
            raise IsoglError(f"{name} is {gap!r}; it must be whole and not be negative")
    return [
        pixels[y : y + height, x : x + width]
        for y in range(margin, pixels.shape[0] - height + 1, height + spacing)
        for x in range(margin, pixels.shape[1] - width + 1, width + spacing)
    ]
