"""What is laid over the picture, as plain data."""

from typing import NamedTuple, TypeAlias

import numpy as np

from isogl.shapes.text import Rgba
from isogl.space.arrays import Array
from isogl.space.boxes import Rect


class Panel(NamedTuple):
    """(h, w, 4) uint8 straight RGBA that never changes, with the place of its top left corner."""

    pixels: Array
    left: int
    top: int

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, *self.pixels.shape[1::-1]).moved(self.left, self.top)


class Strokes(NamedTuple):
    """(n, 2, 2) segments between screen points."""

    segments: Array
    color: Rgba
    width: float


class Ruling(NamedTuple):
    """A grid on the ground, with every tenth line stronger."""

    to_cells: Array
    """(3, 2): a screen point with a 1 after it, times this, is the place in cells"""
    line_width: float


Mark: TypeAlias = Panel | Strokes


def haloed(segments: Array, color: Rgba, width: float) -> list[Strokes]:
    """Lines with a dark rim, which show on any colour."""
    return [Strokes(segments, (12, 14, 20, 170), width + 2), Strokes(segments, color, width)]


def clipped(segments: Array, rect: Rect) -> Array:
    """The parts of (n, 2, 2) segments that lie in a rectangle."""
    start, run = segments[:, :1], segments[:, 1:] - segments[:, :1]
    crossings = (np.reshape(rect, (2, 2)) - start) / np.where(run == 0, 1e-30, run)
    enter, leave = crossings.min(1).max(1).clip(min=0), crossings.max(1).min(1).clip(max=1)
    return (start + run * np.stack([enter, leave], 1)[..., None])[enter <= leave]


def loops(corners: Array) -> Array:
    """The (n * k, 2, 2) edges of (n, k, 2) polygons."""
    return np.stack([corners, np.roll(corners, -1, 1)], 2).reshape(-1, 2, 2)
