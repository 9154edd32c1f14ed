"""A window's frames: each as good as its time allows, and none if nothing has changed."""

import time

from isogl.gl.device import Device
from isogl.scene.scene import Scene
from isogl.space.arrays import Array
from isogl.space.projection import Projection
from isogl.style import Style
from isogl.viewer.hud import Hud
from isogl.viewer.picture import Picture
from isogl.viewer.screen import Screen
from isogl.viewer.stamp import Stamp
from isogl.viewer.window import Window

BACKGROUND = (32, 36, 45)
_FRAME_SECONDS = 0.021
"""What a frame with more to draw than it can finish aims to take, all told."""
_LEAST_WORK = 0.005


class Display:
    """Does all of a window's GL, so that no context is current outside its methods."""

    def __init__(self, window: Window, hud: Hud) -> None:
        self._window, self._hud = window, hud
        self._device = Device(window.context)
        with window.context:
            self._stamp = Stamp(self._device)
            self._screen = Screen(self._device, self._stamp)
            self._picture = Picture(self._device, self._stamp, Scene(), window.size, opaque(Style()))
        self._style = Style()
        self._shown: object = None
        self._showing_seconds = 0.004
        self.has_work = True
        """Whether another frame would improve on the last one."""

    @property
    def redraw_seconds(self) -> float:
        """A guess at the time that drawing all of the last view again would take."""
        return self._picture.redraw_seconds

    def shows(self, scene: Scene, projection: Projection, style: Style) -> bool:
        """Whether the last frame was the exact picture of these."""
        is_same = scene is self._picture.scene and style == self._style and bool(self._shown)
        return is_same and self._picture.is_exact(projection)

    def draw(self, scene: Scene, projection: Projection, style: Style, started: float) -> None:
        """started: when the frame began, by `time.perf_counter`."""
        window, hud = self._window, self._hud
        with window.context:
            picture = self._picture_of(scene, style)
            deadline = started + _FRAME_SECONDS - self._showing_seconds
            deadline = max(deadline, time.perf_counter() + _LEAST_WORK)
            is_new = picture.update(projection, deadline)
            is_due = time.perf_counter() < deadline - _LEAST_WORK / 2
            self.has_work = not is_due or picture.survey("minimap" in hud.switches, deadline)
            self.has_work |= picture.sharpness < 1
            state = hud.state(picture), window.scale
            if is_new or window.is_damaged or state != self._shown:
                self._shown = state
                self._show(projection)
                hud.frame_seconds.append(time.perf_counter() - started)

    def read(self, scene: Scene, projection: Projection, style: Style) -> Array:
        """The exact picture, with no overlays."""
        with self._window.context:
            self._shown = None
            return self._picture_of(scene, style).read(projection)

    def _picture_of(self, scene: Scene, style: Style) -> Picture:
        old, size = self._picture, self._window.size
        size = old.size if self._window.is_minimised else size
        if scene is not old.scene:
            self._picture = Picture(self._device, self._stamp, scene, size, opaque(style))
            self._picture.succeed(old)
            old.release()
        elif (size, style) != (old.size, self._style):
            old.reshape(size, opaque(style))
        self._style = style
        return self._picture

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
