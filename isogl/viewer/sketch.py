"""Pictures from which drafts are resampled."""

import time
from typing import NamedTuple

import moderngl
import numpy as np

from isogl.gl.compositor import Compositor
from isogl.gl.device import Device
from isogl.gl.target import Target
from isogl.gl.tiles import StaleTiles
from isogl.scene.scene import Scene
from isogl.shapes.text import Rgba
from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect
from isogl.space.projection import Projection
from isogl.style import Style
from isogl.viewer.workload import Census, Pace


class Snapshot(NamedTuple):
    """A picture, with the view and the version of the scene that it shows."""

    target: Target
    projection: Projection
    version: int

    @property
    def texture(self) -> moderngl.Texture:
        return self.target["color"]

    def corners_in(self, projection: Projection, height: float) -> Array:
        """(3, 2): where the top right, bottom left and top left corners lie in another view.

        It is exact for a zoom or a pan. After a turn it holds for points at that height.
        """
        corners = np.array([(1, 0), (0, 1), (0, 0)]) * self.target.size
        return projection.project(self.projection.unproject(corners, height))

    def covers(self, rect: Rect, projection: Projection, height: float) -> bool:
        """Whether it reaches all of a rectangle of another view."""
        corners = np.take(rect, [(0, 1), (2, 1), (0, 3), (2, 3)])
        places = self.projection.project(projection.unproject(corners, height))
        return bool(((places >= 0) & (places <= self.target.size)).all())

    def pixels(self) -> Array:
        pixels = np.empty((*self.target.size[::-1], 4), np.uint8)
        self.target.read_into(pixels, "color", self.target.rect)
        return pixels


class Sketch:
    """Draws a flat picture over as many frames as it takes. The context must be current."""

    def __init__(self, device: Device, background: Rgba) -> None:
        self._context, self._style = device.context, Style(background=background)
        self._compositor = Compositor(device, self._style)
        self._pace = Pace()
        self._unfinished: Snapshot | None = None
        self._spare = Target(self._context, (0, 0))
        self._wanted: Array = np.empty(0)
        self._costs: Array = np.empty(0)
        self.seconds = 0.0
        """The time that has gone into the latest picture."""

    @property
    def is_busy(self) -> bool:
        return self._unfinished is not None

    def begin(self, scene: Scene, census: Census, size: Size, projection: Projection) -> None:
        self.abandon()
        if self._spare.size != size:
            self.recycle(Target(self._context, size))
        target, self._spare = self._spare, Target(self._context, (0, 0))
        self._unfinished = Snapshot(target, projection, scene.table.journal.version)
        self._wanted = StaleTiles(size).flags
        self._costs = census.costs(projection.view, self._wanted.shape, self._style)
        self.seconds = 0.0

    def work(self, scene: Scene, deadline: float) -> Snapshot | None:
        """Go on drawing. A finished picture is returned, and is the caller's to recycle."""
        assert self._unfinished
        start, (target, projection, _) = time.perf_counter(), self._unfinished

        def paint(rect: Rect) -> None:
            self._compositor.paint(scene, projection.view, target, rect.within(target.rect))
            self._context.gl.finish()

        if self._pace.can_paint(self._wanted, self._costs, deadline - start):
            self._pace.paint_all(self._wanted, self._costs, paint)
        else:
            self._pace.paint_until(deadline, self._wanted, self._costs, paint)
        self.seconds += time.perf_counter() - start
        if self._wanted.any():
            return None
        finished, self._unfinished = self._unfinished, None
        return finished

    def abandon(self) -> None:
        if self._unfinished:
            self.recycle(self._unfinished.target)
        self._unfinished = None

    def recycle(self, target: Target) -> None:
        """Take a target over for the next picture: fresh memory is slow to touch."""
        self._spare.release()
        self._spare = target

    def release(self) -> None:
        self.abandon()
        self._spare.release()
        self._compositor.close()
