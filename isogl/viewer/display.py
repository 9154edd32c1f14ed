"""A window's frames: each as good as its time allows, and none if nothing has changed."""

import time

from isogl.gl.device import Device
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size
from isogl.space.projection import Projection
from isogl.style import Style
from isogl.viewer.hud import Hud
from isogl.viewer.picture import Picture
from isogl.viewer.screen import Screen
from isogl.viewer.stamp import Stamp
from isogl.viewer.window import Window

BACKGROUND = (32, 36, 45)
_FRAME_SECONDS = 0.019
"""What a frame with more to draw than it can finish aims to take, all told."""
_LEAST_WORK = 0.004
_SHARPENING_SECONDS = 0.08
"""A view at rest is shown this often while it sharpens: showing takes half of a frame's time."""


class Display:
    """Does all of a window's GL, so that no context is current outside its methods."""

    def __init__(self, window: Window, hud: Hud) -> None:
        self._window, self._hud = window, hud
        self._device = Device(window.context)
        with window.context:
            self._stamp = Stamp(self._device)
            self._screen = Screen(self._device, self._stamp)
            self._picture = self._new_picture(Scene(), window.size, Style())
        self._style = Style()
        self._shown: object = None
        self._shown_at, self._is_behind = 0.0, True
        self._showing_seconds = 0.004
        self.has_work = True
        """Whether another frame would improve on the last one."""

    @property
    def version(self) -> int:
        """That of the scene in the last frame."""
        return self._picture.version

    @property
    def is_whole(self) -> bool:
        """Whether the last frame had no draft in it."""
        return self._picture.sharpness == 1 and not self._is_behind

    def shows(self, scene: Scene, projection: Projection, style: Style) -> bool:
        """Whether the last frame was the exact picture of these."""
        is_same = scene is self._picture.scene and style == self._style and not self._is_behind
        return is_same and not self._window.is_damaged and self._picture.is_exact(projection)

    def draw(
        self, scene: Scene, projection: Projection, style: Style, started: float, is_ambient: bool
    ) -> None:
        """started: when the frame began, by `time.perf_counter`. is_ambient: see `Picture`."""
        window, hud = self._window, self._hud
        with window.context:
            picture = self._picture_of(scene, style)
            subject = picture, projection, style, picture.size, scene.table.journal.version
            state = subject, hud.state(picture), window.scale
            is_urgent = window.is_damaged or state != self._shown
            is_finished = picture.is_exact(projection)
            is_due = is_urgent or is_finished or started > self._shown_at + _SHARPENING_SECONDS
            deadline = started + _FRAME_SECONDS - self._showing_seconds * is_due
            deadline = max(deadline, time.perf_counter() + _LEAST_WORK)
            self._is_behind |= picture.update(projection, deadline, is_ambient)
            if is_shown := is_urgent or (is_due and self._is_behind):
                self._shown, self._shown_at, self._is_behind = state, started, False
                self._show(projection)
                hud.frame_seconds.append(time.perf_counter() - started)
                picture.look_ahead(started + window.frame_seconds)
            is_mapped = "minimap" in hud.switches
            is_busy = is_shown or self._is_behind
            is_surveying = (is_mapped or not is_busy) and picture.survey(is_mapped, deadline)
            self.has_work = is_busy or is_surveying

    def rehearse(self, scene: Scene, projection: Projection, style: Style) -> None:
        """Do now what the driver would otherwise hold up a flight for."""
        with self._window.context:
            self._picture_of(scene, style).rehearse(projection)

    def read(self, scene: Scene, projection: Projection, style: Style) -> Array:
        """The exact picture, with no overlays."""
        with self._window.context:
            self._shown, self._is_behind = None, True
            return self._picture_of(scene, style).read(projection)

    def _picture_of(self, scene: Scene, style: Style) -> Picture:
        old, size = self._picture, self._window.size
        size = old.size if self._window.is_minimised else size
        if scene is not old.scene:
            self._picture = self._new_picture(scene, size, style)
            self._picture.succeed(old)
            old.release()
        elif (size, style) != (old.size, self._style):
            old.reshape(size, opaque(style))
        self._style = style
        return self._picture

    def _new_picture(self, scene: Scene, size: Size, style: Style) -> Picture:
        return Picture(self._device, self._stamp, scene, size, opaque(style))

    def _show(self, projection: Projection) -> None:
        start, hud, scale = time.perf_counter(), self._hud, self._window.scale
        marks = hud.marks(self._picture, projection, scale)
        self._screen.draw(self._picture, hud.ruling(projection, scale), marks)
        self._window.swap()
        # With a GPU, the swap waits for the monitor, which is no work.
        if self._window.context.is_software:
            self._showing_seconds += (time.perf_counter() - start - self._showing_seconds) / 4


def opaque(style: Style) -> Style:
    """The style with its background laid over the window's."""
    *color, alpha = style.rgba
    mixed = (
        round((own * alpha + under * (255 - alpha)) / 255)
        for own, under in zip(color, BACKGROUND, strict=True)
    )
    return style.replace(background=tuple(mixed))
