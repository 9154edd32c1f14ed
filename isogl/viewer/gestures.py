"""Telling clicks from drags."""

import math
from typing import NamedTuple

from isogl.viewer.events import Button, Move, Point

_SLOP = 3
"""The pixels that a hand may slip by during a click."""


class Click(NamedTuple):
    button: str
    point: Point


class Drag(NamedTuple):
    """One step of a drag. The steps' shifts add up to the whole way from `start`."""

    button: str
    start: Point
    point: Point
    shift: Point


class Pointer:
    """Follows the first button that is pressed until it is released."""

    def __init__(self, scale: float = 1.0) -> None:
        self._slop = _SLOP * scale
        self._press: Button | None = None
        self._dragged_to: Point | None = None
        self.point: Point | None = None
        """Where the cursor is, or None if it is off the window."""

    @property
    def is_dragging(self) -> bool:
        return self._dragged_to is not None

    def feed(self, event: Button | Move) -> Click | Drag | None:
        if isinstance(event, Move):
            self.point = event.point
            return self._drag(self._press, event.point) if self._press and event.point else None
        if event.is_down and (self._press is None or self._press.name == event.name):
            self._press, self._dragged_to = event, None
        elif not event.is_down and self._press and self._press.name == event.name:
            gesture = self._drag(self._press, event.point) or Click(event.name, self._press.point)
            self._press = self._dragged_to = None
            return gesture
        return None

    def _drag(self, press: Button, point: Point) -> Drag | None:
        if not self.is_dragging and math.dist(point, press.point) <= self._slop:
            return None
        (x, y), self._dragged_to = self._dragged_to or press.point, point
        return Drag(press.name, press.point, point, (point[0] - x, point[1] - y))
