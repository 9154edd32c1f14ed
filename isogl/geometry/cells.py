"""The surface of a grid, as boxes in the grid's own cell units."""

from typing import NamedTuple

import numpy as np

from isogl.geometry.solids import Faces
from isogl.space.arrays import Array

OPAQUE = 0xFF000000
"""A packed colour is `r | g << 8 | b << 16 | a << 24`, so one at least this large is opaque."""
CLEAR = 0x00FFFFFF
"""A packed colour at most this large is invisible."""


def pack_colors(rgba: Array) -> Array:
    """(..., 4) uint8 to (...) uint32."""
    return np.ascontiguousarray(rgba).view("<u4")[..., 0]


def unpack_colors(packed: Array) -> Array:
    """(...) uint32 to (..., 4) uint8."""
    return np.ascontiguousarray(packed, "<u4")[..., None].view(np.uint8)


class Cells(NamedTuple):
    """Boxes with a colour and some exposed sides, laid out as the GPU reads them."""

    records: Array
    """(n, 8) float32; the last two columns hold uint32 bits"""

    @classmethod
    def of(cls, box: Array, color: Array, sides: Array | int) -> "Cells":
        records = np.empty((len(box), 8), np.float32)
        bits = records.view(np.uint32)
        records[:, :6], bits[:, 6], bits[:, 7] = box, color, sides
        return cls(records)

    @classmethod
    def joined(cls, parts: list["Cells"]) -> "Cells":
        return cls(np.concatenate([part.records for part in parts]))

    @property
    def box(self) -> Array:
        return self.records[:, :6]

    @property
    def color(self) -> Array:
        return self.records.view(np.uint32)[:, 6]

    @property
    def sides(self) -> Array:
        """A bit for each exposed side, in the order of `solids.SIDES`."""
        return self.records.view(np.uint32)[:, 7]

    def far_to_near(self, direction: Array) -> "Cells":
        """The cells in an order in which none hides a later one."""
        return Cells(self.records[np.lexsort((self.box[:, :3] * np.sign(direction)).T[::-1])])

    def faces(self) -> Faces:
        """The exposed faces, cell by cell."""
        bits = np.unpackbits(self.sides.astype(np.uint8), bitorder="little").view(bool).nonzero()[0]
        return Faces(self.records.take(bits >> 3, 0)[:, :6], bits & 7, bits >> 3)


NO_CELLS = Cells(np.empty((0, 8), np.float32))
