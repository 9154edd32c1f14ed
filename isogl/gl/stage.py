"""How a part of the world is fitted into float32 positions and a 24-bit depth buffer."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect
from isogl.space.view import NUDGE, View

OVERSCAN = 64
"""The viewport is this much larger all round: some drivers drop a point whose centre is outside."""
DEEPEST_SLAB = 32768
"""Pixels of height for which the depth buffer still tells apart 1/256 px."""

Heights = tuple[float, float]

_DEPTH_UNITS = 2**23
_FLOAT32_STEPS = 2**24
_FINEST_STEP = 1 / 2048  # pixels
_GROWTH = 1 / 160  # pixels; more than vertices are snapped by, and less than anyone can see
_HEADROOM = 256  # pixels above and below a scene, for lifted lines and for movers


class Lattice(NamedTuple):
    """Positions are drawn relative to `anchor`, as multiples of `step`.

    Float32 holds those exactly, so positions that are equal stay equal by whichever way they
    reach the GPU, and ones that differ by a rounding error become equal.
    """

    anchor: tuple[float, float, float]
    step: float

    @classmethod
    def around(cls, box: Array, scale: float, last: "Lattice | None") -> "Lattice":
        """A lattice that spans `box`: `last` if it will do, since cached buffers are in it."""
        reach = float((box[3:] - box[:3]).max()) / 2
        step = max(
            2.0 ** math.floor(math.log2(_FINEST_STEP / scale)),
            2.0 ** math.ceil(math.log2(max(reach * 1.25, 1e-300) / _FLOAT32_STEPS)),
        )
        if last and last.step <= step:
            farthest = np.abs(box - last.anchor * 2).max()
            if farthest * 1.1 < last.step * _FLOAT32_STEPS:
                return last
        x, y, z = (np.round((box[:3] + box[3:]) / 2 / step) * step).tolist()
        return cls((x, y, z), step)

    @property
    def reach(self) -> float:
        return self.step * _FLOAT32_STEPS

    def holds(self, lengths: Array) -> bool:
        """Whether a few lengths are all whole steps."""
        return not any(length % self.step for length in lengths.tolist())

    def snap(self, offsets: Array) -> Array:
        """Round offsets from the anchor to the lattice, in place."""
        offsets *= 1 / self.step
        np.rint(offsets, out=offsets)
        offsets *= self.step
        return offsets


class Stage:
    """A view of the heights in one slab, for a target of some size: what `stage.glsl` is given."""

    BYTES = 224
    is_slab = False
    """Whether the scene reaches above its heights."""

    def __init__(self, view: View, size: Size, heights: Heights, lattice: Lattice, floor: float):
        """floor: the height from which surfaces' heights are counted."""
        self.view, self.heights, self.lattice = view, heights, lattice
        self.anchor = np.array(lattice.anchor)
        self.box_anchor = np.array(lattice.anchor * 2)
        self.cut = float(lattice.snap(np.array([min(view.cut - self.anchor[2], 1e20)]))[0])
        """The cutaway's height on the lattice."""
        self.sampled = view = view.moved(*-NUDGE)
        """The view that puts each pixel's centre on its nudged ray."""
        low, high = heights
        screen = Rect(0, 0, *size).grown(OVERSCAN)
        # Upside down, so that the top row is stored first.
        to_clip = view.matrix(screen, heights, self.anchor) * (1, -1, 1, 1)
        depth_scale = _DEPTH_UNITS / (high - low)
        axis_scale = (depth_scale / view.direction).astype(np.float32)
        slopes = -view.to_ground.astype(np.float32) * axis_scale[:2, None]
        pixel_slack = 2 * max(lattice.step * float(view.scale.max()), _FINEST_STEP)
        steepness = np.append(np.abs(slopes).sum(1), 0) + depth_scale / view.scale[2]
        # Float32 holds this exactly wherever a pan takes it, so that a pan changes no depth.
        anchor_pixel = np.round(view.project(self.anchor) / _FINEST_STEP) * _FINEST_STEP
        self.uniforms = np.concatenate(
            [
                to_clip.ravel(),
                view.linear[:, :2].T.ravel(),
                view.to_ground.T.ravel(),
                pixel_to_clip(size),
                slopes.T.ravel(),
                view.turn.ravel(),
                (*view.direction, depth_scale),
                (*axis_scale, round((high - self.anchor[2]) * depth_scale) / _DEPTH_UNITS),
                (*np.ceil(steepness * pixel_slack + 1), pixel_slack),
                (*(max(_GROWTH, 2 * pixel_slack) / view.scale), self.cut),
                (*anchor_pixel, self.anchor[2] - floor, lattice.step),
            ],
            dtype=np.float32,
            casting="same_kind",
        )

    def local(self, box: Array) -> Array:
        """(n, 6) world boxes on the lattice, as new float64."""
        return self.lattice.snap(box - self.box_anchor)


def pixel_to_clip(size: Size) -> tuple[float, float, float, float]:
    """The scale and the offset from a target's pixels to clip space."""
    width, height = (side + 2 * OVERSCAN for side in size)
    return 2 / width, 2 / height, -size[0] / width, -size[1] / height


def depth_range(hull: Array, view: View, last: Heights | None) -> Heights | None:
    """Heights that hold a scene with room to spare, or None if one slab cannot.

    It is `last` if that will do, since cached depths are in it.
    """
    pixel = 1 / float(view.scale[2])
    low, high = float(hull[2]), max(min(float(hull[5]), view.cut), float(hull[2]))
    room = (high - low) / 8 + _HEADROOM * pixel
    widest = min(4 * (high - low + 2 * room), DEEPEST_SLAB * pixel)
    if last and last[0] <= low - room / 2 and high + room / 2 <= last[1] <= last[0] + widest:
        return last
    return (low - room, high + room) if high - low + 2 * room <= DEEPEST_SLAB * pixel else None


def slabs(spans: Array, view: View, most: int = 48) -> list[Heights]:
    """Slabs, from the lowest up, that cover (n, 2) spans of height and skip the gaps between."""
    room = _HEADROOM / view.scale[2]
    spans = spans[np.argsort(spans[:, 0])] + (-room, room)
    tops = np.maximum.accumulate(spans[:, 1])
    gaps = spans[1:, 0] - tops[:-1]
    widest = np.sort(np.argsort(gaps)[-most:])
    breaks = widest[gaps[widest] > 0]
    lows, highs = spans[np.append(0, breaks + 1), 0], tops[np.append(breaks, -1)]
    depth = max(DEEPEST_SLAB / view.scale[2], float((highs - lows).sum()) / most)
    found: list[Heights] = []
    for low, high in zip(lows.tolist(), highs.tolist(), strict=True):
        # An uneven offset keeps tidy scenes' level faces off the cuts.
        cuts = [low, *np.arange(low + depth * 0.9371, high, depth).tolist(), high]
        found += pairwise(cuts)
    return found
