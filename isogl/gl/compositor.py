"""The whole pipeline for one rectangle: from the rows in view to finished pixels."""

import numpy as np

from isogl.geometry.billboards import Billboards
from isogl.gl import lighting
from isogl.gl.batches import Parts, Shot
from isogl.gl.device import Device
from isogl.gl.director import Director, hull_of
from isogl.gl.painter import Painter, tiles_in
from isogl.gl.target import MARKED, Scratch, Target
from isogl.scene.layers import Layers, blend_order
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import View
from isogl.style import Style

_PIECE = 2048
"""Samples along a side of the largest piece that is drawn through the scratch target."""
_SLIGHT_PIXELS, _SLIGHT_ROWS = 256 * 256, 256
_ORDERED = MARKED[:2]
STILL = *_ORDERED, "finished", "depth"
"""The textures of a still layer."""
_ROW_BITS = 0x7FFFFFFF
"""Of an order; see LOOSE in emit.glsl."""


class Compositor:
    """Draws rectangles of a picture exactly. It keeps nothing of the picture itself."""

    def __init__(self, device: Device, style: Style) -> None:
        self._device, self._style = device, style
        self._painter = Painter(device)
        self._lighting = lighting.Lighting(self._painter, style)
        self._scratch = Scratch(device.context)
        red, green, blue, alpha = style.rgba
        self._background = red / 255, green / 255, blue / 255, alpha / 255
        self.director = Director()
        self._label_director = Director()
        self.is_flat = not (style.is_lit or style.antialias or style.pixel > 1)

    def close(self) -> None:
        for owner in (self._painter, self._lighting, self._scratch):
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
            self._painter.every_solid(Shot(scene, stage, out, rect), self._background)
            return
        if self.is_flat and not scene.backdrops:
            layers = _layers_in(scene, view, rect)
            if not (len(layers.blended) or len(layers.labels)):
                self._draw(scene, view, out, rect, layers, ("color",))
                return
        side = _PIECE // 2 if self._style.antialias else _PIECE
        for piece in rect.split(side, side):
            self._paint_through_scratch(scene, view, out, piece)

    def paint_still(
        self, scene: Scene, view: View, still: Target, rect: Rect, movers: Array
    ) -> None:
        """Draw the maps and the opaque rows but `movers`, with their order and depth."""
        layers = _layers_in(scene, view, rect)
        solid = layers.solid[~np.isin(layers.solid, movers, assume_unique=True)]
        (stage,) = self.director.stages(scene, view, still.size, rect, solid)
        shot = Shot(scene, stage, still, rect)
        layers = self._painter.unhidden(shot, layers._replace(solid=solid))
        tiles = tiles_in(scene, view, rect)
        self._begin(shot, _ORDERED, tiles)
        self._painter.tile_depths(shot, _hiding(tiles, scene))
        self._painter.opaque(shot, layers, _ORDERED)
        if scene.backdrops:
            self._finish(scene, view, still, still, rect, (0, 0), False, solid[:0], "finished")

    def paint_movers(
        self,
        scene: Scene,
        view: View,
        still: Target,
        out: Target,
        rect: Rect,
        movers: Array,
        copy: Rect,
    ) -> None:
        """Finish a rectangle from the still layer, `movers` and all that is translucent.

        copy: what to take from the still layer: `rect`, or all of it, which can be quicker.
        """
        table = scene.table
        beam, are_last = (
            view.beam_of(rect, table.reach(view)),
            movers[0] == len(table) - len(movers),
        )
        movers = movers[beam.meets(table.box[movers]) & table.visible(movers, view.cut)]
        layers = Layers.of(table, movers)
        if not table.is_plain:
            layers = _layers_in(scene, view, rect)._replace(lines=movers[:0], solid=layers.solid)
        veils = _veils(tiles_in(scene, view, rect), scene)
        is_direct = not (veils or len(layers.labels)) and table.are_cutouts(layers.blended)
        target = out if is_direct else self._scratch.at_least(out.size)
        (stage,) = self.director.stages(scene, view, target.size, rect, movers)
        shot = Shot(scene, stage, target, rect)
        into = _ORDERED if veils or _may_tie(scene, layers) else ("color",)
        source = ("finished",) if is_direct and scene.backdrops else into
        depth = () if is_direct and not len(layers.solid) else ("depth",)
        self._device.aim(target.framebuffer(*into, *depth), copy)
        self._device.gl.copy_framebuffer(
            target.framebuffer(*into, *depth), still.framebuffer(*source, *depth)
        )
        if len(layers.solid):
            self._painter.opaque(shot, layers, into, under=None if are_last else still)
        if is_direct and len(layers.blended):
            self._painter.cutouts(shot, layers.blended, target if depth else still)
        elif not is_direct:
            has_film = self._blend(shot, layers, veils, is_first=True)
            self._finish(scene, view, target, out, rect, (0, 0), has_film, layers.labels)

    def marks(self, scene: Scene, view: View, rect: Rect) -> tuple[Array, Array]:
        """The (h, w) orders and (h, w, 2) surfaces of what is in front, translucent or not."""
        view, rect = view.moved(-rect.left, -rect.top), Rect(0, 0, *rect.size)
        target, layers = self._scratch.at_least(rect.size), _layers_in(scene, view, rect)
        rows = np.unique(np.concatenate(layers[:3]))
        kind = scene.table.kind[rows]
        line, sprite = kind == Kind.LINE, kind == Kind.SPRITE
        layers = layers._replace(lines=rows[line], solid=rows[~line & ~sprite])
        sprites = blend_order(scene.table, rows[sprite], view).sequence
        for number, stage in enumerate(self.director.stages(scene, view, target.size, rect, rows)):
            shot = Shot(scene, stage, target, rect)
            self._painter.clear(target, rect, *(() if number else MARKED), "depth")
            for id, tiles in zip(scene.backdrops, tiles_in(scene, view, rect), strict=True):
                self._painter.tile_marks(shot, tiles, scene.entries[id].first, MARKED)
            self._painter.opaque(shot, layers, MARKED, parts=Parts.ALL)
            self._painter.stamp(shot, sprites, MARKED, write_depth=False)
        width, height = rect.size
        order, surface = (
            np.frombuffer(
                target.framebuffer(name).read(rect.viewport, count, dtype="u4"), np.uint32
            )
            for name, count in (("order", 1), ("surface", 2))
        )
        return order.reshape(height, width) & _ROW_BITS, surface.reshape(height, width, 2)

    def _paint_through_scratch(self, scene: Scene, view: View, out: Target, rect: Rect) -> None:
        style = self._style
        samples, pixel = 2 if style.antialias else 1, style.pixel
        margin = lighting.margin(style, view.scaled(1 / pixel) if pixel > 1 else view)
        # Enlarged pixels are counted from the world's origin, so that a pan moves them along.
        phase = np.floor(view.origin + 1e-3)
        first = np.floor((rect[:2] - phase) / pixel) - margin
        width, height = (np.ceil((rect[2:] - phase) / pixel) + margin - first).astype(int).tolist()
        left, top = (first * pixel + phase).tolist()
        drawn = view.moved(-left, -top)
        drawn = drawn.scaled(1 / pixel) if pixel > 1 else drawn
        sampled = drawn.supersampled(samples) if samples > 1 else drawn
        area = Rect(0, 0, width * samples, height * samples)
        scratch = self._scratch.at_least(
            (max(area.right, rect.size[0]), max(area.bottom, rect.size[1]))
        )
        layers = _layers_in(scene, sampled, area)
        has_film = self._draw(
            scene, sampled, scratch, area, layers, MARKED if style.is_lit else None
        )
        if style.is_lit and len(layers.solid):
            self._lighting.apply(scene, drawn, scratch, Rect(0, 0, width, height).grown(-margin))
        labels = layers.labels if self.is_flat else _layers_in(scene, view, rect, Kind.LABEL).labels
        self._finish(scene, view, scratch, out, rect, (left, top), has_film, labels)

    def _draw(
        self,
        scene: Scene,
        view: View,
        target: Target,
        rect: Rect,
        layers: Layers,
        into: tuple[str, ...] | None,
    ) -> bool:
        """Draw maps and opaque rows into the colour. Returns whether the rest made a film."""
        painter = self._painter
        rows = layers.solid if scene.table.is_plain else np.concatenate(layers[:3])
        stages = self.director.stages(scene, view, target.size, rect, rows)
        shot = Shot(scene, stages[0], target, rect)
        tiles = tiles_in(scene, view, rect)
        hiding = _hiding(tiles, scene) if len(rows) else []
        veils = _veils(hiding, scene)
        into = into or (_ORDERED if veils or _may_tie(scene, layers) else ("color",))
        is_simple = into == ("color",) and scene.table.has_only_solids and len(stages) == 1
        if is_simple and painter.without_depth(shot, rows, self._background):
            return False
        if not shot.stage.is_slab:
            layers = painter.unhidden(shot, layers)
        self._begin(shot, into, tiles)
        has_film = False
        are_cutouts = (
            into == ("color",) and len(stages) == 1 and scene.table.are_cutouts(layers.blended)
        )
        for stage in stages:
            shot = shot._replace(stage=stage)
            if stage is not stages[0]:
                painter.clear(target, rect, "depth")
            painter.tile_depths(shot, hiding)
            painter.opaque(shot, layers, into)
            if len(layers.blended) and are_cutouts:
                can_hide = hiding or len(layers.solid) or len(layers.lines)
                painter.cutouts(shot, layers.blended, target if can_hide else None)
            else:
                has_film = self._blend(shot, layers, veils, stage is stages[0])
        return has_film

    def _begin(self, shot: Shot, into: tuple[str, ...], tiles: list[Billboards]) -> None:
        """Lay down the background and the maps. Only with maps is the colour premultiplied."""
        red, green, blue, alpha = self._background
        weight = alpha if shot.scene.backdrops else 1.0
        color = red * weight, green * weight, blue * weight, alpha
        self._painter.clear(shot.target, shot.rect, *into, "depth", color=color)
        self._painter.tiles(shot, tiles)

    def _blend(
        self,
        shot: Shot,
        layers: Layers,
        veils: list[Billboards],
        is_first: bool,
    ) -> bool:
        """Add a stage's translucent things to the film. Returns whether there is a film."""
        if not (len(layers.blended) or veils):
            return False
        painter = self._painter
        if is_first:
            painter.clear(shot.target, shot.rect, "film")
        else:
            painter.erase_film(shot)
        if len(layers.blended):
            painter.blended(shot, layers.blended, _may_tie(shot.scene, layers))
        if veils:
            painter.stamp(shot, layers.blended, ("layer", "order"), write_depth=True)
            painter.tile_veils(shot, veils)
        return True

    def _finish(
        self,
        scene: Scene,
        view: View,
        scratch: Target,
        out: Target,
        rect: Rect,
        origin: tuple[float, float],
        has_film: bool,
        labels: Array,
        into: str = "color",
    ) -> None:
        features = ["SUPERSAMPLE"] if self._style.antialias else []
        inputs = {"base": scratch["color"]}
        if has_film:
            features.append("FILM")
            inputs["film"] = scratch["film"]
        if len(labels):
            area, moved = Rect(0, 0, *rect.size), view.moved(-rect.left, -rect.top)
            stage = self._label_director.stage(hull_of(scene), moved, scratch.size, area, (0, 1))
            self._painter.labels(Shot(scene, stage, scratch, area), labels)
            features.append("LABELS")
            inputs["labels"] = scratch["layer"]
        self._device.aim(out.framebuffer(into), rect)
        self._device.cover(
            "finish",
            features,
            base_is_straight=not scene.backdrops,
            origin=origin,
            label_origin=rect[:2],
            density=1 / self._style.pixel,
            **inputs,
        )


