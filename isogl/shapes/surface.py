"""A grid's surface, found block by block when first seen, and cached."""

from collections.abc import Iterator
from itertools import count, product
from typing import NamedTuple

import numpy as np

from isogl.geometry import lattice, solids
from isogl.geometry.cache import BoundedCache
from isogl.geometry.cells import NO_CELLS, OPAQUE, Cells
from isogl.shapes.grid import Grid
from isogl.space.arrays import Array
from isogl.space.beam import Beam

CACHE_BYTES = 256 << 20
"""For the surfaces of all the grids in one scene."""
_ENTRY_BYTES = 600
_serial = count()

PatchKey = tuple[int, int, int, float, bool]


class Patch(NamedTuple):
    """The exposed cells of one block."""

    opaque: Cells
    translucent: Cells
    tallest: float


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
        self._name = next(_serial)
        self._keys: dict[int, list[PatchKey]] = {}

    def edited(self, box: Array) -> None:
        """Forget the blocks that hold or touch a box of cells."""
        self._occupied = []
        first = ((box[:3] - 1) // self._block).clip(min=0).astype(int)
        last = np.minimum(box[3:] // self._block + 1, self._counts).astype(int)
        _, rows, layers = self._counts.tolist()
        for x, y, z in product(*map(range, first.tolist(), last.tolist())):
            self._forget((x * rows + y) * layers + z)

    def forget(self) -> None:
        for block in list(self._keys):
            self._forget(block)

    def _forget(self, block: int) -> None:
        for key in self._keys.pop(block, ()):
            self._cache.drop(key)

    def blocks(self, beam: Beam, direction: Array) -> tuple[Array, Array]:
        """The numbers and boxes of the blocks that a beam in cell units meets, near to far."""
        blocks = np.flatnonzero(beam.meets(self._boxes))
        places = self._boxes[blocks, :3] / self._block
        blocks = blocks[np.argsort(places @ -np.sign(direction), kind="stable")]
        return blocks, self._boxes[blocks]

    def patch(self, block: int, sides: int, cut: float, merged: bool) -> Patch:
        """A block's cells with an exposed face among `sides`, and with nothing above `cut`.

        merged: join opaque faces into rectangles.
        """
        box = self._boxes[block]
        cut = cut if cut < box[5] + 1 else np.inf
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
