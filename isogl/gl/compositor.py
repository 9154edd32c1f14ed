"""The whole pipeline for one rectangle: from the rows in view to finished pixels."""

import moderngl
import numpy as np

from isogl.gl import lighting
from isogl.gl.batches import Shot
from isogl.gl.crowd import Paster
from isogl.gl.device import Device
from isogl.gl.director import Director, hull_of
from isogl.gl.map_tiles import MapTiles
from isogl.gl.painter import Painter
from isogl.gl.target import MARKED, ORDERED, Scratch, Target
from isogl.scene.layers import Layers
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import View
from isogl.style import Style

_PIECE = 2048
"""Samples along a side of the largest piece that is drawn through the scratch target."""
_SLIGHT_PIXELS, _SLIGHT_ROWS = 256 * 256, 256
_Sheets = dict[str, moderngl.Texture]
"""The inputs of finish.frag: "base", and perhaps "film" and "labels"."""


class Compositor:
    """Draws rectangles of a picture exactly. It keeps nothing of the picture itself."""

    def __init__(self, device: Device, style: Style) -> None:
        self._device, self._style = device, style
        self._painter = Painter(device)
        self._lighting = lighting.Lighting(self._painter, style)
        self._paster = Paster(self._painter)
        self._scratch = Scratch(device.context)
        red, green, blue, alpha = style.rgba
        self._background = red / 255, green / 255, blue / 255, alpha / 255
        self.director = Director()
        self._label_director = Director()
        self.is_flat = not (style.is_lit or style.antialias or style.pixel > 1)

    def close(self) -> None:
        for owner in (self._painter, self._lighting, self._paster, self._scratch):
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
            layers = Layers.in_view(scene.table, view, rect)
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
        layers = Layers.in_view(scene.table, view, rect)
        solid = layers.solid[~np.isin(layers.solid, movers, assume_unique=True)]
        (stage,) = self.director.stages(scene, view, still.size, rect, solid)
        shot = Shot(scene, stage, still, rect)
        layers = self._painter.unhidden(shot, layers._replace(solid=solid))
        tiles = MapTiles(self._painter, scene, view, rect)
        self._begin(shot, ORDERED, tiles)
        tiles.draw_depths(shot)
        self._painter.opaque(shot, layers, ORDERED)
        if scene.backdrops:
            self._finish(scene, still.framebuffer("finished"), rect, {"base": still["color"]})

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
        are_last = movers[0] == len(table) - len(movers)
        beam = view.beam_of(rect, table.reach(view))
        movers = movers[beam.meets(table.box.take(movers, 0)) & table.visible(movers, view.cut)]
        layers = Layers.of(table, movers)
        in_view = layers if table.is_plain else Layers.in_view(table, view, rect)
        layers = in_view._replace(lines=movers[:0], solid=layers.solid)
        tiles = MapTiles(self._painter, scene, view, rect)
        (stage,) = self.director.stages(scene, view, out.size, rect, movers)
        has_opaque = bool(len(in_view.solid) or len(in_view.lines))
        veils_opaque = has_opaque and bool(tiles.veils)
        crowd = None
        if self._device.context.has_libgl and not len(layers.labels):
            crowd = self._paster.plan(Shot(scene, stage, still, rect), in_view, tiles)
        is_direct = not (tiles.veils or len(layers.labels)) and table.are_cutouts(layers.blended)
        is_direct = is_direct or crowd is not None
        target = out if is_direct else self._scratch.at_least(out.size)
        (stage,) = self.director.stages(scene, view, target.size, rect, movers)
        shot = Shot(scene, stage, target, rect)
        into = ORDERED if veils_opaque or _may_tie(scene, layers) else ("color",)
        source = ("finished", *into[1:]) if is_direct and scene.backdrops else into
        if crowd and not (len(layers.solid) or veils_opaque):
            self._paster.paste(shot, crowd, still, is_begun=False)
            return
        depth = () if is_direct and not (len(layers.solid) or veils_opaque) else ("depth",)
        self._device.blit(
            still.framebuffer(*source, *depth), target.framebuffer(*into, *depth), copy
        )
        if len(layers.solid):
            self._painter.opaque(shot, layers, into, under=None if are_last else still)
        if veils_opaque:
            tiles.veil_opaque(shot)
        under = target if depth else still
        if crowd:
            self._paster.paste(shot, crowd, under, is_begun=True)
        elif is_direct and len(layers.blended):
            self._painter.cutouts(
                shot, layers.blended, under if tiles.hiding or has_opaque else None
            )
        elif not is_direct:
            has_film = self._blend(shot, layers, tiles, is_first=True)
            labels = self._label(scene, view, target, rect, layers.labels)
            self._finish(scene, out.framebuffer("color"), rect, _sheets(target, has_film) | labels)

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
        layers = Layers.in_view(scene.table, sampled, area)
        has_film = self._draw(
            scene, sampled, scratch, area, layers, MARKED if style.is_lit else None
        )
        if style.is_lit and len(layers.solid):
            self._lighting.apply(scene, drawn, scratch, Rect(0, 0, width, height).grown(-margin))
        if not (self.is_flat or scene.table.is_plain):
            # Labels are drawn at the picture's own scale.
            layers = Layers.in_view(scene.table, view, rect)
        sheets = _sheets(scratch, has_film) | self._label(scene, view, scratch, rect, layers.labels)
        self._finish(scene, out.framebuffer("color"), rect, sheets, (left, top))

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
        tiles = MapTiles(painter, scene, view, rect)
        is_hiding = bool(len(rows) and scene.backdrops and tiles.hiding)
        has_opaque = bool(len(layers.solid) or len(layers.lines))
        is_veiled = is_hiding and bool(tiles.veils)
        into = into or (ORDERED if is_veiled or _may_tie(scene, layers) else ("color",))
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
            if is_hiding:
                tiles.draw_depths(shot)
            painter.opaque(shot, layers, into)
            if is_veiled and has_opaque:
                tiles.veil_opaque(shot)
            if len(layers.blended) and are_cutouts:
                painter.cutouts(shot, layers.blended, target if is_hiding or has_opaque else None)
            else:
                has_film = self._blend(shot, layers, tiles, stage is stages[0])
        return has_film

    def _begin(self, shot: Shot, into: tuple[str, ...], tiles: MapTiles) -> None:
        """Lay down the background and the maps. Only with maps is the colour premultiplied."""
        red, green, blue, alpha = self._background
        weight = alpha if shot.scene.backdrops else 1.0
        color = red * weight, green * weight, blue * weight, alpha
        self._painter.clear(shot.target, shot.rect, *into, "depth", color=color)
        tiles.paint(shot)

    def _blend(self, shot: Shot, layers: Layers, tiles: MapTiles, is_first: bool) -> bool:
        """Add a stage's translucent things to the film. Returns whether there is a film."""
        if not len(layers.blended):
            return False
        painter = self._painter
        if is_first:
            painter.clear(shot.target, shot.rect, "film")
        else:
            painter.erase_film(shot)
        painter.blended(shot, layers.blended, _may_tie(shot.scene, layers))
        if tiles.veils:
            painter.stamp(shot, layers.blended, (), write_depth=True)
            tiles.veil_film(shot)
        return True

    def _label(
        self, scene: Scene, view: View, scratch: Target, rect: Rect, labels: Array
    ) -> _Sheets:
        """Paint a rectangle's labels, if it has any, at the top left of a sheet of their own."""
        if not len(labels):
            return {}
        area, moved = Rect(0, 0, *rect.size), view.moved(-rect.left, -rect.top)
        stage = self._label_director.stage(hull_of(scene), moved, scratch.size, area, (0, 1))
        self._painter.labels(Shot(scene, stage, scratch, area), labels)
        return {"labels": scratch["layer"]}

    def _finish(
        self,
        scene: Scene,
        out: moderngl.Framebuffer,
        rect: Rect,
        sheets: _Sheets,
        origin: tuple[float, float] = (0, 0),
    ) -> None:
        """Lay sheets over each other, with straight alpha. `origin` is their corner in `out`."""
        features = [name.upper() for name in sheets if name != "base"]
        self._device.aim(out, rect)
        self._device.cover(
            "finish",
            features + ["SUPERSAMPLE"] * self._style.antialias,
            base_is_straight=not scene.backdrops,
            origin=origin,
            label_origin=rect[:2],
            density=1 / self._style.pixel,
            **sheets,
        )


def _sheets(target: Target, has_film: bool) -> _Sheets:
    return {"base": target["color"]} | ({"film": target["film"]} if has_film else {})


def _may_tie(scene: Scene, layers: Layers) -> bool:
    """Whether a translucent face may share a plane with an opaque one."""
    kinds = scene.table.kind[layers.blended]
    return len(kinds) > 0 and bool(((kinds != Kind.SPRITE) & (kinds != Kind.LINE)).any())
