"""One steady frame around a scene that moves and turns."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from isogl.errors import IsoglError
from isogl.scene.framing import screen_extent
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size, as_size
from isogl.space.boxes import enclose
from isogl.space.projection import Projection, clean_tile_width
from isogl.writers.motion import Motion


class Shot(NamedTuple):
    pose: int
    turn: float
    """Degrees that are added to the yaw."""


class Rig:
    """Shots of a motion, turned about an upright axis that keeps its place on the screen."""

    def __init__(self, motion: Motion, shots: Sequence[Shot]) -> None:
        self.motion = motion
        self.shots = shots

    @cached_property
    def bounds(self) -> Array:
        """The (2, 3) least and greatest corner of all the poses."""
        scenes = map(self.motion.pose, sorted({shot.pose for shot in self.shots}))
        boxes = [box for scene in scenes if (box := scene.bounds.ravel()).any()]
        return enclose(np.array(boxes or [np.zeros(6)])).reshape(2, 3)

    @property
    def pivot(self) -> Array:
        """The foot of the axis: the middle of the bottom of the bounds."""
        return np.array([*self.bounds.mean(0)[:2], self.bounds[0, 2]])

    def turned(self, projection: Projection, turn: float) -> Projection:
        if not turn:
            return projection
        turned = projection.replace(yaw=projection.yaw + turn)
        return turned.panned(*(projection.project(self.pivot) - turned.project(self.pivot)))

    def takes(self, projection: Projection) -> Iterator[tuple[Scene, Projection]]:
        """What to draw for each shot. A scene holds only until the next."""
        for pose, shots in groupby(self.shots, lambda shot: shot.pose):
            scene = self.motion.pose(pose)
            for shot in shots:
                yield scene, self.turned(projection, shot.turn)

    def anchored(self, projection: Projection) -> Projection:
        """The view with the pivot at (0, 0). The framings below move it by whole pixels only."""
        return projection.panned(*-projection.project(self.pivot))

    def holding(self, projection: Projection, margin: int) -> tuple[Size, Projection]:
        """The picture that just holds every shot and `margin` pixels around."""
        pixels = self._pixels(projection, margin, tight=True)
        size = as_size((pixels[2:] - pixels[:2]).clip(1, 1e18).astype(int).tolist())
        return size, projection.panned(*-pixels[:2])

    def centred(self, size: Size, projection: Projection, margin: int) -> Projection:
        """The view moved to the middle of a picture, which must be large enough."""
        needed, projection = self.holding(projection, margin)
        spare = np.subtract(size, needed)
        if spare.min() < 0:
            raise IsoglError(
                "at this scale the scene needs {}x{} px, which is more than {}x{}; "
                "give a larger size, a smaller tile, or only one of the two".format(*needed, *size)
            )
        return projection.panned(*spare // 2)

    def fitted(self, size: Size, lens: Projection, margin: int) -> Projection:
        """The view scaled and moved so that a picture of `size` holds every shot."""
        projection = self.anchored(lens.fit(self.bounds, size))
        for _ in range(8):  # labels and lines do not shrink with the rest
            pixels = self._pixels(projection, margin, tight=False)
            centred = projection.panned(*(size - pixels[:2] - pixels[2:]) // 2)
            span = float(((pixels[2:] - pixels[:2]) / size).max())
            if span <= 1:
                break
            tile_w = clean_tile_width(projection.tile_w / min(span * 1.02, 16))
            projection = self.anchored(projection.with_tile(tile_w))
        return centred

    def _pixels(self, projection: Projection, margin: int, tight: bool) -> Array:
        """Left, top, right and bottom of the whole pixels that any shot reaches."""
        extents = (screen_extent(scene, each.view, tight) for scene, each in self.takes(projection))
        extent = enclose(np.array([e for e in extents if e is not None] or [np.zeros(4)]))
        return np.concatenate(
            [np.floor(extent[:2] + 1e-4) - margin, np.ceil(extent[2:] - 1e-4) + margin]
        )
