"""Lines on the screen: capsules with a depth along their axis."""

from typing import NamedTuple

import numpy as np

from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import View

# How steeply, in pixels of height for a pixel of screen, a face under a line is taken to rise.
_USUAL_STEEPNESS, _MOST_STEEPNESS = 2.0, 32.0


class Strokes(NamedTuple):
    """Projected lines."""

    start: Array
    """(n, 3) screen x, screen y and world z"""
    end: Array
    radius: Array
    """(n,) in pixels"""
    lift: Array
    """(n,) the height by which a line is raised against faces, so that one on a face shows whole"""

    @classmethod
    def of(cls, start: Array, end: Array, width: Array, view: View) -> "Strokes":
        """Project (n, 3) ends. The higher end comes first, which settles a line seen end on."""
        falls = (start[:, 2] >= end[:, 2])[:, None]
        start, end = np.where(falls, start, end), np.where(falls, end, start)
        wall_steepness = np.hypot(*view.to_ground.T) / np.abs(view.direction[:2]) * view.scale[2]
        in_wall = np.abs(start - end)[:, :2] < 1e-9
        steepness = (in_wall * wall_steepness).max(1).clip(_USUAL_STEEPNESS, _MOST_STEEPNESS)
        lift = (width / 2 + 0.05) * steepness / view.scale[2]
        start, end = (np.column_stack([view.project(p), p[:, 2]]) for p in (start, end))
        return cls(start, end, width / 2, lift)

    def clipped(self, rect: Rect) -> tuple["Strokes", Array]:
        """The parts that can reach `rect`, which float32 can hold, and which lines they are of."""
        margin = self.radius[:, None] + 1
        step = self.end - self.start
        along = np.where(step[:, :2] == 0, 1e-30, step[:, :2])
        first = (rect[:2] - margin - self.start[:, :2]) / along
        last = (rect[2:] + margin - self.start[:, :2]) / along
        enter = np.minimum(first, last).max(1).clip(min=0)
        leave = np.maximum(first, last).min(1).clip(max=1)
        kept = np.flatnonzero((enter <= leave) & (self.radius > 0))
        start, end = (self.start[kept] + t[kept, None] * step[kept] for t in (enter, leave))
        return Strokes(start, end, self.radius[kept], self.lift[kept]), kept

    def cast(self, screen: Array) -> tuple[Array, Array]:
        """For each line and its (n, 2) screen point: the nearest point of its axis, as screen x,
        screen y and world z, and whether that is within its radius."""
        step = self.end - self.start
        along = ((screen - self.start[:, :2]) * step[:, :2]).sum(1)
        share = (along / np.maximum((step[:, :2] ** 2).sum(1), 1e-6)).clip(0, 1)
        nearest = self.start + share[:, None] * step
        return nearest, np.hypot(*(screen - nearest[:, :2]).T) < self.radius
