"""What stands in for the parts of the picture that are not drawn yet."""

import time

import moderngl

from isogl.gl.device import Device
from isogl.gl.target import Target
from isogl.scene import framing
from isogl.scene.scene import Scene
from isogl.shapes.text import Rgba
from isogl.space.arrays import Size
from isogl.space.boxes import Rect
from isogl.space.projection import Projection
from isogl.viewer.sketch import Sketch, Snapshot
from isogl.viewer.stamp import Sheet, Stamp
from isogl.viewer.workload import Census

_OVERVIEW_SIZE = (1024, 640)
_OVERVIEW_REST, _OVERVIEW_LEAST_REST = 10, 0.25
"""An overview of a changing scene lasts so many times as long as it took, and so many seconds."""
_COARSENESS = 2
_MOST_STRETCH = 3


class Drafts:
    """Keeps a recent picture and one of the whole scene. The context must be current."""

    def __init__(self, device: Device, stamp: Stamp, background: Rgba) -> None:
        self._device, self._stamp, self.background = device, stamp, background
        self._coarse, self._whole = Sketch(device, background), Sketch(device, background)
        self._recent: Snapshot | None = None
        self._copy = Target(device.context, (1, 1))
        """Holds each kept picture in turn: fresh memory of that size is slow to touch."""
        self._blank = device.gl.texture((1, 1), 4, bytes(background))
        self._blank.filter = moderngl.NEAREST, moderngl.NEAREST
        self.overview: Snapshot | None = None
        self._overview_expires = 0.0

    def release(self) -> None:
        for owner in (self._coarse, self._whole, self._copy, self._blank):
            owner.release()
        for snapshot in filter(None, (self._recent, self.overview)):
            snapshot.target.release()

    def reserve(self, size: Size) -> None:
        """Have room to keep a picture of that size."""
        if self._copy.size != size:
            self._copy.release()
            self._copy = Target(self._device.context, size)
            self._copy.framebuffer("color").clear()

    def keep(self, texture: moderngl.Texture, rect: Rect, view: Projection, version: int) -> None:
        """Copy a rectangle that shows `view`, as the recent picture."""
        self._coarse.abandon()
        self.reserve(rect.size)
        self._device.aim(self._copy.framebuffer("color"), self._copy.rect)
        self._stamp.draw(Sheet.at(texture, -rect.left, -rect.top))
        self._set_recent(Snapshot(self._copy, view, version))

    def sheets(self, rect: Rect, projection: Projection, height: float) -> list[Sheet]:
        """What fills a rectangle. After a turn, things at that height are in their right places."""
        sheets = []
        for snapshot in filter(None, (self._recent, self.overview)):
            sheets.append(Sheet(snapshot.texture, snapshot.corners_in(projection, height)))
            if snapshot.covers(rect, projection, height):
                break
        else:
            sheets.append(Sheet.over(self._blank, rect))
        return sheets[::-1]

    def follow(
        self, scene: Scene, census: Census, size: Size, projection: Projection, deadline: float
    ) -> None:
        """Keep the recent picture near a view that goes on changing, by drawing coarse ones."""
        if not self._coarse.is_busy and not self._resembles(scene, projection):
            width, height = (-(-side // _COARSENESS) for side in size)
            self._coarse.begin(scene, census, (width, height), projection.zoomed(1 / _COARSENESS))
        if self._coarse.is_busy and (finished := self._coarse.work(scene, deadline)):
            self._set_recent(finished)

    def survey(
        self, scene: Scene, census: Census, lens: Projection, exactly: bool, deadline: float
    ) -> bool:
        """Work on the overview if it is out of date, and return whether it was.

        exactly: whether it must also be turned and cut as `lens` is.
        """
        if not self._whole.is_busy:
            if (old := self.overview) and not (
                exactly and old.projection.lens[3:] != lens.lens[3:]
            ):
                is_edited = old.version != scene.table.journal.version
                if not is_edited or time.perf_counter() < self._overview_expires:
                    return False
            self._whole.begin(scene, census, _OVERVIEW_SIZE, _overview_of(scene, lens))
        if finished := self._whole.work(scene, deadline):
            if self.overview:
                self._whole.recycle(self.overview.target)
            self.overview = finished
            rest = max(self._whole.seconds * _OVERVIEW_REST, _OVERVIEW_LEAST_REST)
            self._overview_expires = time.perf_counter() + rest
        return True

    def _resembles(self, scene: Scene, projection: Projection) -> bool:
        if not self._recent or self._recent.version != scene.table.journal.version:
            return False
        shown = self._recent.projection
        stretch = projection.tile_w / shown.tile_w
        return shown.lens[3:] == projection.lens[3:] and 1 / _MOST_STRETCH < stretch < _MOST_STRETCH

    def _set_recent(self, snapshot: Snapshot) -> None:
        if self._recent and self._recent.target is not self._copy:
            self._coarse.recycle(self._recent.target)
        self._recent = snapshot


def _overview_of(scene: Scene, lens: Projection) -> Projection:
    """A fitted view, enlarged by what the fit gives up for even steps."""
    fitted = framing.fit(scene, _OVERVIEW_SIZE, lens)
    low, high = fitted.view.extents(scene.bounds.reshape(1, 6)).reshape(2, 2)
    filled = float(((high - low) / _OVERVIEW_SIZE).max())
    return fitted.zoomed(min(0.94 / max(filled, 1e-9), 1.5), tuple((low + high) / 2))