def _layers_in(scene: Scene, view: View, rect: Rect, only: int | None = None) -> Layers:
    table = scene.table
    if only and table.is_plain:
        return Layers.of(table, np.empty(0, int))
    return Layers.of(table, table.select(view.beam_of(rect, table.reach(view) + 0.1), view.cut))


def _may_tie(scene: Scene, layers: Layers) -> bool:
    """Whether a translucent face may share a plane with an opaque one."""
    kinds = scene.table.kind[layers.blended]
    return len(kinds) > 0 and bool(((kinds != Kind.SPRITE) & (kinds != Kind.LINE)).any())


def _hiding(tiles: list[Billboards], scene: Scene) -> list[Billboards]:
    """The tiles that can be in front of a shape: floors only if something is below them."""
    if tiles and hull_of(scene)[2] >= 0:
        tiles = [boards.take(boards.box[:, 5] > 0) for boards in tiles]
    return [boards for boards in tiles if len(boards)]


def _veils(tiles: list[Billboards], scene: Scene) -> list[Billboards]:
    """The tiles that a shape behind them can show through."""
    veils = []
    for boards in _hiding(tiles, scene):
        is_soft = np.array([picture.is_soft for picture in boards.pictures])
        veils.append(boards.take(is_soft[boards.picture] | (boards.tint[:, 3] < 255)))
    return [boards for boards in veils if len(boards)]
