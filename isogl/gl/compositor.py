"""The whole pipeline for one rectangle: from the rows in view to finished pixels."""

import math

import numpy as np

from isogl.gl import lighting
from isogl.gl.batches import Shot
from isogl.gl.device import Device, Inputs
from isogl.gl.director import Director
from isogl.gl.finisher import Finisher, base
from isogl.gl.map_tiles import MapTiles
from isogl.gl.painter import Painter
from isogl.gl.target import ORDERED, Scratch, Target
from isogl.gl.tiles import TILE
from isogl.scene.layers import Layers, may_tie
from isogl.scene.scene import Scene
from isogl.space.boxes import Rect
from isogl.space.view import View
from isogl.style import Style

_PIECE = 2048
"""Samples along a side of the largest square that is drawn through the scratch target."""
_SLIGHT_PIXELS, _SLIGHT_ROWS = 256 * 256, 256


class Compositor:
    """Draws rectangles of a picture exactly. It keeps nothing of the picture itself."""

    def __init__(self, device: Device, style: Style) -> None:
        self._style = style
        self.painter, self.director = Painter(device), Director()
        self.finisher, self.scratch = Finisher(self.painter), Scratch(device.context)
        self._lighting = lighting.Lighting(self.painter, style)
        red, green, blue, alpha = style.rgba
        self.background = red / 255, green / 255, blue / 255, alpha / 255
        self.is_flat = not (style.is_lit or style.antialias or style.pixel > 1)

    def close(self) -> None:
        for owner in (self.painter, self._lighting, self.scratch):
            owner.release()

    def is_slight(self, scene: Scene, view: View, rect: Rect) -> bool:
        """Whether drawing every solid is quicker than finding out which need to be drawn."""
        table = scene.table
        is_small = self.is_flat and rect.area <= _SLIGHT_PIXELS and 0 < len(table) <= _SLIGHT_ROWS
        return is_small and table.has_only_solids and table.shows_all(view.cut)

    def paint(self, scene: Scene, view: View, out: Target, rect: Rect) -> None:
        """Draw a rectangle of `out`, whose pixels are the view's."""
        stage = self.is_slight(scene, view, rect) and self.director.whole(scene, view, out.size)
        if stage:
            self.painter.clear(out, rect, "color", "depth", color=self.background)
            self.painter.every_solid(Shot(scene, stage, out, rect))
            return
        if self.is_flat and not scene.backdrops:
            layers = Layers.in_view(scene.table, view, rect)
            if not (len(layers.blended) or len(layers.labels)):
                self._draw(scene, view, out, rect, layers)
                return
        side = _PIECE // 2 if self._style.antialias else _PIECE
        # Even pieces need the smallest scratch target.
        width, height = (math.ceil(length / math.ceil(length / side)) for length in rect.size)
        for piece in rect.split(width, height):
            self._paint_through_scratch(scene, view, out, piece)

    def begin(self, shot: Shot, into: tuple[str, ...], tiles: MapTiles) -> None:
        """Lay down the background and the maps. Only with maps is the colour premultiplied."""
        red, green, blue, alpha = self.background
        weight = alpha if shot.scene.backdrops else 1.0
        color = red * weight, green * weight, blue * weight, alpha
        self.painter.clear(shot.target, shot.rect, *into, "depth", color=color)
        tiles.paint(shot)

    def _paint_through_scratch(self, scene: Scene, view: View, out: Target, rect: Rect) -> None:
        style, finisher = self._style, self.finisher
        samples, pixel = 2 if style.antialias else 1, style.pixel
        margin = lighting.margin(style, view.scaled(1 / pixel) if pixel > 1 else view)
        # Enlarged pixels are counted from the world's origin, so that a pan moves them along.
        phase = np.floor(view.origin + 1e-3)
        first = np.floor((rect[:2] - phase) / pixel) - margin
        width, height = (np.ceil((rect[2:] - phase) / pixel) + margin - first).astype(int).tolist()
        left, top = corner = tuple((first * pixel + phase).tolist())
        drawn = view.moved(-left, -top)
        drawn = drawn.scaled(1 / pixel) if pixel > 1 else drawn
        sampled = drawn.supersampled(samples) if samples > 1 else drawn
        area, inner = Rect(0, 0, width * samples, height * samples), Rect(0, 0, width, height)
        inner = inner.grown(-margin)
        size = max(area.right, rect.size[0]), max(area.bottom, rect.size[1])
        # A pan's strips are whole tiles, and so a little taller than the view.
        scratch = self.scratch.at_least(size, spare=2 * TILE * samples * style.is_lit)
        layers = Layers.in_view(scene.table, sampled, area)
        sheets = [
            self._draw(scene, sampled, scratch, area, layers),
            Inputs(("SUPERSAMPLE",) * style.antialias),
        ]
        colors, is_straight = scratch["color"], not scene.backdrops
        if style.is_lit and len(layers.solid):
            sheets.append(self._lighting.gather(scene, drawn, scratch, inner))
        if pixel > 1:  # so that each large pixel is worked out once
            finished = scratch.framebuffer("finished")
            finisher.finish(finished, inner, base(colors, is_straight), *sheets)
            colors, is_straight, sheets = scratch["finished"], True, []
        if not (self.is_flat or scene.table.is_plain):
            # Labels are drawn at the picture's own scale.
            layers = Layers.in_view(scene.table, view, rect)
        sheets.append(finisher.labels(scene, view, scratch, rect, layers.labels))
        sheets.append(base(colors, is_straight, corner, pixel))
        finisher.finish(out.framebuffer("color"), rect, *sheets)

    def _draw(self, scene: Scene, view: View, target: Target, rect: Rect, layers: Layers) -> Inputs:
        """Draw maps and opaque rows into the colour. Returns the film that the rest made."""
        painter, table, is_lit = self.painter, scene.table, self._style.is_lit
        rows = layers.solid if table.is_plain else np.concatenate(layers[:3])
        stages = self.director.stages(scene, view, target.size, rect, rows)
        shot, film = Shot(scene, stages[0], target, rect), Inputs()
        is_simple = not (is_lit or shot.stage.is_slab)
        if (
            is_simple
            and table.has_only_solids
            and painter.without_depth(shot, rows, self.background)
        ):
            return film
        if not shot.stage.is_slab:
            layers = painter.unhidden(shot, layers)
        tiles = MapTiles(painter, scene, view, rect)
        is_hiding = bool(len(rows) and tiles.hiding)
        is_veiled = is_hiding and bool(tiles.veils)
        is_ordered = (is_veiled and layers.has_opaque) or may_tie(table, layers.blended)
        into = (ORDERED if is_ordered else ("color",)) + ("surface",) * is_lit
        self.begin(shot, into, tiles)
        for stage in stages:
            shot = shot._replace(stage=stage)
            if stage is not stages[0]:
                painter.clear(target, rect, "depth")
            if is_hiding:
                tiles.draw_depths(shot)
            painter.opaque(shot, layers, into)
            if is_simple and not is_veiled and table.are_cutouts(layers.blended):
                under = target if is_hiding or layers.has_opaque else None
                painter.cutouts(shot, layers.blended, under)
            else:
                film = self.finisher.film(shot, layers, tiles, stage is stages[0])
        return film
