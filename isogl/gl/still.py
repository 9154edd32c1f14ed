"""The still layer: all that is opaque and does not move, kept with its depth and its order."""

from collections.abc import Callable

import numpy as np

from isogl.gl.compositor import Compositor
from isogl.gl.context import Context
from isogl.gl.director import hull_of
from isogl.gl.layer import Layer
from isogl.gl.movers import Movers
from isogl.gl.target import ORDERED, Target
from isogl.scene.journal import Change
from isogl.scene.scene import Scene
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
        """Bring a rectangle of the layer up to date, and finish it as `paint_movers` does."""
        layer, movers = self.layer, self._movers.rows
        assert layer
        for part in layer.stale.rects(rect):
            self._compositor.paint_still(scene, view, layer.target, part, movers)
            layer.stale.set(part, False)
        self._compositor.paint_movers(scene, view, layer.target, out, rect, movers, copy)

    def _drop(self) -> None:
        if self.layer:
            self.layer.target.release()
        self.layer = None


def _still_boxes(change: Change, movers: Array) -> Array:
    """A change lists its rows' boxes twice over, and a change of no row counts as still."""
    if not len(change.rows):
        return change.boxes
    return change.boxes[np.tile(~np.isin(change.rows, movers), 2)]
