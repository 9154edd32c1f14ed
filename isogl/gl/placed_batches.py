"""Draw calls for placed models: one mesh on the GPU, and a transform for each instance."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from isogl.geometry import solids
from isogl.geometry.cache import BoundedCache
from isogl.geometry.cells import OPAQUE
from isogl.gl import vertices
from isogl.gl.device import Batch, Device, Layout, Mesh
from isogl.gl.stage import Stage
from isogl.scene.caps import Caps, is_upright, own_cuts, tilted_caps
from isogl.scene.instances import Piece
from isogl.scene.table import Table
from isogl.space.arrays import Array, runs

CACHE_BYTES = 256 << 20
_FACES_AT_ONCE = 1 << 17
_FACES = Layout("3f 3f 3f 3f 3f 4f u", "low high normal lighting shading slant color")
_INSTANCES = Layout("4f 4f 4f 4f 4f 4f u/i", "row_x row_y row_z across_x across_y across_z order")
_FEATURES = frozenset({"PLACED", "SLANTED"})

_Parts = tuple[bool, ...]


class _Model(NamedTuple):
    mesh: Mesh
    size: int
    centre: Array
    """The mesh's origin in the model's space"""
    is_tidy: bool
    """Whether all its faces lie along the axes at positions that float32 adds exactly"""


class PlacedBatches:
    """Turns placed rows into draw calls, and keeps their models' meshes."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._models: BoundedCache[tuple[Piece, int, float, _Parts], _Model] = BoundedCache(
            CACHE_BYTES, lambda model: model.mesh.release()
        )

    def release(self) -> None:
        self._models.clear()

    def of(self, table: Table, rows: Array, stage: Stage, parts: _Parts) -> Iterator[Batch]:
        """Rows in the order given. `parts` has False for opaque faces, True for translucent."""
        view = stage.view
        matrices = table.detail[rows].reshape(-1, 3, 4)
        inverses = np.linalg.inv(matrices[..., :3])
        toward = inverses @ view.direction
        sides = np.concatenate([toward > 0, toward < 0], axis=1) @ (1 << np.arange(6))
        features = _FEATURES | {"CUT"} if view.cut < np.inf else _FEATURES
        slots, cuts = table.asset[rows], np.full(len(rows), np.inf)
        for run in runs(slots) if view.cut < np.inf else ():
            cuts[run] = own_cuts(table.assets[slots[run.start]], matrices[run], view.cut)
        tilted = (table.box[rows, 5] > view.cut) & ~is_upright(matrices)
        changes = (slots[1:] != slots[:-1]) | (cuts[1:] != cuts[:-1]) | tilted[:-1]
        changes = np.append(False, changes)
        for run in runs(np.cumsum(changes)):
            seen = int(np.bitwise_or.reduce(sides[run]))
            model = self._model(table.assets[slots[run.start]], seen, cuts[run.start], parts)
            step = max(_FACES_AT_ONCE // max(model.size, 1), 1)
            for start in range(run.start, run.stop if model.size else 0, step):
                some = slice(start, min(start + step, run.stop))
                linear = matrices[some, :, :3]
                is_tidy = (linear == linear.round()).all() and np.count_nonzero(
                    linear
                ) == linear.size // 3
                records = _records(matrices[some], inverses[some], rows[some], model.centre, stage)
                yield Batch(
                    "face",
                    model.size,
                    [(_INSTANCES, records)],
                    features,
                    {"lift": 0.0},
                    model.mesh,
                    instances=len(records),
                    is_loose=not (is_tidy and model.is_tidy),
                )
            if tilted[last := run.stop - 1]:
                caps = tilted_caps(table.assets[slots[last]], matrices[last], view.cut)
                yield _cap_batch(caps, rows[last], stage, parts)

    def _model(self, piece: Piece, sides: int, cut: float, parts: _Parts) -> _Model:
        key = piece, sides, cut, parts
        if model := self._models.get(key):
            return model
        faces, color, shading = piece.faces(cut)
        slanted = solids.SLANTED[faces.code]
        kept = np.isin(color < OPAQUE, parts) & (
            slanted | (sides >> solids.SIDE_OF[faces.code] & 1 > 0)
        )
        centre = piece.scene.bounds.mean(0).round()
        faces = faces.take(kept)
        faces = faces._replace(box=faces.box - np.tile(centre, 2))
        columns = (
            faces.box,
            faces.normals(),
            solids.LIGHTING[faces.code],
            shading[kept],
            faces.slants(),
        )
        rows = np.concatenate([*columns, faces.box[:, :1]], axis=1, dtype=np.float32)
        rows.view(np.uint32)[:, -1] = color[kept]
        corners = faces._replace(box=rows[:, :6]).corners()
        mesh = Mesh(self._device.gl, (vertices.CORNERS, _FACES, _INSTANCES))
        mesh.fill([(vertices.CORNERS, corners), (_FACES, vertices.per_corner(rows))])
        is_tidy = not slanted.any() and not (faces.box * 256 % 1).any()
        model = _Model(mesh, len(rows), centre, is_tidy)
        return self._models.put(key, model, corners.nbytes + 4 * rows.nbytes + 4096)


def _cap_batch(caps: Caps, row: int, stage: Stage, parts: _Parts) -> Batch:
    corners, color, shading = (c[np.isin(caps.color < OPAQUE, parts)] for c in caps)
    # Each is the top of a box that reaches past it all round, and so never cuts its depth.
    box = stage.local(np.hstack([corners.min(1) - (1, 1, 0), corners.max(1) + (1, 1, 0)]))
    tops = solids.Faces(box, np.full(len(box), solids.TOP), np.arange(len(box)))
    batch = vertices.face_batch(tops, color, row + 1, shading, stage, None)
    outlines = (corners - stage.anchor).astype(np.float32)
    return batch._replace(vertices=[(vertices.CORNERS, outlines), *batch.vertices[1:]])


def _records(matrices: Array, inverses: Array, rows: Array, centre: Array, stage: Stage) -> Array:
    """(n, 25) float32 for `_INSTANCES`."""
    records = np.empty((len(rows), 25), np.float32)
    both = records[:, :24].reshape(-1, 6, 4)
    both[:, :3, :3] = matrices[..., :3]
    both[:, :3, 3] = stage.lattice.snap(matrices @ np.append(centre, 1) - stage.anchor)
    spacing = 1 / np.linalg.norm(inverses, axis=2)
    both[:, 3:, :3], both[:, 3:, 3] = (inverses * spacing[..., None]).round(12), spacing
    records.view(np.uint32)[:, 24] = rows + 1
    return records
