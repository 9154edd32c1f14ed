"""A crowd of pictures as rectangles that are copied from a sheet.

The sheet holds each look once. Where something may hide a picture, that part of it is a patch with
a place of its own, and the rest is still copied from its look.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from isogl.geometry.billboards import Billboards
from isogl.geometry.cells import pack_colors
from isogl.geometry.rectangles import around, clipped, have_area, meeting_pairs, shelved
from isogl.space.arrays import Array, numbered
from isogl.space.boxes import Rect
from isogl.space.view import NUDGE, SAME_PLANE, View

SHEET = 2048, 2048
_LARGEST_SCALE = 127
_CORNER_SIDES = [0, 2, 0, 2], [1, 1, 3, 3]


class Cuts(NamedTuple):
    """Parts of pictures on their way to the sheet."""

    boards: Billboards
    pixels: Array
    """(n, 4) on the screen"""
    shifts: Array
    """(n, 2) from there to the sheet"""


class Collage(NamedTuple):
    """What goes on a sheet, and from there to the screen."""

    looks: Cuts
    patches: Cuts
    overlaps: tuple[Array, Array, Array]
    """The number of each hider that is before a patch, its pixels there, and the patch's shift"""
    pieces: Array
    """(n, 4) pixels on the screen, from far to near"""
    shifts: Array
    """(n, 2) from there to the sheet"""


def plan(
    boards: Billboards, hiders: Array, hider_extents: Array, view: View, rect: Rect
) -> Collage | None:
    """A collage of unturned pictures, or None if they are unevenly scaled or would not fit.

    hiders: (n, 6) boxes of the solids and the pictures that may be before them.
    """
    scales = boards.axes[:, [0, 1], [0, 1]] * boards.zoom
    whole = scales.round().astype(np.int64)
    if np.abs(scales - whole).max() > 1e-9 or np.abs(whole).max() > _LARGEST_SCALE:
        return None
    extents = boards.extents()
    full = np.ceil(extents - (0.5 + np.tile(NUDGE, 2)))
    # At a whole scale this changes no pixel, and keeps every texel's edge off the pixels' centres.
    boards = replace(boards, corner=boards.corner + (full - extents)[:, :2] / boards.zoom)
    full[:, 2:] = full[:, :2] + (extents[:, 2:] - extents[:, :2]).round()
    full = full.astype(np.int64)
    pixels = clipped(full, np.array(rect))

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

    key = boards.picture.astype(np.int64) << 16 | (whole[:, 0] & 255) << 8 | whole[:, 1] & 255
    looks, look_of = numbered(numbered(key)[1] << 32 | pack_colors(boards.tint))
    models = np.empty(len(looks), np.int64)
    models[look_of] = np.arange(len(boards))

    wanted = np.concatenate([full[models], patches])
    sizes = wanted[:, 2:] - wanted[:, :2]
    if sizes[:, 0].max() > SHEET[0] // 2:
        return None
    corners, height = shelved(sizes, SHEET[0])
    if height > SHEET[1]:
        return None
    look_shifts, patch_shifts = np.split(corners - wanted[:, :2], [len(models)])

    owner = np.concatenate([np.arange(len(boards)), np.repeat(patched, 4)])
    pieces = np.concatenate([pixels, around(pixels[patched], patches).reshape(-1, 4)])
    shifts = (corners.take(look_of, 0) - full[:, :2]).take(owner, 0)
    pieces[patched], shifts[patched] = patches, patch_shifts
    order = np.argsort(owner, kind="stable")
    order = order[have_area(pieces)[order]]
    return Collage(
        Cuts(boards.take(models), full[models], look_shifts),
        Cuts(boards.take(patched), patches, patch_shifts),
        (hider, overlaps, patch_shifts[patch_of]),
        pieces.take(order, 0),
        shifts.take(order, 0),
    )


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
    low, high = boxes.T.copy().reshape(2, 3, -1) / view.direction[:, None]
    front, back, flat = np.maximum(low, high), np.minimum(low, high), low[2] == high[2]
    front[:2, flat], back[:2, flat] = np.inf, -np.inf
    return front, back


def _enclose_each(rectangles: Array, group: Array, groups: int) -> Array:
    """The rectangle that holds those of each group."""
    edges = np.empty((4, groups), np.int64)
    edges[:, group] = rectangles.T
    for side, extreme in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        extreme.at(edges[side], group, rectangles[:, side])
    return edges.T
