"""Following the user: from a window's events to camera moves, picks, callbacks and actions."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from reprlib import repr as brief

from isogl.errors import IsoglError
from isogl.scene.picking import Hit
from isogl.viewer.camera import Camera, OneSidedError
from isogl.viewer.controls import Controls
from isogl.viewer.events import Button, Key, Move, Point, Scroll
from isogl.viewer.gestures import Click, Drag, Pointer
from isogl.viewer.hud import SWITCHES, Hud


@dataclass
class Callbacks:
    on_click: Callable[[Hit | None], object] | None = None
    on_frame: Callable[[float], object] | None = None
    on_hover: Callable[[Hit | None], object] | None = None
    on_key: Callable[[str], object] | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            if not ((callback := getattr(self, field.name)) is None or callable(callback)):
                raise IsoglError(f"{field.name} must be a function, not {brief(callback)}")


class User:
    """Needs neither a window nor GL."""

    def __init__(self, camera: Camera, hud: Hud, callbacks: Callbacks, scale: float = 1.0) -> None:
        self._camera, self._hud, self._callbacks = camera, hud, callbacks
        self.controls, self._pointer = Controls(camera, scale), Pointer(scale)
        self.button = "left"
        self._hover_key: object = None

    def handle(self, event: Key | Button | Move | Scroll) -> str | None:
        """Act on an event. An action that needs more than a camera and a HUD is returned."""
        if isinstance(event, Key | Button):
            self.controls.note(event)
        try:
            if isinstance(event, Key):
                return self._press(event) if event.is_down else None
            if isinstance(event, Scroll):
                self.controls.scroll(event)
            elif gesture := self._pointer.feed(event):
                self._follow(gesture)
        except OneSidedError as error:
            self._hud.say(str(error).capitalize())
        return None

    def hover(self) -> None:
        """Find what is under the cursor, if that may have changed and the view is at rest."""
        camera, hud, point = self._camera, self._hud, self._pointer.point
        key = point, camera.projection, camera.scene, camera.scene.table.journal.version
        if key == self._hover_key or self._pointer.is_dragging or self.controls.is_moving:
            return
        self._hover_key, before = key, hud.hovered
        is_covered = point and hud.minimap and hud.minimap.holds(point)
        hud.hovered = self._pick(point) if point and not is_covered else None
        if self._callbacks.on_hover and _subject(before) != _subject(hud.hovered):
            self._callbacks.on_hover(hud.hovered)

    def _press(self, key: Key) -> str | None:
        on_key = self._callbacks.on_key
        if on_key and on_key(key.name) is True:
            return None
        action = self.controls.press(key)
        if action in SWITCHES:
            self._hud.toggle(action)
        elif action in ("cut_lower", "cut_higher"):
            cut = self._camera.projection.cut
            self._hud.say("Nothing is cut away" if cut is None else f"Cut at z = {cut:.10g}")
        return action

    def _follow(self, gesture: Click | Drag) -> None:
        minimap = self._hud.minimap
        start = gesture.start if isinstance(gesture, Drag) else gesture.point
        if minimap and gesture.button == "left" and minimap.holds(start):
            self._camera.look_at(minimap.world_at(gesture.point))
        elif isinstance(gesture, Drag):
            self.controls.drag(gesture)
        else:
            self.button, hit = gesture.button, self._pick(gesture.point)
            self._hud.selected = hit
            if self._callbacks.on_click:
                self._callbacks.on_click(hit)

    def _pick(self, point: Point) -> Hit | None:
        """What the pixel under a point shows."""
        (x, y), (width, height) = map(math.floor, point), self._camera.size
        if not (0 <= x < width and 0 <= y < height):
            return None
        return self._camera.scene.pick((x + 0.5, y + 0.5), self._camera.projection)


def _subject(hit: Hit | None) -> object:
    return hit and (hit.id, hit.index, hit.cell, hit.normal)
