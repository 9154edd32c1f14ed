"""The picture in a window: always whole, and as sharp as time has allowed.

Each tile of the canvas is sharp, or rough: it then holds a draft, and waits for its slice.
While the zoom or the yaw changes, drafts go straight to the screen and the canvas stays blank.
"""

import math
import time
from contextlib import closing
from functools import partial

import moderngl
import numpy as np

from isogl.gl.canvas import Canvas
from isogl.gl.compositor import Compositor
from isogl.gl.device import Device
from isogl.gl.director import hull_of
from isogl.gl.target import Target
from isogl.gl.tiles import TILE, StaleTiles, tiles_over
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect
from isogl.space.projection import Projection
from isogl.style import Style
from isogl.viewer.drafts import Drafts
from isogl.viewer.sketch import Snapshot
from isogl.viewer.stamp import Sheet, Stamp
from isogl.viewer.workload import Census, Pace, slices

_GRACE = 0.004
"""Seconds past the deadline that are worth it to finish a picture, and so need no draft."""
_PATIENCE = 0.1
"""An edit, or a first picture, that takes no longer than this is drawn in one frame."""
_SETTLING = 0.05
"""Seconds after a zoom or a turn in which another is likely, which would waste any slices."""
_LIVE = 1.0
"""A scene that is edited again within this many seconds is an animation."""
_LARGE = 50_000
"""Solids."""
_NOWHERE = Rect(0, 0, 0, 0)


