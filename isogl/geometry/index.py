"""A spatial index over boxes that change."""

from functools import cache

import numpy as np

from isogl.space.arrays import Array, distinct, joined
from isogl.space.beam import Beam
from isogl.space.boxes import enclose

_FANOUT = 32
_MORTON_BITS = 20
_BLOCK = 65536
_MOST_LOOSE = 4096
"""So many boxes are as quick to test one by one as through a tree."""


@cache
def _spread_bits() -> Array:
    """Each 10-bit number with two zeros put after every bit."""
    numbers = np.arange(1024)
    return np.sum([(numbers >> bit & 1) << 3 * bit for bit in range(10)], axis=0)


def _locality_keys(boxes: Array, rows: Array) -> Array:
    """Keys that sort boxes by size class, so that a huge one bloats no node, then by place."""
    blocks = [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]
    hull = enclose(np.array([enclose(boxes.take(block, 0)) for block in blocks]))
    scale = (2**_MORTON_BITS - 1) / max(float((hull[3:] - hull[:3]).max()), 1e-30)
    sample = boxes[rows[:: len(rows) // 256 + 1]]
    usual = max(float(np.median((sample[:, 3:] - sample[:, :3]).max(1))), 1 / scale)
    spread, keys = _spread_bits(), []
    for block in blocks:
        columns = np.ascontiguousarray(boxes.take(block, 0).T)
        _, exponent = np.frexp((columns[3:] - columns[:3]).max(0) / usual)
        key = np.clip((exponent.astype(np.int64) - 1) // 3, 0, 7) << 3 * _MORTON_BITS
        for axis in range(3):
            place = ((columns[axis] - hull[axis]) * scale).astype(np.int64)
            key |= (spread[place & 1023] | spread[place >> 10] << 30) << axis
        keys.append(key)
    return np.concatenate(keys)


def _in_groups(items: Array) -> Array:
    """Items in groups of `_FANOUT`, the last group filled up with its last item."""
    filler = np.repeat(items[-1:], -len(items) % _FANOUT, axis=0)
    return np.concatenate([items, filler]).reshape(-1, _FANOUT, *items.shape[1:])


def _enclose_groups(groups: Array) -> Array:
    columns = np.ascontiguousarray(groups.transpose(1, 2, 0))
    return np.concatenate([columns[:, :3].min(0), columns[:, 3:].max(0)]).T


class _Tree:
    """A packed hierarchy of bounds over some rows, as they were when it was built."""

    def __init__(self, boxes: Array, rows: Array) -> None:
        self.rows = rows[np.argsort(_locality_keys(boxes, rows))].astype(np.int32)
        self._leaves = _in_groups(self.rows)
        parts = np.array_split(self._leaves, self._leaves.size // _BLOCK + 1)
        bounds = np.concatenate([_enclose_groups(boxes.take(part, 0)) for part in parts])
        self._levels: list[Array] = []
        while (count := len(bounds)) > 1:
            self._levels.insert(0, _in_groups(bounds))
            bounds = _enclose_groups(self._levels[0])
            self._levels[0].reshape(-1, 6)[count:] = np.nan  # which nothing meets

    def search(self, boxes: Array, beam: Beam) -> tuple[Array, Array]:
        prisms = np.arange(len(beam.limits))
        nodes = 0 * prisms
        for groups in self._levels:
            pair, child = beam.meets(groups.take(nodes, 0), prisms).nonzero()
            prisms, nodes = prisms[pair], nodes[pair] * _FANOUT + child
        rows = self._leaves.take(nodes, 0)
        pair, child = beam.meets(boxes.take(rows, 0), prisms).nonzero()
        return prisms[pair], rows[pair, child]

    def share_met(self, beam: Beam) -> float:
        """Roughly the share of the rows that the first prism meets."""
        nodes = self._levels[:2][-1].reshape(-1, 6)
        return float(beam.meets(nodes).sum() / np.isfinite(nodes[:, 0]).sum())


class BoxIndex:
    """Finds the rows of a growing array of boxes that a beam meets.

    New and moved rows are loose until there are enough for a tree, and trees of like size merge.
    A moved row stays in its old tree too, which is harmless: the last test is on today's box.
    """

    def __init__(self) -> None:
        self._trees: list[_Tree] = []
        self._seen = 0
        self._loose = np.empty(0, np.int64)
        self._moved: list[Array] = []
        self.expects_more = False
        """Whether a tree is worth building. One scan is several times quicker, and may be all."""

    def move(self, rows: Array) -> None:
        """Note that the boxes of these rows have changed."""
        if self._trees:
            self._moved.append(rows)
            if len(self._moved) > _MOST_LOOSE or len(rows) > _MOST_LOOSE:
                self._moved = [distinct(np.concatenate(self._moved))]

    def build(self, boxes: Array, most_loose: int = _MOST_LOOSE) -> None:
        """Catch up with `boxes`, which a search otherwise does."""
        if self._seen < len(boxes):
            self._loose = np.concatenate([self._loose, np.arange(self._seen, len(boxes))])
            self._seen = len(boxes)
        if self._moved:
            self._loose = distinct(np.concatenate([self._loose, *self._moved]))
            self._moved.clear()
        if len(self._loose) > most_loose:
            rows, self._loose = self._loose, np.empty(0, np.int64)
            while self._trees and len(self._trees[-1].rows) <= 2 * len(rows):
                rows = distinct(np.concatenate([rows, self._trees.pop().rows]))
            self._trees.append(_Tree(boxes, rows))

    def rows_in(self, boxes: Array, beam: Beam) -> Array:
        """The rows, ascending, that one prism meets; or all rows, if it meets most."""
        if self._prefers_scan(boxes):
            self.expects_more = len(boxes) > _MOST_LOOSE
            return beam.meets(boxes).nonzero()[0]
        # Rows that move in every frame would have their tree built for one search.
        self.build(boxes, 4 * _MOST_LOOSE if self._moved else _MOST_LOOSE)
        if len(boxes) > _BLOCK and self._trees[0].share_met(beam) > 0.7:
            return np.arange(len(boxes))
        return distinct(self._search(boxes, beam)[1])

    def pairs_in(self, boxes: Array, beam: Beam) -> tuple[Array, Array]:
        """Every (prism, row) that meet. A pair may come twice."""
        if len(beam.limits) == 1 and self._prefers_scan(boxes):
            rows = self.rows_in(boxes, beam)
            return 0 * rows, rows
        self.build(boxes, _MOST_LOOSE if len(beam.limits) == 1 else _FANOUT)
        return self._search(boxes, beam)

    def _prefers_scan(self, boxes: Array) -> bool:
        return len(boxes) <= _MOST_LOOSE or not self.expects_more

    def _search(self, boxes: Array, beam: Beam) -> tuple[Array, Array]:
        found = [tree.search(boxes, beam) for tree in self._trees]
        if len(self._loose) or not found:
            every = np.arange(len(beam.limits))
            loose = boxes.take(self._loose, 0)[None].repeat(len(every), 0)
            prisms, places = beam.meets(loose, every).nonzero()
            found.append((prisms, self._loose[places]))
        return joined([pair[0] for pair in found]), joined([pair[1] for pair in found])
