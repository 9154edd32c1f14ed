"""Draw calls for any rows of a scene."""

from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isogl.geometry.billboards import Billboards
from isogl.gl.atlas import Atlas
from isogl.gl.board_batches import board_batches
from isogl.gl.device import Batch, Device
from isogl.gl.grid_batches import GridBatches
from isogl.gl.line_batches import line_batches
from isogl.gl.solid_batches import SolidBatches
from isogl.gl.stage import Stage
from isogl.gl.target import Target
from isogl.scene.layers import billboards_of
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.space.arrays import Array, runs
from isogl.space.boxes import Rect

if TYPE_CHECKING:
    from isogl.gl.placed_batches import PlacedBatches


class Parts(Enum):
    """Which parts of grids and models are drawn: each value says whether a part is translucent."""

    OPAQUE = (False,)
    BLENDED = (True,)
    ALL = (False, True)


class Shot(NamedTuple):
    """A rectangle of a target, and the slab of a scene that is being drawn into it."""

    scene: Scene
    stage: Stage
    target: Target
    rect: Rect


class Batches:
    """Turns rows into draw calls, and owns what is kept on the GPU for that."""

    def __init__(self, device: Device) -> None:
        self.solids = SolidBatches(device)
        self._grids = GridBatches(device)
        self._device = device
        self.atlas = Atlas(device.gl, device.context.largest_side)

    @cached_property
    def _placed(self) -> "PlacedBatches":
        from isogl.gl.placed_batches import PlacedBatches

        return PlacedBatches(self._device)

    def release(self) -> None:
        for owner in (self.solids, self._grids, vars(self).get("_placed"), self.atlas):
            if owner:
                owner.release()

    def of(self, shot: Shot, rows: Array, parts: Parts) -> Iterator[Batch]:
        """Parts of rows, in the order given.

        Each batch must be drawn before the next is asked for.
        """
        scene, stage, _, rect = shot
        table = scene.table
        kinds = np.maximum(table.kind.take(rows), Kind.LINE - 1)
        for run in runs(kinds):
            kind, some = kinds[run.start], rows[run]
            if kind == Kind.LINE:
                yield from line_batches(table, some, stage, rect)
            elif kind == Kind.GRID:
                for row, blended in product(some.tolist(), parts.value):
                    yield from self._grids.of(scene.surface_of(row), row, stage, rect, blended)
            elif kind == Kind.PLACED:
                yield from self._placed.of(table, some, stage, parts.value)
            elif kind in (Kind.SPRITE, Kind.LABEL):
                yield from self.of_boards(shot, billboards_of(table, some, stage.view), some + 1)
            else:
                yield from self.solids.of(table, some, stage, rect, parts is Parts.BLENDED)

    def of_boards(self, shot: Shot, boards: Billboards, order: Array | int) -> Iterator[Batch]:
        orders = np.broadcast_to(order, len(boards))
        return board_batches(boards, orders, self.atlas, shot.stage, shot.rect)