class Picture:
    """Shows one scene. The context must be current, and the style's background opaque."""

    def __init__(
        self, device: Device, stamp: Stamp, scene: Scene, size: Size, style: Style
    ) -> None:
        self._device, self._stamp, self.scene = device, stamp, scene
        self._census = Census(scene)
        self._drafts = Drafts(device, stamp, style.rgba)
        self.version = scene.table.journal.version
        self._projection: Projection | None = None
        self._moved_at = self._edited_at = -math.inf
        self._is_unkept = False
        """Whether the canvas has sharp tiles that the drafts lack."""
        self._has_drafted, self._has_rested = False, True
        self._pace = Pace()
        self._new_canvas(size, style)

    @property
    def texture(self) -> moderngl.Texture:
        return self._canvas.texture

    @property
    def window(self) -> Rect:
        """The part of `texture` to show."""
        return Rect(0, 0, *self.size).moved(*self._canvas.window[:2])

    @property
    def overview(self) -> Snapshot | None:
        return self._drafts.overview

    @property
    def sharpness(self) -> float:
        """The share of the picture that is exact."""
        return 1 - self._rough.share(self._canvas.window)

    def sheets(self) -> list[Sheet]:
        """What to show, from the bottom up."""
        if self._is_blank:
            return self._drafted(Rect(0, 0, *self.size), (0, 0))
        return [Sheet.at(self.texture, -self.window.left, -self.window.top)]

    def is_exact(self, projection: Projection) -> bool:
        wanted = projection, self.scene.table.journal.version
        return wanted == (self._projection, self.version) and self.sharpness == 1

    def release(self) -> None:
        self._canvas.release()
        self._drafts.release()

    def reshape(self, size: Size, style: Style) -> None:
        if style != self.style:
            self._pace = Pace()
        if style.rgba != self._drafts.background:
            self._drafts.release()
            self._drafts = Drafts(self._device, self._stamp, style.rgba)
        self._keep()
        self._canvas.release()
        self._new_canvas(size, style)

    def succeed(self, other: "Picture") -> None:
        """Let another's picture stand in for this one until it is drawn."""
        if other._projection and not other._is_blank:
            self._drafts.keep(other.texture, other.window, other._projection, self.version)

    def update(self, projection: Projection, deadline: float, is_ambient: bool = False) -> bool:
        """Show a view, and sharpen until about the deadline. Returns whether anything changed.

        is_ambient: whether the latest edits may show slice by slice, as moving water may.
        """
        if self.is_exact(projection):
            return False
        version = self.scene.table.journal.version
        if not self._census.is_of(self.scene):
            self._census = Census(self.scene)
        is_first, is_edited = self._projection is None, version != self.version
        is_news = is_edited or projection != self._projection
        held = self._aim(projection)
        self.version = version
        if is_edited:
            self._show_edits(is_ambient)
        window, rough = self._canvas.window, self._in_window(self._rough)
        costs, paint, now = self._costs(window), partial(self._paint, window), time.perf_counter()
        seconds = max(deadline + _GRACE - now, _PATIENCE * is_first)
        # Painting in one go saves a draft, but cannot stop when a guess turns out wrong.
        if (is_news or math.isinf(seconds)) and self._pace.can_paint(rough, costs, seconds):
            self._pace.paint_all(rough, costs, paint)
            self._is_blank = False
        elif self._is_blank and now < self._moved_at + _SETTLING:
            self._has_drafted = True
            self._drafts.follow(self.scene, self._census, self.size, projection, deadline - _GRACE)
        else:
            self._draft(held)
            # A frame that is late already paints nothing, unless the last one did not either.
            self._has_rested = not self._has_rested and time.perf_counter() > deadline
            if not self._has_rested:
                self._pace.paint_until(deadline, rough, costs, paint)
        return True

    def look_ahead(self, deadline: float) -> None:
        """Spend spare time where a pan is heading. Light needs wide margins, so a thin strip that
        is painted only once it shows costs several times as much."""
        canvas = self._canvas
        if not self.style.is_lit or self.sharpness < 1 or time.perf_counter() > deadline - _GRACE:
            return
        area = _whole_tiles(canvas.ahead.within(Rect(0, 0, *self.texture.size)))
        wanted = canvas.stale.flags[tiles_over(area)].copy()
        self._pace.paint_until(deadline, wanted, self._costs(area), partial(self._paint, area))

    def survey(self, is_shown: bool, deadline: float) -> bool:
        """Spend spare time on the overview, if it is of use. Returns whether there was work."""
        if not (is_shown or self._has_drafted) or not self._projection or self.sharpness < 1:
            return False
        return self._drafts.survey(self.scene, self._census, self._projection, is_shown, deadline)

    def rehearse(self, projection: Projection) -> None:
        """Draw a tile of a large scene from far and from near, to have its shaders compiled."""
        if self._census.total < _LARGE:
            return
        target = Target(self._device.context, (TILE, TILE))
        with closing(Compositor(self._device, self.style)) as compositor:
            for zoom in (1, 6, 36):
                view = projection.zoomed(zoom).looking_at(self._census.somewhere, (0, 0)).view
                compositor.paint(self.scene, view, target, target.rect)
        target.release()
        self._drafts.reserve(self.size)

    def read(self, projection: Projection) -> Array:
        """The exact (h, w, 4) picture of a view, however long it takes."""
        self.update(projection, math.inf)
        pixels = np.empty((*self._canvas.size[::-1], 4), np.uint8)
        self._canvas.read(pixels)
        return pixels[: self.size[1], : self.size[0]].copy()

    def _new_canvas(self, size: Size, style: Style) -> None:
        self.size, self.style = size, style
        width, height = (-(-side // TILE) * TILE for side in size)
        self._canvas = Canvas(self._device, (width, height), style)
        self._rough = StaleTiles(self._canvas.size)
        self._projection, self._is_blank = None, True

    def _keep(self) -> None:
        if self._projection and self._is_unkept:
            self._drafts.keep(self.texture, self.window, self._projection, self.version)
        self._is_unkept = False

    def _aim(self, projection: Projection) -> Rect:
        """Turn the canvas to a view. Returns the tiles that still hold a picture of it."""
        canvas, before = self._canvas, self._canvas.window
        pan = _pan_between(self._projection, projection)
        if pan is None and self._projection:
            self._keep()
            self._moved_at = time.perf_counter()
        if not self._projection:
            # A canvas grows at its first pan, which costs nothing while it is empty.
            canvas.aim(self.scene, projection.panned(1, 1))
        canvas.aim(self.scene, projection)
        self._projection = projection
        old, self._rough = self._rough, StaleTiles(self.texture.size)
        self._is_blank |= pan is None
        if pan is None or self._is_blank:
            return _NOWHERE
        x, y = pan[0] + canvas.window.left - before.left, pan[1] + canvas.window.top - before.top
        held = _whole_tiles(before).moved(x, y).within(_whole_tiles(canvas.window))
        if held.area:
            self._rough.adopt(old, held.moved(-x, -y), x, y)
        self._rough.flags &= canvas.stale.flags
        return held if held.area else _NOWHERE

    def _show_edits(self, is_ambient: bool) -> None:
        """Repaint sharp tiles that an edit has touched. Only one vast edit goes slice by slice."""
        canvas, now = self._canvas, time.perf_counter()
        is_live = now < self._edited_at + _LIVE
        self._edited_at = self._edited_at if is_ambient else now
        rough = self._in_window(self._rough)
        touched = self._in_window(canvas.stale) & ~rough
        costs = partial(self._costs, canvas.window)
        if is_ambient or not (is_live or self._pace.can_paint(touched, costs(), _PATIENCE)):
            rough |= touched
        elif rough.any():
            Pace().paint_all(touched, costs(), partial(self._paint, canvas.window))
            rough &= self._in_window(canvas.stale)
        else:
            for rect in canvas.pending():
                canvas.paint(rect)
            self._is_unkept = True

    def _draft(self, held: Rect) -> None:
        """Put a draft in the rough tiles that hold nothing yet."""
        window = self._canvas.window
        blank = StaleTiles(self.texture.size)
        blank.flags &= self._rough.flags
        blank.set(held, False)
        wanted, corner = self._in_window(blank), _whole_tiles(window)[:2]
        self._is_blank = False
        if not wanted.any():
            return
        self._has_drafted = True
        framebuffer = self._device.gl.framebuffer([self.texture])
        for tiles in slices(wanted, np.ones(wanted.shape)):
            rect = Rect(*(side * TILE for side in tiles)).moved(*corner)
            self._device.aim(framebuffer, rect)
            for sheet in self._drafted(rect, window[:2]):
                self._stamp.draw(sheet)
        self._device.context.home.use()
        framebuffer.release()
        self._device.gl.finish()

    def _drafted(self, rect: Rect, corner: tuple[int, int]) -> list[Sheet]:
        """Drafts for a rectangle of a surface on which the picture's top left is at `corner`."""
        assert self._projection
        middle = float(hull_of(self.scene)[2::3].mean())
        return self._drafts.sheets(rect, self._projection.panned(*corner), middle)

    def _paint(self, area: Rect, rect: Rect) -> None:
        """Paint a rectangle that is counted from the first tile of an area of the canvas."""
        self._canvas.paint(rect.moved(*_whole_tiles(area)[:2]))
        self._device.gl.finish()
        self._is_unkept = True

    def _in_window(self, tiles: StaleTiles) -> Array:
        return tiles.flags[tiles_over(self._canvas.window)]

    def _costs(self, area: Rect) -> Array:
        """For each tile of an area of the canvas."""
        assert self._projection
        area, window = _whole_tiles(area), self._canvas.window
        view = self._projection.view.moved(window.left - area.left, window.top - area.top)
        return self._census.costs(view, self._rough.flags[tiles_over(area)].shape, self.style)


def _whole_tiles(rect: Rect) -> Rect:
    rows, columns = tiles_over(rect)
    return Rect(*(side * TILE for side in (columns.start, rows.start, columns.stop, rows.stop)))


def _pan_between(old: Projection | None, new: Projection) -> tuple[int, int] | None:
    """The whole pixels by which a picture has moved, or None if it has changed otherwise."""
    if old is None or old.lens != new.lens:
        return None
    x, y = (after - before for before, after in zip(old.origin, new.origin, strict=True))
    return (round(x), round(y)) if math.dist((x, y), (round(x), round(y))) < 1e-4 else None
