"""The tiles of a zoomable map: which there are, and their pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from isogl.offscreen import render
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect
from isogl.space.projection import Projection
from isogl.style import Style
from isogl.writers.png import png_bytes

SIDE = 256
_BLOCK_LEVELS = 3
"""A block, which is drawn as one job, is a tile and this many levels under it: 2048 px a side."""
_QUARTERS = ((0, 0), (1, 0), (0, 1), (1, 1))


class Tile(NamedTuple):
    """Level z has 2**z tiles a side, counted from the top left."""

    z: int
    x: int
    y: int

    @property
    def parent(self) -> "Tile":
        return Tile(self.z - 1, self.x // 2, self.y // 2)

    @property
    def children(self) -> list["Tile"]:
        return [Tile(self.z + 1, 2 * self.x + x, 2 * self.y + y) for x, y in _QUARTERS]


@dataclass(frozen=True)
class Pyramid:
    """A picture cut into tiles, and halved again and again until one tile holds it."""

    scene: Scene
    size: Size
    projection: Projection
    style: Style

    @property
    def depth(self) -> int:
        """The level that has the picture at full size."""
        return ((max(self.size) - 1) // SIDE).bit_length()

    def blocks(self, tile: Tile = Tile(0, 0, 0)) -> Iterator[Tile]:  # noqa: B008
        """The blocks under a tile that may show something."""
        if not self._may_show(self._rect(tile)):
            return
        if tile.z >= self.depth - _BLOCK_LEVELS:
            yield tile
        else:
            for child in tile.children:
                yield from self.blocks(child)

    def draw(self, block: Tile) -> dict[Tile, bytes]:
        """The PNG of each of a block's tiles that is not empty."""
        left, top, right, bottom = self._rect(block)
        view = self.projection.panned(-left, -top)
        picture = render(self.scene, (right - left, bottom - top), view, self.style)
        encoded: dict[Tile, bytes] = {}
        self._encode(block, picture, encoded)
        return encoded

    def _encode(self, tile: Tile, picture: Array, encoded: dict[Tile, bytes]) -> Array | None:
        """A tile's pixels, from its part of the picture. Adds its PNG, and those under it."""
        if tile.z < self.depth:
            half = SIDE << (self.depth - tile.z - 1)
            parts = (picture[y * half :, x * half :][:half, :half] for x, y in _QUARTERS)
            pairs = zip(tile.children, parts, strict=True)
            pixels = self.shrunk([self._encode(child, part, encoded) for child, part in pairs])
        else:
            pixels = self._padded(picture)
        if pixels is not None:
            encoded[tile] = png_bytes(pixels)
        return pixels

    def shrunk(self, children: Sequence[Array | None]) -> Array | None:
        """A tile's pixels from those of its four children. None stands for an empty tile."""
        if all(child is None for child in children):
            return None
        whole = Image.new("RGBA", (2 * SIDE, 2 * SIDE), self._blank)
        for child, (x, y) in zip(children, _QUARTERS, strict=True):
            if child is not None:
                whole.paste(Image.fromarray(child), (x * SIDE, y * SIDE))
        return self._padded(np.asarray(whole.reduce(2)))

    @property
    def _blank(self) -> tuple[int, int, int, int]:
        return self.style.rgba if self.style.rgba[3] else (0, 0, 0, 0)

    def _padded(self, part: Array) -> Array | None:
        """A whole tile that has `part` at its top left, or None if that shows nothing."""
        blank = np.array(self._blank, np.uint8).view(np.uint32)
        packed = part.view(np.uint32)
        if not (packed != blank if self._blank[3] else part[..., 3]).any():
            return None
        tile = np.full((SIDE, SIDE, 1), blank)
        tile[: part.shape[0], : part.shape[1]] = packed
        return tile.view(np.uint8)

    def _rect(self, tile: Tile) -> Rect:
        """The part of the full picture that a tile covers."""
        span = SIDE << (self.depth - tile.z)
        return (
            Rect(0, 0, span, span)
            .moved(tile.x * span, tile.y * span)
            .within(Rect(0, 0, *self.size))
        )

    def _may_show(self, rect: Rect) -> bool:
        if not rect.area:
            return False
        view, table, near = self.projection.view, self.scene.table, rect.grown(self.style.pixel)
        for backdrop in self.scene.backdrops.values():
            extent = backdrop.screen_extent(view)
            if (extent[:2] < near[2:]).all() and (extent[2:] > near[:2]).all():
                return True
        return len(table.select(view.beam_of(near, table.reach(view)), view.cut)) > 0
