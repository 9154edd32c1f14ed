"""A map's tilesets and images, as one list of numbered tiles."""

import os
import warnings
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, UnidentifiedImageError

from isogl import limits
from isogl.errors import IsoglError
from isogl.formats.source import beside, naming, opened
from isogl.formats.tiled import schema
from isogl.formats.tiled.cells import from_base64
from isogl.formats.tiled.documents import read_document
from isogl.formats.tiled.values import color, properties
from isogl.shapes.images import LARGEST_PICTURE, as_pixels, cut_frames
from isogl.shapes.tile_art import MOST_LOOKS
from isogl.shapes.tiles import GID_MASK, Tile
from isogl.space.arrays import Array

MOST_PIXELS = 2**28
"""Pixels in all of a map's images together, and again in all the tiles cut from them."""

_IMAGE_FORMATS = "PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "TGA"
_SMALLEST_REPEAT = 256
"""A smaller repeating image is repeated up to this size, so that few copies fill a screen."""
_PLAIN = schema.Tile()


class Habit(NamedTuple):
    """What a tile has from its tileset that a Tile does not record."""

    alignment: str = ""
    """The `objectalignment`."""
    reach: tuple[float, float, float] = (0, 0, 0)
    """The longest side of any of the tileset's tiles, and its offset."""


