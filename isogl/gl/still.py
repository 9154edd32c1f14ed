"""The still layer: all that is opaque and does not move, kept with its depth and its order."""

from collections.abc import Callable

import numpy as np

from isogl.gl.batches import Shot
from isogl.gl.compositor import Compositor
from isogl.gl.context import Context
from isogl.gl.crowd import Paster
from isogl.gl.director import hull_of
from isogl.gl.finisher import base
from isogl.gl.layer import Layer
from isogl.gl.map_tiles import MapTiles
from isogl.gl.movers import Movers
from isogl.gl.target import ORDERED, Target
from isogl.scene.journal import Change
from isogl.scene.layers import Layers, may_tie
from isogl.scene.scene import Scene
from isogl.scene.table import Table
from isogl.shapes.base import Kind
from isogl.space.arrays import Array, Size, joined
from isogl.space.boxes import Rect
from isogl.space.view import View


class Still:
    """Has a `layer` while there are movers, and draws those over it."""

    def __init__(self, context: Context, compositor: Compositor) -> None:
        self._context, self._compositor = context, compositor
        self.layer: Layer | None = None
        self._key: object = None
        self._movers = Movers()
        self._paster = Paster(compositor.painter)

    def reset(self) -> None:
        """Count every row as still, and free the layer."""
        self._movers = Movers()
        self._drop()

    def note(
        self, scene: Scene, changes: list[Change], mark: Callable[[Layer, Array], None]
    ) -> None:
        """Follow a frame's changes. `mark` makes stale what world boxes touch."""
        table, movers = scene.table, self._movers.rows
        rows = joined([change.rows for change in changes])
        # Lines are drawn before all else, so they cannot go over the layer.
        is_line = table.kind[rows] == Kind.LINE
        if len(movers) and is_line.any() and np.isin(rows[is_line], movers).any():
            self.reset()
            return
        switched = self._movers.observe(rows[~is_line])
        if self.layer:
            touched = [
                _still_boxes(c, movers) for c in changes if not np.array_equal(c.rows, movers)
            ]
            if touched or len(switched):
                mark(self.layer, np.concatenate([*touched, table.box[switched]]))

    def prepare(self, scene: Scene, view: View, size: Size) -> None:
        """Have a layer if there are movers, and only with depths that still hold."""
        stage = len(self._movers.rows) and self._compositor.director.whole(scene, view, size)
        if not stage:
            self._drop()
            return
        key = stage.heights, stage.lattice, hull_of(scene)[2] < 0
        self.layer = self.layer or Layer(self._context, size, *ORDERED, "finished", "depth")
        if key != self._key:
            self._key = key
            self.layer.stale.flags[:] = True

    def paint(self, scene: Scene, view: View, out: Target, rect: Rect, copy: Rect) -> None:
        """Bring a rectangle of the layer up to date, and finish it in `out`.

        copy: what to take from the layer: `rect`, or all of it, which can be quicker.
        """
        layer = self.layer
        stage = layer and self._compositor.director.whole(scene, view, out.size)
        assert layer and stage
        for part in layer.stale.rects(rect):
            self._paint_layer(Shot(scene, stage, layer.target, part))
            layer.stale.set(part, False)
        self._paint_over(Shot(scene, stage, out, rect), layer.target, copy)

    def _paint_layer(self, shot: Shot) -> None:
        """Draw the maps and the opaque rows but the movers, with their order and depth."""
        (scene, stage, still, rect), compositor = shot, self._compositor
        layers = Layers.in_view(scene.table, stage.view, rect)
        solid = layers.solid[~np.isin(layers.solid, self._movers.rows, assume_unique=True)]
        layers = compositor.painter.unhidden(shot, layers._replace(solid=solid))
        tiles = MapTiles(compositor.painter, scene, stage.view, rect)
        compositor.begin(shot, ORDERED, tiles)
        tiles.draw_depths(shot)
        compositor.painter.opaque(shot, layers, ORDERED)
        if scene.backdrops:
            finished = still.framebuffer("finished")
            compositor.finisher.finish(finished, rect, base(still["color"], is_straight=False))

    def _paint_over(self, shot: Shot, still: Target, copy: Rect) -> None:
        """Add the movers and all that is translucent to a copy of the layer."""
        (scene, stage, out, rect), compositor = shot, self._compositor
        table, view, painter = scene.table, stage.view, compositor.painter
        in_view, layers = self._rows_in(table, view, rect)
        tiles = MapTiles(painter, scene, view, rect)
        is_veiled = in_view.has_opaque and bool(tiles.veils)
        has_opaque = is_veiled or len(layers.solid) > 0
        straight = "finished" if scene.backdrops else "color"
        crowd = self._paster.plan(shot._replace(target=still), straight, in_view, tiles)
        if crowd and not has_opaque:
            self._paster.paste(shot, crowd, still, is_begun=False)
            return
        are_cutouts = not (tiles.veils or len(layers.labels)) and table.are_cutouts(layers.blended)
        is_direct = are_cutouts or crowd is not None
        if not is_direct:
            scratch = compositor.scratch.at_least(out.size)
            (stage,) = compositor.director.stages(scene, view, scratch.size, rect, layers.solid)
            shot = Shot(scene, stage, scratch, rect)
        into = ORDERED if is_veiled or may_tie(table, layers.blended) else ("color",)
        source = (straight, *into[1:]) if is_direct else into
        depth = ("depth",) if has_opaque or not is_direct else ()
        painter.device.blit(
            still.framebuffer(*source, *depth), shot.target.framebuffer(*into, *depth), copy
        )
        if len(layers.solid):
            are_last = self._movers.rows[0] == len(table) - len(self._movers.rows)
            painter.opaque(shot, layers, into, under=None if are_last else still)
        under = shot.target if depth else still
        if crowd:
            if is_veiled:
                tiles.veil_opaque(shot, "color")
            self._paster.paste(shot, crowd, under, is_begun=True)
        elif are_cutouts:
            can_hide = in_view.has_opaque or tiles.hiding
            painter.cutouts(shot, layers.blended, under if can_hide else None)
        else:
            finisher = compositor.finisher
            film = finisher.film(shot, in_view, tiles)
            labels = finisher.labels(scene, view, shot.target, rect, layers.labels)
            colors = base(shot.target["color"], is_straight=not scene.backdrops)
            finisher.finish(out.framebuffer("color"), rect, colors, film, labels)

    def _rows_in(self, table: Table, view: View, rect: Rect) -> tuple[Layers, Layers]:
        """The rows in view, or in a plain table only the movers; and those that the layer lacks."""
        movers, beam = self._movers.rows, view.beam_of(rect, table.reach(view))
        movers = movers[beam.meets(table.box.take(movers, 0)) & table.visible(movers, view.cut)]
        moving = Layers.of(table, movers)
        in_view = moving if table.is_plain else Layers.in_view(table, view, rect)
        return in_view, in_view._replace(lines=movers[:0], solid=moving.solid)

    def _drop(self) -> None:
        if self.layer:
            self.layer.target.release()
            self._paster.release()
        self.layer = None


def _still_boxes(change: Change, movers: Array) -> Array:
    """A change lists its rows' boxes twice over, and a change of no row counts as still."""
    if not len(change.rows):
        return change.boxes
    return change.boxes[np.tile(~np.isin(change.rows, movers), 2)]
