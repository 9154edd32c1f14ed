"""A grid's surface, found block by block when first seen, and cached."""

from collections.abc import Iterator
from itertools import count, product
from typing import NamedTuple

import numpy as np

from isogl.geometry import lattice, solids
from isogl.geometry.cache import BoundedCache
from isogl.geometry.cells import NO_CELLS, OPAQUE, Cells
from isogl.shapes.grid import Grid
from isogl.space.arrays import Array, runs
from isogl.space.beam import Beam

CACHE_BYTES = 256 << 20
"""For the surfaces of all the grids in one scene."""
_ENTRY_BYTES = 600
_DISTRICT = (4, 4, 2)
"""Blocks along each side of a district."""
_GOOD_PART = 0.4
_serial = count()

PatchKey = tuple[int, int, int, float, bool]


class Patch(NamedTuple):
    """The exposed cells of one block."""

    opaque: Cells
    translucent: Cells
    tallest: float

    @property
    def size(self) -> int:
        return len(self.opaque.records) + len(self.translucent.records)


class District(NamedTuple):
    """Neighbouring blocks that a beam meets."""

    blocks: tuple[int, ...]
    is_whole: bool
    """Whether they are all of the district's"""


class Surface:
    """The surface of a grid that may be edited. Its owner reports each edit."""

    def __init__(self, grid: Grid, cache: BoundedCache[PatchKey, Patch]) -> None:
        self.grid = grid
        self._cache = cache
        extent = grid.extent
        self._block = np.minimum(grid.BLOCK, np.maximum(extent[3:], 1))
        self._counts = np.ceil(extent[3:] / self._block).astype(int).clip(min=1)
        low = np.indices(tuple(self._counts)).reshape(3, -1).T * self._block
        self._boxes = np.concatenate([low, np.minimum(low + self._block, extent[3:])], axis=1)
        self._occupied: list[Array | None] = []
        self._name = self.state = next(_serial)
        """A number that no other state of any surface has had."""
        self._districts = (low // (self._block * _DISTRICT)).astype(int)
        self._labels = np.ravel_multi_index(tuple(self._districts.T), self._districts[-1] + 1)
        self._keys: dict[int, list[PatchKey]] = {}

    def edited(self, box: Array) -> None:
        """Forget the blocks that hold or touch a box of cells."""
        self._occupied, self.state = [], next(_serial)
        low, high = box.reshape(2, 3)
        first = np.maximum((low - 1) // self._block, 0).astype(int)
        last = np.minimum(high // self._block + 1, self._counts).astype(int)
        _, rows, layers = self._counts.tolist()
        for x, y, z in product(*map(range, first.tolist(), last.tolist())):
            if (block := (x * rows + y) * layers + z) in self._keys:
                own = self._boxes[block]
                # A block that meets the box only along an edge shares no face with it.
                if np.count_nonzero((own[:3] >= high) | (own[3:] <= low)) < 2:
                    self._forget(block)

    def forget(self) -> None:
        for block in list(self._keys):
            self._forget(block)

    def _forget(self, block: int) -> None:
        for key in self._keys.pop(block, ()):
            self._cache.drop(key)

    def districts(self, beam: Beam, direction: Array, round_up: bool = False) -> list[District]:
        """The blocks that a beam in cell units meets, near to far, in groups of neighbours.

        round_up: give a district whole if a good part of it is in the beam.
        """
        blocks, is_whole = beam.meets(self._boxes).nonzero()[0], np.zeros(len(self._boxes), bool)
        if round_up:
            centres = np.tile(self._boxes[blocks, :3] + self._boxes[blocks, 3:], 2) / 2
            counts = np.bincount(self._labels)
            seen = np.bincount(self._labels[blocks], beam.meets(centres), len(counts))
            is_whole = (seen >= _GOOD_PART * counts)[self._labels]
            blocks = np.union1d(blocks, is_whole.nonzero()[0])
        boxes, away = self._boxes.take(blocks, 0), -np.sign(direction)
        places = self._districts.take(blocks, 0) * away
        order = np.lexsort(((boxes[:, :3] / self._block).dot(away), *places.T))
        blocks = blocks[order]
        numbers, whole = blocks.tolist(), is_whole[blocks].tolist()
        return [
            District(tuple(numbers[run]), whole[run.start]) for run in runs(self._labels[blocks])
        ]

    def patch(self, block: int, sides: int, cut: float, merged: bool | None) -> Patch:
        """A block's cells with an exposed face among `sides`, and with nothing above `cut`.

        merged: join opaque faces into rectangles; or None for whichever is quicker to have.
        """
        box = self._boxes[block]
        cut = cut if cut < box[5] + 1 else np.inf
        if merged is None:
            merged = self._cache.get((self._name, block, sides, cut, True)) is not None
        key = self._name, block, sides, cut, merged
        if (patch := self._cache.get(key)) is not None:
            return patch
        cells = self.grid.exposed(box, sides, cut) if cut > box[2] else NO_CELLS
        opaque, translucent = cells, NO_CELLS
        if self.grid.blends:
            solid = cells.color >= OPAQUE
            opaque, translucent = Cells(cells.records[solid]), Cells(cells.records[~solid])
        tallest = 1.0
        if not self.grid.IS_LATTICE:
            tallest = float((cells.box[:, 5] - cells.box[:, 2]).max(initial=0))
        elif merged:
            opaque = lattice.merge_faces(opaque)
        keys = self._keys.setdefault(block, [])
        keys[:] = [*(k for k in keys if k != key and self._cache.get(k) is not None), key]
        nbytes = opaque.records.nbytes + translucent.records.nbytes + _ENTRY_BYTES
        return self._cache.put(key, Patch(opaque, translucent, tallest), nbytes)

    def everything(
        self, sides: int = solids.ALL_SIDES, cut: float = np.inf, merged: bool = True
    ) -> Iterator[Patch]:
        """The patches of all blocks."""
        return (self.patch(block, sides, cut, merged) for block in range(len(self._boxes)))

    def occupied(self) -> Array | None:
        """`Grid.occupied`, found once for each state."""
        self._occupied = self._occupied or [self.grid.occupied()]
        return self._occupied[0]
