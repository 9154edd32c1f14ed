"""Which parts of a canvas are out of date, in tiles of a few pixels."""

import numpy as np

from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect

TILE = 32
_DRAW_COST = 64
"""Drawing one more rectangle costs about as much as drawing this many more tiles."""
_FEW = 16


def tiles_over(rect: Rect) -> tuple[slice, slice]:
    """The rows and columns of the tiles that a rectangle touches."""
    left, top, right, bottom = (max(side, 0) for side in rect)
    return slice(top // TILE, -(-bottom // TILE)), slice(left // TILE, -(-right // TILE))


class StaleTiles:
    """A flag for each tile. All start stale."""

    def __init__(self, size: Size) -> None:
        self._bounds = Rect(0, 0, *size)
        self.flags = np.ones((-(-size[1] // TILE), -(-size[0] // TILE)), bool)

    def set(self, rect: Rect, stale: bool) -> None:
        self.flags[tiles_over(rect)] = stale

    def mark(self, extents: Array) -> None:
        """Make stale what (n, 4) left, top, right and bottom edges touch."""
        rows, columns = self.flags.shape
        edges = np.floor(extents / TILE + (0, 0, 1, 1))
        edges = np.minimum(np.maximum(edges, 0), (columns, rows) * 2).astype(int)
        if len(edges) <= _FEW:
            for left, top, right, bottom in edges.tolist():
                self.flags[top:bottom, left:right] = True
            return
        left, top, right, bottom = edges.T
        top, bottom, size = top * (columns + 1), bottom * (columns + 1), (rows + 1) * (columns + 1)
        counts = np.bincount(np.append(top + left, bottom + right), minlength=size)
        counts -= np.bincount(np.append(top + right, bottom + left), minlength=size)
        counts = counts.reshape(rows + 1, -1)
        self.flags |= counts.cumsum(0).cumsum(1)[:-1, :-1] > 0

    def adopt(self, other: "StaleTiles", rect: Rect, x: int, y: int) -> None:
        """Take over the flags of a rectangle of whole tiles that moves by whole tiles."""
        kept = other.flags[tiles_over(rect)].copy()
        self.flags[:] = True
        self.flags[tiles_over(rect.moved(x, y))] = kept

    def share(self, rect: Rect) -> float:
        flags = self.flags[tiles_over(rect)]
        return np.count_nonzero(flags) / flags.size

    def rects(self, within: Rect) -> list[Rect]:
        """Few rectangles that hold every stale tile that `within` touches, and not many more."""
        rows, columns = tiles_over(within)
        found = _cover(self.flags[rows, columns], columns.start, rows.start)
        return [Rect(*(side * TILE for side in tiles)).within(self._bounds) for tiles in found]


def _cover(flags: Array, x: int, y: int) -> list[Rect]:
    count = np.count_nonzero(flags)
    if count in (0, flags.size):
        return [Rect(x, y, x + flags.shape[1], y + flags.shape[0])] if count else []
    rows, columns = (np.flatnonzero(flags.any(axis)).tolist() for axis in (1, 0))
    whole = Rect(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)
    flags = flags[whole.top : whole.bottom, whole.left : whole.right]
    whole = whole.moved(x, y)
    if whole.area - count <= _DRAW_COST:
        return [whole]
    # Cut where the pattern changes most, which is along the edge of a pan's strip.
    across, down = (flags[:, 1:] != flags[:, :-1]).sum(0), (flags[1:] != flags[:-1]).sum(1)
    x, y = whole[:2]
    if across.max(initial=0) > down.max(initial=0):
        cut = _middle_peak(across)
        parts = _cover(flags[:, :cut], x, y) + _cover(flags[:, cut:], x + cut, y)
    else:
        cut = _middle_peak(down)
        parts = _cover(flags[:cut], x, y) + _cover(flags[cut:], x, y + cut)
    cost = sum(part.area for part in parts) + _DRAW_COST * (len(parts) - 1)
    return parts if cost < whole.area else [whole]


def _middle_peak(changes: Array) -> int:
    peaks = np.flatnonzero(changes == changes.max())
    return int(peaks[len(peaks) // 2]) + 1
