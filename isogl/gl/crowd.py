"""Moving crowds of sprites in software: pasted as plain rectangles, with no test for each pixel."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from isogl.geometry import collage
from isogl.geometry.billboards import Billboards
from isogl.geometry.cells import OPAQUE
from isogl.geometry.collage import Collage, Cuts
from isogl.gl import bgra
from isogl.gl.batches import Shot
from isogl.gl.board_batches import SOFT, TILE_BIASES, moved_batches
from isogl.gl.device import ATOP, OVER, Batch, Layout
from isogl.gl.map_tiles import MapTiles
from isogl.gl.painter import Painter
from isogl.gl.stage import pixel_to_clip
from isogl.gl.target import Target
from isogl.scene.layers import Layers, billboards_of, blend_order, extents_of
from isogl.shapes.base import Kind
from isogl.space.arrays import Array
from isogl.space.boxes import Rect

FEWEST = 256
_CORNERS = Layout("2f 2f", "pixel texel")
_ROUND_A_RECTANGLE = [0, 1, 4, 5, 2, 1, 6, 5, 2, 3, 6, 7, 0, 3, 4, 7]
"""From a piece's edges on the screen and on the sheet, to its four vertices."""
_AT_ONCE = 1700


class Crowd(NamedTuple):
    """Sprites that are ready to be pasted."""

    collage: Collage
    veils: list[Cuts]
    ground: Array
    """The still layer's packed colours in the rectangle"""


class Paster:
    """Draws in a device's context, which must be current."""

    def __init__(self, painter: Painter) -> None:
        self._painter, self._device = painter, painter.device
        self._sheet, self._page = (bgra.BgraScratch(self._device.context) for _ in range(2))
        self._bytes = np.empty(0, np.uint32)

    def release(self) -> None:
        self._sheet.release()
        self._page.release()
        self._bytes = np.empty(0, np.uint32)

    def plan(self, still: Shot, colors: str, in_view: Layers, tiles: MapTiles) -> Crowd | None:
        """The translucent rows in a rectangle of the still layer, if they are better pasted.

        colors: the name of the layer's texture with straight alpha.
        """
        table, view, rows = still.scene.table, still.stage.view, in_view.blended
        if len(rows) < FEWEST or len(in_view.labels) or not self._device.context.has_libgl:
            return None
        if (table.kind.take(rows) != Kind.SPRITE).any():
            return None
        boards = billboards_of(table, blend_order(table, rows, view).sequence, view)
        are_hard = table.are_cutouts(rows)
        # Eight bits do for an edge on opaque ground, but not for layers of haze or on a clear one.
        if not (are_hard or _have_only_soft_edges(boards)):
            return None
        ground = self._read(still.target, colors, still.rect)
        if (tiles.veils or not are_hard) and ground.min() < OPAQUE:
            return None
        lowest = boards.box[:, 2].min()
        maps = [b.take((b.box[:, 5] > lowest) | (b.box[:, 5] > b.box[:, 2])) for b in tiles.hiding]
        opaque = np.append(in_view.lines, in_view.solid[table.box[in_view.solid, 5] > lowest])
        boxes = table.box.take(opaque, 0)
        # A line reaches out of its box, so it is taken to be before everything.
        boxes[: len(in_view.lines)] += np.tile(view.direction, 2) * 1e9
        boxes = np.concatenate([*(each.box for each in maps), boxes])
        extents = np.vstack([*(each.extents() for each in maps), extents_of(table, opaque, view)])
        plan = collage.plan(boards, boxes, extents, view, still.rect)
        return plan and Crowd(plan, list(_veils(plan, maps)), ground)

    def paste(self, shot: Shot, crowd: Crowd, under: Target, is_begun: bool) -> None:
        """Finish a rectangle with a crowd, which goes behind the depth of `under`.

        is_begun: whether the rectangle holds more than the still layer already.
        """
        device, plan, (_, stage, target, rect) = self._device, crowd.collage, shot
        sheet, page = self._sheet.at_least(collage.SHEET), self._page.at_least(target.size)
        pixels = self._read(target, "color", rect) if is_begun else crowd.ground
        bgra.write(page, rect, pixels)
        self._fill_sheet(shot._replace(target=sheet, rect=sheet.rect), crowd, under)
        corners = plan.pieces.take(_ROUND_A_RECTANGLE, 1)
        device.aim(page.framebuffer("color"), rect, blend=OVER)
        mapping = {"sheet_size": sheet.size, "pixel_to_clip": pixel_to_clip(page.size)}
        for start in range(0, len(corners), _AT_ONCE):
            part = corners[start : start + _AT_ONCE]
            batch = Batch("paste", len(part), [(_CORNERS, part)], uniforms=mapping)
            device.draw(stage, batch, sheet=sheet["color"])
            device.context.hand_over()
        bgra.read_into(pixels, page, rect)
        target["color"].write(pixels, rect.viewport)

    def _fill_sheet(self, shot: Shot, crowd: Crowd, under: Target) -> None:
        device, sheet = self._device, shot.target

        def draw(cuts: Cuts, *features: str, **uniforms: Any) -> None:
            uniforms["moved_to_clip"] = pixel_to_clip(sheet.size)
            for batch in moved_batches(cuts, self._painter.batches.atlas, shot.stage):
                device.draw(shot.stage, batch, ("MOVED", *features), **uniforms)

        framebuffer = sheet.framebuffer("color", *["depth"] * bool(crowd.veils))
        device.aim(framebuffer, sheet.rect, depth="1")
        draw(crowd.collage.looks, "PAINT")
        draw(crowd.collage.patches, "BLEND", "HIDES", under_depth=under["depth"])
        device.aim(framebuffer, sheet.rect, depth="<=", write_depth=False, blend=ATOP)
        for veils in crowd.veils:
            draw(veils, "BLEND", alphas=SOFT, biases=TILE_BIASES)
        device.context.hand_over()

    def _read(self, target: Target, name: str, rect: Rect) -> Array:
        """Packed colours, until the next call."""
        if len(self._bytes) < rect.area:
            self._bytes = np.empty(target.rect.area, np.uint32)
        target.read_into(pixels := self._bytes[: rect.area], name, rect)
        return pixels


def _have_only_soft_edges(boards: Billboards) -> bool:
    return boards.tint[:, 3].min() == 255 and not any(p.is_hazy for p in boards.pictures)


def _veils(plan: Collage, maps: list[Billboards]) -> Iterator[Cuts]:
    """The soft tiles before the patches. The maps' tiles are the first of the plan's hiders."""
    (hider, pixels, shifts), first = plan.overlaps, 0
    for tiles in maps:
        own = np.flatnonzero((hider >= first) & (hider < first + len(tiles)))
        own = own[tiles.are_soft()[hider[own] - first]]
        if len(own):
            veils = tiles.take(hider[own] - first)
            yield Cuts(veils, pixels[own], shifts[own], veils.filter_levels())
        first += len(tiles)
