"""What the keys and the mouse do."""

import math
from typing import NamedTuple

from isogl.viewer.camera import Camera
from isogl.viewer.events import MODIFIERS, Button, Key, Scroll
from isogl.viewer.gestures import Drag

_SPEED = 700
"""Pixels a second."""
_TAP_SECONDS = 0.06
"""The briefest press of a key counts as this long."""
_HASTE = 3
_LEVELS_IN_HASTE = 8
_NOTCH = 2 ** (1 / 4)
_DEGREES_A_PIXEL = 0.3


class Binding(NamedTuple):
    """A row of the help. Each key is given with the name of its action."""

    keys: dict[str, str]
    summary: str


MOUSE = {
    "Drag": "Pan",
    "Wheel": "Zoom at the cursor",
    "Right drag": "Turn freely",
    "Click": "Select",
    "Drop a file": "Open it",
}
_PANS = {"north": (0, 1), "west": (1, 0), "south": (0, -1), "east": (-1, 0)}
BINDINGS = (
    Binding(dict(zip("wasd", _PANS, strict=True)), "Pan; faster with Shift"),
    Binding(dict(zip(("up", "left", "down", "right"), _PANS, strict=True)), "Pan"),
    Binding(
        {"minus": "zoom_out", "kp_subtract": "zoom_out", "equal": "zoom_in", "kp_add": "zoom_in"},
        "Zoom",
    ),
    Binding({"q": "turn_left", "e": "turn_right"}, "Quarter turn"),
    Binding({"f": "fit", "home": "fit"}, "Fit the scene"),
    Binding({"1": "snap"}, "Exact 2:1 pixels"),
    Binding({"page_down": "cut_lower", "page_up": "cut_higher"}, "Cut away; Shift for 8 levels"),
    Binding({"t": "style"}, "Next style"),
    Binding({"g": "grid"}, "Ground grid and axes"),
    Binding({"m": "minimap"}, "Minimap"),
    Binding({"l": "legend"}, "Colour bar"),
    Binding({"i": "statistics"}, "Frame statistics"),
    Binding({"p": "screenshot", "f12": "screenshot"}, "Save a screenshot"),
    Binding({"c": "command"}, "Print the render command"),
    Binding({"h": "help", "f1": "help"}, "This help"),
    Binding({"escape": "close"}, "Close"),
)
_ACTIONS = {key: name for row in BINDINGS for key, name in row.keys.items()}
_REPEATING = {"zoom_in", "zoom_out", "cut_lower", "cut_higher"}


class Controls:
    """Moves a camera. scale: screen pixels for a usual one."""

    def __init__(self, camera: Camera, scale: float = 1.0) -> None:
        self._camera, self._scale = camera, scale
        self._panning: dict[str, float] = {}
        """The seconds for which each held key has panned."""
        self.keys: frozenset[str] = frozenset()
        """Those that are down."""

    @property
    def is_moving(self) -> bool:
        return bool(self._panning) or self._camera.is_gliding

    def advance(self, seconds: float) -> None:
        self._camera.advance(seconds)
        self._panning = {key: held + seconds for key, held in self._panning.items()}
        self._pan({_ACTIONS[key] for key in self._panning}, seconds)

    def note(self, event: Key | Button) -> None:
        """Keep `keys` true. Every key and button comes here, whoever acts on it."""
        keys = self.keys - MODIFIERS | event.modifiers
        if isinstance(event, Key):
            keys = keys | {event.name} if event.is_down else keys - {event.name}
            if not event.is_down and event.name in self._panning:
                self._pan({_ACTIONS[event.name]}, _TAP_SECONDS - self._panning.pop(event.name))
        self.keys = keys

    def press(self, key: Key) -> str | None:
        """Do the camera's part of a key's action, and return the action's name."""
        action, camera = _ACTIONS.get(key.name), self._camera
        if key.modifiers - {"shift"} or (key.is_repeat and action not in _REPEATING):
            return None
        levels = _LEVELS_IN_HASTE if "shift" in self.keys else 1
        match action:
            case "north" | "west" | "south" | "east":
                self._panning[key.name] = 0.0
            case "zoom_in" | "zoom_out":
                camera.zoom(_NOTCH ** (2 if action == "zoom_in" else -2), camera.centre)
            case "turn_left" | "turn_right":
                camera.turn_quarter(1 if action == "turn_right" else -1)
            case "cut_lower" | "cut_higher":
                camera.move_cut(levels if action == "cut_higher" else -levels)
            case "fit":
                camera.fit()
            case "snap":
                camera.snap()
        return action

    def scroll(self, event: Scroll) -> None:
        if event.notches:
            self._camera.zoom(_NOTCH ** min(max(event.notches, -16), 16), event.point)

    def drag(self, drag: Drag) -> None:
        if drag.button != "right":
            self._camera.pan(*drag.shift)
        elif drag.shift[0]:
            self._camera.turn(-drag.shift[0] * _DEGREES_A_PIXEL / self._scale)

    def _pan(self, headings: set[str], seconds: float) -> None:
        x, y = (sum(_PANS[heading][axis] for heading in headings) for axis in (0, 1))
        if (x or y) and seconds > 0:
            speed = _SPEED * self._scale * (_HASTE if "shift" in self.keys else 1)
            distance = speed * seconds / math.hypot(x, y)
            self._camera.pan(x * distance, y * distance)
