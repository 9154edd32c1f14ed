"""Rectangles on the screen, as (n, 4) left, top, right and bottom edges."""

import numpy as np

from isogl.space.arrays import Array, ramp

_MOST_PAIRS, _MOST_COMPARED = 12_000_000, 400_000


def have_area(rectangles: Array) -> Array:
    return (rectangles[:, 0] < rectangles[:, 2]) & (rectangles[:, 1] < rectangles[:, 3])


def clipped(rectangles: Array, bounds: Array) -> Array:
    """The parts inside one rectangle, or inside one each."""
    least, most = bounds[..., [0, 1, 0, 1]], bounds[..., [2, 3, 2, 3]]
    return np.minimum(np.maximum(rectangles, least), most)


def around(outer: Array, inner: Array) -> Array:
    """(n, 4, 4): what is above, below, left and right of each inner rectangle in its outer one."""
    sides = [[0, 1, 2, 5], [0, 7, 2, 3], [0, 5, 4, 7], [6, 5, 2, 7]]
    return np.concatenate([outer, inner], axis=1)[:, sides]


def shelved(sizes: Array, width: int) -> tuple[Array, int]:
    """(n, 2) corners that pack rectangles of (n, 2) sizes in a strip, and the strip's height."""
    order = np.argsort(-sizes[:, 1], kind="stable")
    widths, heights = sizes[order].T
    # A shelf ends early enough for the widest to fit, so no place depends on an earlier break.
    shelf, left = np.divmod(np.cumsum(widths) - widths, width - widths.max() + 1)
    is_first = np.diff(shelf, prepend=-1) > 0
    # Each is as low as the bottom of its shelf's first, which is the tallest.
    bottoms = np.cumsum(heights * is_first)
    corners = np.empty_like(sizes)
    corners[order, 0], corners[order, 1] = left, bottoms - heights
    return corners, int(bottoms[-1])


def meeting_pairs(many: Array, others: Array) -> tuple[Array, Array] | None:
    """Each of some like rectangles with each other one that it overlaps; or None if finding them
    would take longer than a frame can spare."""
    order = np.argsort(many[:, 0])
    left, top, right, bottom = many.take(order, 0).T.copy()
    first = left.searchsorted(others[:, 0] - (right - left).max(), "right")
    counts = (left.searchsorted(others[:, 2]) - first).clip(min=0)
    if counts.sum() > _MOST_COMPARED:
        return None
    one, other = np.repeat(first, counts) + ramp(counts), np.repeat(np.arange(len(others)), counts)
    its_left, its_top, _, its_bottom = np.repeat(others.T, counts, axis=1)
    meet = (top[one] < its_bottom) & (its_top < bottom[one]) & (its_left < right[one])
    return order[one[meet]], other[meet]


def overlapping_pairs(extents: Array) -> tuple[Array, Array] | None:
    """Each pair of (n, 4) rectangles that overlap, once; or None if they are too many."""
    left, top, right, bottom = np.ascontiguousarray(extents.T)
    # Rectangles are dealt into horizontal bands, and swept from left to right within each.
    band = max(float(np.mean(bottom - top)) * 2, float(bottom.max() - top.min()) / 1e6, 1e-9)
    first, last = (((edge - top.min()) / band).astype(np.int64) for edge in (top, bottom))
    item = np.repeat(np.arange(len(left)), last - first + 1)
    bands = first[item] + ramp(last - first + 1)
    shift = bands * (2 * float(right.max() - left.min()) + 1) - left.min()
    order = np.argsort(left[item] + shift)
    item, bands, shift = item[order], bands[order], shift[order]
    places = np.arange(len(item))
    counts = (np.searchsorted(left[item] + shift, right[item] + shift) - places - 1).clip(min=0)
    if counts.sum() > _MOST_PAIRS:
        return None
    here = np.repeat(places, counts)
    a, b = item[here], item[here + 1 + ramp(counts)]
    kept = (top[a] < bottom[b]) & (top[b] < bottom[a])
    kept &= np.maximum(first[a], first[b]) == bands[here]
    return a[kept], b[kept]
