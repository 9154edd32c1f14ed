"""Every element of a scene as one row of a few arrays.

Rows are in the order of insertion, so a row's number settles which of two faces in one plane shows.
"""

from itertools import count
from typing import Any

import numpy as np

from isogl import limits
from isogl.geometry import solids
from isogl.geometry.cells import CLEAR, OPAQUE
from isogl.geometry.index import BoxIndex
from isogl.scene.journal import Change, Journal
from isogl.shapes.base import Kind, Rows, Shape
from isogl.shapes.sprite import sprite_reach
from isogl.space.arrays import Array, all_within, as_slice, distinct, numbered
from isogl.space.beam import Beam
from isogl.space.boxes import enclose
from isogl.space.view import View

PAGE = 65536
"""Rows are converted, and cached by renderers, this many at a time."""
_DETAIL = 12
_stamps = count()


class Table:
    """The rows of a scene. The columns have spare room beyond `len(table)`."""

    def __init__(self) -> None:
        self._count = 0
        self.box = np.empty((0, 6))
        self.kind = np.empty(0, np.uint8)
        self.color = np.empty(0, np.uint32)
        self.asset = np.empty(0, np.int32)
        self.owner = np.empty(0, np.int64)
        self.detail = np.empty((0, _DETAIL))
        self.assets: list[Any] = []
        self._slots: dict[Any, int] = {}
        self._assets_in_use = 0
        self.erased = 0
        self.journal = Journal()
        self.index = BoxIndex()
        self.stamps: dict[int, int] = {}
        """For each page, a number that no other state of any page has had."""
        self._hull: Array | None = None
        self._unenclosed: list[Array] = []
        self._pixel_reach = self._tile_reach = 0.0
        self.is_plain = True
        """Whether every row so far has been an opaque solid, grid or model."""
        self.has_only_solids = True
        """Whether they have all been opaque solids."""

    def __len__(self) -> int:
        return self._count

    @property
    def hull(self) -> Array | None:
        """A box that holds every row that there is or has been."""
        if self._unenclosed:
            known = [] if self._hull is None else [self._hull[None]]
            self._hull = enclose(np.concatenate(known + self._unenclosed))
            self._unenclosed = []
        return self._hull

    def reach(self, view: View) -> float:
        """A bound on how many pixels from its box any row paints."""
        return max(self._pixel_reach * view.samples, self._tile_reach * view.tile_w)

    def append(self, owner: int, shape: Shape) -> int:
        """Add a shape's rows, and return the first one's number."""
        first, each = self._count, shape.rows_each
        stop = first + len(shape) * each
        limits.check_limit("elements in a scene", stop - self.erased, limits.ELEMENTS)
        if stop > len(self.box):
            self._reserve(stop + max(first // 2, 64))
        step = max(PAGE // max(each, 1), 1)
        for start in range(0, len(shape) if each else 0, step):
            rows = shape.rows(slice(start, start + step))
            self._write(slice(first + start * each, first + start * each + len(rows.box)), rows)
            self.journal.record(Change(rows.box))
        self.owner[first:stop] = owner
        self._count = stop
        self._stamp(range(first // PAGE, stop // PAGE + 1))
        return first

    def rewrite(self, where: Array, rows: Rows) -> None:
        """Replace the rows with these ascending numbers."""
        places = as_slice(where)
        self.journal.record(Change(np.concatenate([self.box[places], rows.box]), where))
        self._write(places, rows)
        self.index.move(where)
        self._stamp(range(where.item(0) // PAGE, where.item(-1) // PAGE + 1))
        if len(self.assets) > 2 * self._assets_in_use + 256:
            self._collect_assets()

    def erase(self, first: int, stop: int) -> None:
        self.journal.record(Change(self.box[first:stop].copy()))
        self.kind[first:stop] = Kind.NOTHING
        self.erased += stop - first
        self._stamp(range(first // PAGE, stop // PAGE + 1))
        if len(self.assets) > 2 * self._assets_in_use + 256:
            self._collect_assets()

    def take(self, where: Array) -> Rows:
        """Some rows, with only their own assets."""
        used, asset = numbered(self.asset[where])
        box, detail = (
            self.box.take(where, 0),
            self.detail.take(where, 0) if len(self.detail) else None,
        )
        assets = [self.assets[slot] for slot in used]
        return Rows(self.kind[where], box, self.color[where], assets, asset, detail)

    def shadings(self, where: Array) -> Array:
        """The (n, 3) shading factors of solids, or (1, 3) if all have the same."""
        slots = self.asset[where] if len(self.assets) > 1 else self.asset[where[:1]]
        if len(slots) == 1 or slots.min() == slots.max():
            return self.assets[slots[0]].factors[None]
        used, places = numbered(slots)
        return np.array([self.assets[slot].factors for slot in used])[places]

    def select(self, beam: Beam, cut: float) -> Array:
        """The visible rows, ascending, among which are all that one prism meets."""
        if self._count > 256 and self.hull is not None and beam.holds(self.hull[None])[0]:
            rows = np.arange(self._count)
        else:
            rows = self.index.rows_in(self.box[: self._count], beam)
        return rows if self.shows_all(cut) else rows[self.visible(rows, cut)]

    def shows_all(self, cut: float) -> bool:
        """Whether every row is known to be `visible`."""
        return self.is_plain and not self.erased and cut == np.inf

    def visible(self, rows: Array, cut: float) -> Array:
        """Which rows paint anything below `cut`. Maps are drawn apart, and left out."""
        shown = (self.kind.take(rows) < Kind.MAP) & (self.color.take(rows) > CLEAR)
        return shown if cut == np.inf else shown & solids.below(self.box.take(rows, 0), cut)

    def are_cutouts(self, rows: Array) -> bool:
        """Whether rows are all sprites whose every pixel is opaque or clear."""
        if not len(rows):
            return True
        are_sprites = ((self.kind[rows] == Kind.SPRITE) & (self.color[rows] >= OPAQUE)).all()
        return are_sprites and not any(self.assets[s].is_soft for s in distinct(self.asset[rows]))

    def _write(self, where: slice | Array, rows: Rows) -> None:
        self.box[where], self.kind[where], self.color[where] = rows.box, rows.kind, rows.color
        slots = [self._slot(asset) for asset in rows.assets]
        self.asset[where] = slots[0] if len(slots) == 1 else np.take(slots, rows.asset)
        self.is_plain = self.is_plain and _are_plain(rows)
        last_kind = rows.kind if isinstance(rows.kind, int) else rows.kind.max(initial=0)
        self.has_only_solids &= self.is_plain and bool(last_kind < Kind.LINE)
        if not self._is_in_hull(rows.box):
            self._unenclosed.append(rows.box if len(rows.box) < 64 else enclose(rows.box)[None])
        if len(self._unenclosed) > 4096:
            self._hull = self.hull
        if rows.detail is not None:
            if not len(self.detail):
                self.detail = np.zeros((len(self.box), _DETAIL))
            self.detail[where, : rows.detail.shape[1]] = rows.detail
            self._extend_reach(rows, rows.detail)

    def _is_in_hull(self, boxes: Array) -> bool:
        """Whether a few boxes are known to be. Python tells that sooner than numpy could."""
        if self._hull is None or self._unenclosed or len(boxes) > 8:
            return False
        x0, y0, z0, x1, y1, z1 = self._hull.tolist()
        return all(
            x0 <= a and y0 <= b and z0 <= c and d <= x1 and e <= y1 and f <= z1
            for a, b, c, d, e, f in boxes.tolist()
        )

    def _extend_reach(self, rows: Rows, detail: Array) -> None:
        for kind in np.unique(rows.kind).tolist() if np.ndim(rows.kind) else [rows.kind]:
            own = detail[rows.kind == kind] if np.ndim(rows.kind) else detail
            if kind == Kind.LINE:
                self._pixel_reach = max(self._pixel_reach, own[:, 6].max() / 2 + 1)
            elif kind == Kind.SPRITE:
                self._tile_reach = max(self._tile_reach, sprite_reach(rows.assets, own))
            elif kind == Kind.LABEL:
                self._pixel_reach = max(self._pixel_reach, own[:, 2].max() + 1)

    def _slot(self, asset: object) -> int:
        slot = self._slots.setdefault(asset, len(self.assets))
        if slot == len(self.assets):
            self.assets.append(asset)
        return slot

    def _collect_assets(self) -> None:
        live = np.flatnonzero(self.kind[: self._count] != Kind.NOTHING)
        used, self.asset[live] = numbered(self.asset[live])
        self.assets = [self.assets[slot] for slot in used]
        self._slots = {asset: slot for slot, asset in enumerate(self.assets)}
        self._assets_in_use = len(used)

    def _stamp(self, pages: range) -> None:
        for page in pages:
            self.stamps[page] = next(_stamps)

    def _reserve(self, capacity: int) -> None:
        for name in ("box", "kind", "color", "asset", "owner"):
            old = getattr(self, name)
            new = np.empty((capacity, *old.shape[1:]), old.dtype)
            new[: self._count] = old[: self._count]
            setattr(self, name, new)
        if len(self.detail):
            # Pages of zeros that solids never touch take no memory.
            detailed = np.flatnonzero(self.kind[: self._count] >= Kind.LINE)
            old, self.detail = self.detail, np.zeros((capacity, _DETAIL))
            self.detail[detailed] = old[detailed]


def _are_plain(rows: Rows) -> bool:
    if isinstance(rows.kind, int):
        kinds_are = rows.kind < Kind.LINE or rows.kind in (Kind.GRID, Kind.PLACED)
    else:
        kinds_are = bool(((rows.kind < Kind.LINE) | (rows.kind == Kind.PLACED)).all())
    return kinds_are and all_within(np.asarray(rows.color), OPAQUE, np.inf)
