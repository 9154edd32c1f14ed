"""Draw calls for sprites, tiles and labels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from isogl.geometry.billboards import LEVELS, Billboards
from isogl.geometry.cells import pack_colors
from isogl.geometry.collage import Cuts
from isogl.geometry.rectangles import clipped, have_area
from isogl.gl.atlas import Atlas
from isogl.gl.device import Batch, Layout
from isogl.gl.stage import Stage
from isogl.gl.vertices import per_corner
from isogl.space.arrays import Array, numbered
from isogl.space.boxes import Rect
from isogl.space.view import NUDGE

# See `biases` in board.vert. A sprite wins over a tile of the same cell, and any face over a floor.
SPRITE_BIASES, TILE_BIASES = (-2.0, 4.0, 3.0), (-4.0, 2.0, -3.0)
PAINTED, HARD, SOFT = (0.001, 1.0), (0.999, 1.0), (0.001, 0.999)
"""Ranges of alpha."""

_BOARDS = Layout(
    "4f 2f 4f 4f 3f 3f f u u", "extent corner to_texel slot low high ceiling color order"
)
_SHIFTS = Layout("2f", "shift")
_BOARDS_AT_ONCE = 16384


class _Quads(NamedTuple):
    """Billboards, and for each what it is drawn with."""

    boards: Billboards
    order: Array
    pixels: Array
    ceilings: Array
    levels: Array
    shifts: Array | None

    def take(self, some: slice) -> "_Quads":
        shifts = None if self.shifts is None else self.shifts[some]
        order, pixels, ceilings, levels = (column[some] for column in self[1:5])
        return _Quads(self.boards.take(some), order, pixels, ceilings, levels, shifts)


def board_batches(
    boards: Billboards, order: Array, atlas: Atlas, stage: Stage, rect: Rect
) -> Iterator[Batch]:
    """Billboards in their order. Each batch must be drawn before the next is asked for."""
    for first in range(0, len(boards), _BOARDS_AT_ONCE):
        some = slice(first, first + _BOARDS_AT_ONCE)
        extents = boards.take(some).extents()
        pixels = np.ceil(extents + np.array([-0.52, -0.52, -0.48, -0.48]))
        pixels = clipped(pixels, np.array(rect))
        shown = np.flatnonzero(have_area(pixels))
        kept = boards if len(shown) == len(boards) else boards.take(shown + first)
        ceilings, levels = kept.ceilings(extents[shown], stage.view), kept.filter_levels()
        quads = _Quads(kept, order[some][shown], pixels.take(shown, 0), ceilings, levels, None)
        yield from _batches(quads, atlas, stage)


def moved_batches(cuts: Cuts, atlas: Atlas, stage: Stage) -> Iterator[Batch]:
    """Parts of billboards, each at a place of its own on a sheet."""
    boards, pixels, shifts, levels = cuts
    ceilings = boards.ceilings(boards.extents(), stage.view)
    return _batches(_Quads(boards, 0 * levels, pixels, ceilings, levels, shifts), atlas, stage)


def _batches(quads: _Quads, atlas: Atlas, stage: Stage) -> Iterator[Batch]:
    boards, order, pixels, ceilings, levels, shifts = quads
    if not len(boards):
        return
    used, which = numbered(boards.picture.astype(int) * LEVELS + levels)
    pictures = [boards.pictures[number] for number in (used // LEVELS).tolist()]
    places = atlas.place(pictures, (used % LEVELS).tolist())
    if places is None:
        for half in (slice(len(boards) // 2), slice(len(boards) // 2, None)):
            yield from _batches(quads.take(half), atlas, stage)
        return
    to_texel = boards.inverse_axes().reshape(-1, 4)
    painted = np.array([picture.painted for picture in pictures])
    slots = np.concatenate([places, painted[:, 2:] - painted[:, :2]], axis=1)
    left, top = painted.take(which, 0)[:, :2].T[..., None]
    # A whole number of art units is taken off, so that whole corners stay whole in float32.
    near = np.round((pixels[0, :2] - boards.origin) / boards.zoom)
    rows = np.empty((len(boards), 23), np.float32)
    rows[:, :4] = pixels
    rows[:, 4:6] = boards.corner - near + left * boards.axes[..., 0] + top * boards.axes[..., 1]
    rows[:, 6:10], rows[:, 10:14] = to_texel, slots.take(which, 0)
    rows[:, 14:20], rows[:, 20] = stage.local(boards.box), ceilings - stage.anchor[2]
    rows.view(np.uint32)[:, 21], rows.view(np.uint32)[:, 22] = pack_colors(boards.tint), order
    origin = boards.origin + near * boards.zoom - NUDGE
    uniforms = {
        "atlas": atlas.texture,
        "to_art": (*origin.tolist(), *(1 / boards.zoom).tolist()),
        "alphas": PAINTED,
        "biases": SPRITE_BIASES,
    }
    vertices = [(_BOARDS, per_corner(rows))]
    if shifts is not None:
        vertices.append((_SHIFTS, per_corner(shifts.astype(np.float32))))
    yield Batch("board", len(rows), vertices, uniforms=uniforms)
