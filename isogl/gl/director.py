"""Choosing the stages on which a part of a scene is drawn."""

import numpy as np

from isogl.geometry import solids
from isogl.gl.stage import OVERSCAN, Heights, Lattice, Stage, depth_range, slabs
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect
from isogl.space.view import View

_NO_HULL = np.zeros(6)


class Director:
    """Keeps the last lattice and depth range while they will do, so that caches in them last."""

    def __init__(self) -> None:
        self._heights: Heights | None = None
        self._lattice: Lattice | None = None
        self._last: tuple[object, Stage | None] = None, None

    def whole(self, scene: Scene, view: View, size: Size) -> Stage | None:
        """The stage for a whole scene, or None if it is too deep for one."""
        hull = hull_of(scene)
        if (key := (view, size, hull.tobytes())) != self._last[0]:
            heights = self._heights = depth_range(hull, view, self._heights)
            self._last = key, heights and self.stage(hull, view, size, Rect(0, 0, *size), heights)
        return self._last[1]

    def stages(self, scene: Scene, view: View, size: Size, rect: Rect, rows: Array) -> list[Stage]:
        """Stages from far to near for the rows in a rectangle. Most scenes need only one."""
        if whole := self.whole(scene, view, size):
            return [whole]
        found = slabs(_spans(scene, view, rect, rows), view)
        stages = [self.stage(hull_of(scene), view, size, rect, slab) for slab in found]
        for stage in stages:
            stage.is_slab = True
        return stages

    def stage(self, hull: Array, view: View, size: Size, rect: Rect, heights: Heights) -> Stage:
        volume = view.volume(rect.grown(OVERSCAN), *heights)
        seen = np.minimum(np.maximum(hull.reshape(2, 3), volume[:3]), volume[3:]).ravel()
        self._lattice = Lattice.around(seen, float(view.scale.max()), self._lattice)
        return Stage(view, size, heights, self._lattice, floor=float(hull[2]))


def hull_of(scene: Scene) -> Array:
    hull = scene.table.hull
    return _NO_HULL if hull is None else hull


def _spans(scene: Scene, view: View, rect: Rect, rows: Array) -> Array:
    """(n, 2) heights between which rows can be seen in a rectangle; there is at least one."""
    table = scene.table
    rows = np.append(rows, [scene.entries[id].first for id in scene.backdrops]).astype(int)
    box, reach = table.box[rows], table.reach(view)
    left, top, right, bottom = rect.grown(int(min(reach, 1e9)) + 1)
    ground = view.ground(np.array([[left, top], [right, top], [left, bottom], [right, bottom]]))
    is_solid = table.kind[rows] < Kind.LINE
    kind = table.kind[rows] * is_solid
    corners = [solids.crossings(box, kind, point, view.direction) for point in ground]
    near, far = (np.array([corner[which] for corner in corners]) for which in (0, 1))
    low, high = far.min(0).max(1), np.minimum(near.max(0).min(1), view.cut)
    # Nothing of a solid shows below the lowest point at which a ray enters it.
    low = np.where(is_solid, np.maximum(low, np.minimum(near.min((0, 2)), view.cut)), low)
    spans = np.column_stack([low, high + 2 * reach / view.scale[2]])
    spans = spans[spans[:, 0] <= spans[:, 1]]
    return spans if len(spans) else np.zeros((1, 2))
