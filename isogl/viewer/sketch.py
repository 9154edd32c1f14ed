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

    def warp(self, projection: Projection, height: float) -> tuple[float, ...]:
        """A column-major 3x2 from another view's pixels to this picture's unit square.

        It is exact for a zoom or a pan. After a turn it holds for points at that height.
        """
        corners = projection.unproject(np.array([(1, 0), (0, 1), (0, 0)]), height)
        places = self.projection.project(corners) / self.target.size
        places[:2] -= places[2]
        return tuple(places.ravel().tolist())

    def pixels(self) -> Array:
        width, height = self.target.size
        return np.frombuffer(self.texture.read(), np.uint8).reshape(height, width, 4)


class Sketch:
    """Draws a flat picture over as many frames as it takes. The context must be current."""

    def __init__(self, device: Device, background: tuple[int, int, int, int]) -> None:
        self._context, self._style = device.context, Style(background=background)
        self._compositor = Compositor(device, self._style)
        self._pace = Pace()
        self._unfinished: Snapshot | None = None
        self._wanted = self._costs = np.empty(0)
        self.seconds = 0.0
        """The time that has gone into the latest picture."""

    @property
    def is_busy(self) -> bool:
        return self._unfinished is not None

    def begin(self, scene: Scene, census: Census, size: Size, projection: Projection) -> None:
        self.abandon()
        target = Target(self._context, size)
        self._unfinished = Snapshot(target, projection, scene.table.journal.version)
        self._wanted = StaleTiles(size).flags
        self._costs = census.costs(projection.view, self._wanted.shape, self._style)
        self.seconds = 0.0

    def work(self, scene: Scene, deadline: float) -> Snapshot | None:
        """Go on drawing. A finished picture is returned, and is the caller's to release."""
        assert self._unfinished
        start, (target, projection, _) = time.perf_counter(), self._unfinished

        def paint(rect: Rect) -> None:
            self._compositor.paint(scene, projection.view, target, rect.within(target.rect))
            self._context.gl.finish()

        if start + self._pace.seconds(self._wanted, self._costs) < deadline:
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
            self._unfinished.target.release()
        self._unfinished = None

    def release(self) -> None:
        self.abandon()
        self._compositor.close()