class Library:
    """Tiles by gid. Those that the map does not number itself come after those that it does."""

    def __init__(self, path: Path, document: schema.Map) -> None:
        self.tiles: dict[int, Tile] = {}
        self.habits: dict[int, Habit] = {}
        self._cell = document.tilewidth, document.tileheight
        self._images: dict[tuple[str, str, str], Array] = {}
        self._firsts: dict[str, int] = {}
        self._missing: dict[int, str] = {}
        """What a tile lacks, which matters only if it is used."""
        self._decoded = self._cut = 0
        self._next = 1
        tilesets = sorted(document.tilesets, key=lambda tileset: tileset.firstgid)
        stops = [*(tileset.firstgid for tileset in tilesets[1:]), GID_MASK + 1]
        for tileset, stop in zip(tilesets, stops, strict=False):
            self._add_tileset(path, tileset, tileset.firstgid, stop)
        self._last_own = self._next - 1

    def check_own(self, entries: Array) -> None:
        """A stray gid must not show a tile that was added for a template or an image layer."""
        gids = entries & GID_MASK
        self.check_present(gids)
        if (gid := gids.max(initial=0)) > self._last_own:
            raise IsoglError(f"it uses the tile {gid}, which is in no tileset")

    def check_present(self, gids: ArrayLike) -> None:
        for gid in np.intersect1d(gids, list(self._missing))[:1] if self._missing else ():
            raise IsoglError(f"the tile {gid} is used, but {self._missing[gid]} is missing")

    def first_gid(self, path: Path, tileset: schema.Tileset) -> int:
        """Where the tileset that the file at `path` refers to starts. It is added if it is new."""
        first = self._firsts.get(_identity(path, tileset.source)) if tileset.source else None
        if first is None:
            self._add_tileset(path, tileset, first := self._next, GID_MASK + 1)
        return first

    def add_image(self, path: Path, layer: schema.Layer) -> int:
        """The gid of an image layer's image, or 0 if it has none."""
        if (pixels := self._image(path, layer)) is None:
            return 0
        repeats = np.array([layer.repeaty, layer.repeatx])
        copies = np.maximum(_SMALLEST_REPEAT // np.array(pixels.shape[:2]) * repeats, 1)
        self._add(gid := self._next, np.tile(pixels, (*copies, 1)))
        return gid

    def _add_tileset(self, path: Path, tileset: schema.Tileset, first: int, stop: int) -> None:
        if tileset.source:
            self._firsts.setdefault(_identity(path, tileset.source), first)
            path = beside(path, tileset.source)
            tileset = read_document(path, schema.Tileset)
        details = tileset.tiles
        details = details if isinstance(details, dict) else {tile.id: tile for tile in details}
        offset = tileset.tileoffset or schema.Point()
        with naming(path), naming(f"tileset {tileset.name!r}"):
            images = dict(enumerate(self._frames(path, tileset)))
            for id, detail in details.items():
                if detail.image and not os.path.lexists(beside(path, detail.image)):
                    self._missing[first + id] = f"its image {beside(path, detail.image)}"
                elif (pixels := self._image(path, detail)) is not None:
                    images[id] = _part(pixels, detail)
            sides = [side for pixels in images.values() for side in pixels.shape[:2]]
            longest = max(tileset.tilewidth, tileset.tileheight, *sides)
            habit = Habit(tileset.objectalignment, (longest, offset.x, offset.y))
            # A sheet that has grown since the map was saved must not take the next tileset's gids.
            images = {id: pixels for id, pixels in images.items() if first + id < stop}
            for id in images:
                detail = details.get(id, _PLAIN)
                frames = [(first + f.tileid, f.duration / 1000) for f in detail.animation]
                if lost := [gid for gid, _ in frames if gid - first not in images]:
                    frame = f"tile {lost[0]} of its animation"
                    self._missing[first + id], frames = frame, []
                self.habits[first + id] = habit
                self._add(
                    first + id,
                    images[id],
                    offset=(offset.x, offset.y),
                    size=self._cell if tileset.tilerendersize == "grid" else None,
                    keep_aspect=tileset.fillmode == "preserve-aspect-fit",
                    frames=frames,
                    tileset=tileset.name,
                    id=id,
                    kind=detail.type or detail.class_,
                    properties=tileset.tileproperties.get(id) or properties(detail),
                )

    def _add(self, gid: int, pixels: Array, **fields: Any) -> None:
        self._cut += pixels.size // 4
        limits.check_limit("pixels in a map's tiles", self._cut, MOST_PIXELS)
        limits.check_limit("tiles", len(self.tiles) + 1, MOST_LOOKS)
        self.tiles[gid] = Tile(pixels, gid=gid, **fields)
        self._next = max(self._next, gid + 1)

    def _frames(self, path: Path, tileset: schema.Tileset) -> list[Array]:
        if (sheet := self._image(path, tileset)) is None:
            return []
        width, height, spacing = tileset.tilewidth, tileset.tileheight, tileset.spacing
        if not (width and height):
            raise IsoglError("it has an image, but no tilewidth or no tileheight")
        count = sheet.size // 4 // ((width + spacing) * (height + spacing))
        limits.check_limit("tiles", count, MOST_LOOKS)
        return cut_frames(sheet, (width, height), tileset.margin, spacing)

    def _image(self, path: Path, owner: schema.Illustrated) -> Array | None:
        if not (owner.image or owner.imagedata):
            return None
        key = owner.image and _identity(path, owner.image), owner.imagedata, owner.transparentcolor
        if key not in self._images:
            if owner.image:
                with opened(beside(path, owner.image)) as file:
                    pixels = self._decode(file)
            else:
                pixels = self._decode(BytesIO(from_base64(owner.imagedata)))
            if owner.transparentcolor:
                pixels[(pixels == color(owner.transparentcolor)).all(2)] = 0
            self._images[key] = pixels
        return self._images[key]

    def _decode(self, file: BinaryIO) -> Array:
        """Its size is checked before its pixels are unpacked."""
        try:
            with (
                warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
                Image.open(file, formats=_IMAGE_FORMATS) as image,
            ):
                self._decoded += image.width * image.height
                limits.check_limit("pixels", image.width * image.height, LARGEST_PICTURE**2)
                limits.check_limit("pixels in a map's images", self._decoded, MOST_PIXELS)
                return as_pixels(image)
        except UnidentifiedImageError:
            raise IsoglError(f"not an image in any of {', '.join(_IMAGE_FORMATS)}") from None
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise IsoglError(f"cannot read the image: {error}") from error


def _identity(document: Path, reference: str) -> str:
    return os.path.normpath(beside(document, reference).absolute())


def _part(pixels: Array, tile: schema.Tile) -> Array:
    """The rectangle of its image that a tile of a collection shows."""
    part = pixels[tile.y :, tile.x :][: tile.height or None, : tile.width or None]
    if not part.size:
        raise IsoglError(f"the rectangle of tile {tile.id} lies outside its image")
    return part
