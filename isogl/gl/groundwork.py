"""Small frames in which the last few solids change, as in a simulation. Their cost is in calls."""

import numpy as np

from isogl.gl.batches import Shot
from isogl.gl.compositor import Compositor
from isogl.gl.target import Target
from isogl.scene.journal import Change
from isogl.scene.layers import Layers
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.space.view import View

_MOST_PIXELS, _MOST_REDRAWN = 512 * 512, 256
_KEPT = "color", "depth"


class Groundwork:
    """The picture of the first rows, for as long as only later ones change.

    Drawing the rest over a copy of it is the same as drawing all in order.
    """

    def __init__(self, compositor: Compositor) -> None:
        self._compositor, self._painter = compositor, compositor.painter
        self._picture = Target(self._painter.device.context, (0, 0))
        self._last: object = None
        self._laid = 0
        """The rows in the picture, or 0 if it is out of date"""

    def release(self) -> None:
        self._picture.release()

    def forget(self) -> None:
        """Note that the scene has changed in ways that `paint` is not told of."""
        self._laid = 0

    def paint(self, scene: Scene, view: View, out: Target, changes: list[Change]) -> bool:
        """Draw all of `out`, if that is quick. Returns whether it did."""
        table, compositor, painter = scene.table, self._compositor, self._painter
        if out.rect.area > _MOST_PIXELS or not (compositor.is_flat and table.shows_all(view.cut)):
            return False
        first = min([change.rows.item(0) if len(change.rows) else 0 for change in changes])
        first = min(first, self._laid or first)
        if not first or len(table) - first > _MOST_REDRAWN:
            return False
        if not table.has_only_solids and max(table.kind[first : len(table)].tolist()) >= Kind.LINE:
            return False
        if not (stage := compositor.director.whole(scene, view, out.size)):
            return False
        last, self._last = self._last, (view, out.size, stage.heights, stage.lattice, first)
        if self._last != last:
            self._laid = 0
            return False
        shot = Shot(scene, stage, out, out.rect)
        if not self._laid:
            self._lay(shot, first)
        painter.device.blit(self._picture.framebuffer(*_KEPT), out.framebuffer(*_KEPT), out.rect)
        painter.every_solid(shot, first)
        painter.device.context.flush()
        return True

    def _lay(self, shot: Shot, stop: int) -> None:
        painter = self._painter
        if self._picture.size != shot.target.size:
            self._picture.release()
            self._picture = Target(painter.device.context, shot.target.size)
        shot = shot._replace(target=self._picture)
        layers = Layers.in_view(shot.scene.table, shot.stage.view, shot.rect)
        rows = layers.solid[: np.searchsorted(layers.solid, stop)]
        layers = painter.unhidden(shot, layers._replace(solid=rows))
        painter.clear(shot.target, shot.rect, *_KEPT, color=self._compositor.background)
        painter.opaque(shot, layers, ("color",))
        self._laid = stop
