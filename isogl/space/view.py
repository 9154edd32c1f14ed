"""The linear algebra of a parallel view, shared by the renderer and the picker."""

import math

import numpy as np
from pyrr import matrix44

from isogl.space.arrays import Array, dot
from isogl.space.beam import Beam, support_matrix, times
from isogl.space.boxes import Rect

NUDGE = np.array([0.0021, 0.0013])
"""Rays pass this many pixels from the point asked for. Tidy scenes put edges exactly on pixel
centres, and the nudge has every test, on the CPU and the GPU, fall to the same side of them."""

SAME_PLANE = 2e-4
"""Faces this many pixels apart in height are in one plane."""


class View:
    """screen = linear @ world + origin.

    World z rises along every ray toward the viewer, so a ray is `ground + z * direction`, and z
    is the depth: the greater, the nearer.
    """

    def __init__(self, linear: Array, origin: Array, turn: Array, cut: float = math.inf) -> None:
        self.linear = linear
        self.origin = origin
        self.turn = turn
        """(2, 2): world x and y to the viewer's, in which the light is fixed."""
        self.cut = cut
        self.samples = 1
        """Screen units for a pixel of a line's width."""
        (a, b, c), (d, e, f) = linear.tolist()
        self.to_ground = np.array([[e, -b], [-d, a]]) / (a * e - b * d)
        toward = -self.to_ground @ (c, f)
        # A ray that runs along a face leans a little, so that no test divides by zero.
        self.direction = np.array([*(t if abs(t) > 1e-14 else 1e-14 for t in toward.tolist()), 1.0])
        self.scale = np.array([max(abs(a), abs(d)), max(abs(b), abs(e)), math.hypot(c, f)])
        """Pixels for a unit along each world axis."""
        self.tile_w = math.hypot(a, b) * math.sqrt(2)
        x_length, y_length = math.hypot(a, d), math.hypot(b, e)
        across = [[d / x_length, -a / x_length], [e / y_length, -b / y_length]]
        self._across = np.array([[1, 0], [0, 1], *across])
        self._support = support_matrix(self._across @ linear)
        self._sides = np.concatenate(
            [self._across[:2], -self._across[:2], self._across[2:], -self._across[2:]]
        ).T
        self._side_reach = np.abs(self._sides)
        self._to_extents = self._support[:, :4] * (1, 1, -1, -1)
        self._to_floor = np.vstack([self.to_ground, (0, 0)])
        self.spans = np.abs(linear.T)
        """(3, 2): the width and the height on the screen of a unit along each world axis."""
        self.cube_span = max(abs(a) + abs(b) + abs(c), abs(d) + abs(e) + abs(f))
        """The greater of a unit cube's width and height on the screen."""

    def moved(self, x: float, y: float) -> "View":
        """The view with its picture moved by that many pixels."""
        view = object.__new__(View)
        view.__dict__.update(self.__dict__)
        view.origin = self.origin + np.array([x, y])
        return view

    def scaled(self, factor: float) -> "View":
        """The view with its picture enlarged about the screen's top left corner."""
        return View(self.linear * factor, self.origin * factor, self.turn, self.cut)

    def supersampled(self, samples: int) -> "View":
        """The view with that many samples along each side of a pixel."""
        view = self.scaled(samples)
        view.samples = samples
        return view

    def project(self, points: Array) -> Array:
        """(..., 3) world points to (..., 2) screen points."""
        return points @ self.linear.T + self.origin

    def ground(self, screen: Array) -> Array:
        """(..., 2) screen points to the (..., 3) points at z = 0 that they show."""
        return dot((screen - self.origin)[..., None, :], self._to_floor)

    def extents(self, boxes: Array) -> Array:
        """(n, 6) boxes to (n, 4) left, top, right and bottom on the screen."""
        extents = times(boxes, self._to_extents)
        extents += self.origin.tolist() * 2
        return extents

    def beam(self, centres: Array, half_size: tuple[float, float]) -> Beam:
        """What rectangles around (m, 2) screen points can show."""
        limits = (centres - self.origin).dot(self._sides) + np.dot(half_size, self._side_reach)
        return Beam(self._support, limits)

    def beam_of(self, rect: Rect, margin: float = 0.0) -> Beam:
        """What a rectangle of pixels, grown by `margin`, can show."""
        left, top, right, bottom = rect
        centre = np.array([[(left + right) / 2, (top + bottom) / 2]])
        return self.beam(centre, ((right - left) / 2 + margin, (bottom - top) / 2 + margin))

    def volume(self, rect: Rect, low: float, high: float) -> Array:
        """The box that holds all that `rect` shows between two heights."""
        left, top, right, bottom = rect
        ground = self.ground(np.array([[left, top], [right, top], [left, bottom], [right, bottom]]))
        ends = low * self.direction, high * self.direction
        least, most = ground.min(0) + np.minimum(*ends), ground.max(0) + np.maximum(*ends)
        return np.concatenate([least, most])

    def matrix(self, screen: Rect, heights: tuple[float, float], anchor: Array) -> Array:
        """The orthographic matrix for row vectors that are relative to `anchor`."""
        to_screen = np.identity(4)
        to_screen[:3, :2] = self.linear.T
        shift = matrix44.create_from_translation([*self.project(anchor), anchor[2]], np.float64)
        left, top, right, bottom = map(float, screen)
        low, high = heights
        lens = matrix44.create_orthogonal_projection(left, right, bottom, top, -high, -low, float)
        return matrix44.multiply(matrix44.multiply(to_screen, shift), lens)
