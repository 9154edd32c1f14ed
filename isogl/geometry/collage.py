"""A crowd of pictures as rectangles that are copied from a sheet.

The sheet holds each look once, at its own size. Where something may hide a picture, that part of it
is a patch with a place of its own, and the rest is still copied from its look.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from isogl.geometry.billboards import LEVELS, Billboards
from isogl.geometry.cells import pack_colors
from isogl.geometry.rectangles import around, clipped, have_area, meeting_pairs, shelved
from isogl.geometry.solids import box_crossings
from isogl.space.arrays import Array, numbered
from isogl.space.boxes import Rect
from isogl.space.view import NUDGE, SAME_PLANE, View

SHEET = 2048, 2048
_CORNER_SIDES = [0, 2, 0, 2], [1, 1, 3, 3]


class Cuts(NamedTuple):
    """Parts of pictures on their way to the sheet."""

    boards: Billboards
    pixels: Array
    """(n, 4) on the screen"""
    shifts: Array
    """(n, 2) from there to the sheet"""
    levels: Array
    """See `Billboards.filter_levels`"""


class Collage(NamedTuple):
    """What goes on a sheet, and from there to the screen."""

    looks: Cuts
    patches: Cuts
    overlaps: tuple[Array, Array, Array]
    """The number of each hider that is before a patch, its pixels there, and the patch's shift"""
    pieces: Array
    """(n, 8) from far to near: pixels on the screen, then where their edges are on the sheet"""


def plan(
    boards: Billboards, hiders: Array, hider_extents: Array, view: View, rect: Rect
) -> Collage | None:
    """A collage of unturned pictures, or None if they would not fit.

    hiders: (n, 6) boxes of the solids and the pictures that may be before them.
    """
    scale = np.abs(boards.axes[:, 0, :1]) * boards.zoom[0]
    extents = boards.extents() - np.tile(NUDGE, 2)
    full = np.ceil(extents - 0.5)
    if np.abs(scale - scale.round()).max() < 1e-9:
        # This changes no pixel, and keeps every texel's edge well off the pixels' centres.
        boards = replace(boards, corner=boards.corner + (full - extents)[:, :2] / boards.zoom)
        extents = full
    pixels, levels = clipped(full, np.array(rect)).astype(np.int64), boards.filter_levels()

    reach = np.floor(hider_extents).clip(-1e9, 1e9).astype(np.int64) + (0, 0, 1, 1)
    if (pairs := meeting_pairs(pixels, reach)) is None:
        return None
    sprite, hider = pairs
    overlaps = clipped(reach.take(hider, 0), pixels.take(sprite, 0))
    ceilings = boards.ceilings(extents, view).take(sprite)
    real = have_area(overlaps) & _may_hide(
        hiders.take(hider, 0), boards.box.take(sprite, 0), ceilings, overlaps, view
    )
    sprite, hider, overlaps = sprite[real], hider[real], overlaps.compress(real, 0)
    patched, patch_of = numbered(sprite)
    patches = _enclose_each(overlaps, patch_of, len(patched))

    looks, look_levels, look_of = _looks(boards, levels)
    # A clear rim keeps a rounding error from reaching a neighbour on the sheet.
    rimmed = looks.extents().astype(np.int64) + (-1, -1, 1, 1)
    wanted = np.concatenate([rimmed, patches])
    sizes = wanted[:, 2:] - wanted[:, :2]
    if sizes[:, 0].max() > SHEET[0] // 2:
        return None
    corners, height = shelved(sizes, SHEET[0])
    if height > SHEET[1]:
        return None
    look_shifts, patch_shifts = np.split(corners - wanted[:, :2], [len(looks)])

    owner = np.concatenate([np.arange(len(boards)), np.repeat(patched, 4)])
    pieces = np.concatenate([pixels, around(pixels[patched], patches).reshape(-1, 4)])
    starts = (corners.take(look_of, 0) + 1 - extents[:, :2] / scale).take(owner, 0)
    texels = pieces / scale.take(owner, 0) + np.tile(starts, 2)
    pieces[patched], texels[patched] = patches, patches + np.tile(patch_shifts, 2)
    order = np.argsort(owner, kind="stable")
    return Collage(
        Cuts(looks, rimmed, look_shifts, look_levels),
        Cuts(boards.take(patched), patches, patch_shifts, levels[patched]),
        (hider, overlaps, patch_shifts[patch_of]),
        np.hstack([pieces, texels], dtype=np.float32).take(order[have_area(pieces)[order]], 0),
    )


def _looks(boards: Billboards, levels: Array) -> tuple[Billboards, Array, Array]:
    """Each picture in each of its flips, tints and levels once, a pixel to a texel.

    Also returns the looks' levels, and which look each billboard has.
    """
    flips = boards.axes[:, [0, 1], [0, 1]] < 0
    key = (boards.picture.astype(np.int64) * LEVELS + levels) * 4 + flips[:, 0] * 2 + flips[:, 1]
    used, look_of = numbered(numbered(key)[1] << 32 | pack_colors(boards.tint))
    models = np.empty(len(used), np.int64)
    models[look_of] = np.arange(len(boards))
    looks = boards.take(models)
    looks = replace(looks, corner=0 * looks.corner, axes=np.sign(looks.axes))
    return replace(looks, origin=np.zeros(2), zoom=np.ones(2)), levels[models], look_of


def _may_hide(hiders: Array, boxes: Array, ceilings: Array, pixels: Array, view: View) -> Array:
    """Whether what stands in each hider's box may be before a picture in (n, 4) pixels.

    `Billboards.heights` keeps a picture before its box's back planes, and lets it come no nearer
    than those or the front ones. One plane is behind another if it is so at the four corners.
    """
    x, y = (pixels.T[sides] - at for sides, at in zip(_CORNER_SIDES, view.origin, strict=True))
    x, y = x + [[0.5], [-0.5]] * 2, y + [[0.5], [0.5], [-0.5], [-0.5]]
    slopes = np.vstack([view.to_ground, (0, 0)]) / -view.direction[:, None]
    steps = slopes[:, :1, None] * x + slopes[:, 1:, None] * y
    front, back = (plane[:, None] + steps for plane in _planes(hiders, view))
    least = np.minimum(_planes(boxes, view)[1][:, None] + steps, ceilings)
    least += SAME_PLANE / view.scale[2]
    return ~((front <= least).all(1).any(0) & (back[:, None] <= least).all(2).any(1).all(0))


def _planes(boxes: Array, view: View) -> tuple[Array, Array]:
    """The (3, n) heights at which the ray through the origin meets boxes' front and back planes.

    A flat box has only its level.
    """
    front, back = (t.T.copy() for t in box_crossings(boxes, np.zeros(3), view.direction))
    flat = front[2] == back[2]
    front[:2, flat], back[:2, flat] = np.inf, -np.inf
    return front, back


def _enclose_each(rectangles: Array, group: Array, groups: int) -> Array:
    """The rectangle that holds those of each group."""
    edges = np.empty((4, groups), np.int64)
    edges[:, group] = rectangles.T
    for side, extreme in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        extreme.at(edges[side], group, rectangles[:, side])
    return edges.T
