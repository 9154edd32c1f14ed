"""Solids as vertex buffers: tessellated into faces, or as specks when they are small."""

from typing import Any, NamedTuple

import numpy as np

from isogl.geometry import solids
from isogl.geometry.cells import CLEAR, Cells
from isogl.geometry.lattice import clusters
from isogl.geometry.light import light_shares
from isogl.geometry.solids import Faces
from isogl.gl.device import Batch, Layout
from isogl.gl.stage import OVERSCAN, Stage
from isogl.space.arrays import Array, ramp
from isogl.space.beam import times
from isogl.space.boxes import Rect
from isogl.space.view import View

CORNERS = Layout("3f", "corner")
FACES = Layout("3f 3f 3f f u u", "low high normal shade color order")
SLANTS = Layout("4f", "slant")
SPECKS = Layout("3f 3f u u", "low high color bits")
CLUSTERS = Layout("4f 4f 4f 4f 4u", "cell_0 cell_1 cell_2 cell_3 colors")
ORDERS, ONE_ORDER = Layout("u", "order"), Layout("u/r", "order")
SHADINGS, ONE_SHADING = Layout("3f", "shading"), Layout("3f/r", "shading")
WALLS = Layout("4f 4f 4f 4f 4f", "wall_0 wall_1 wall_2 wall_3 ramps")
SLANTED = frozenset({"SLANTED"})

_RAMPS = (solids.LIGHTING[:, 2] == 1).reshape(-1, 6)[:, solids.WALLS]


def per_corner(rows: Array) -> Array:
    return np.repeat(rows, 4, axis=0)


def slant_planes(planes: Array, stage: Stage) -> Array:
    """(..., 4) planes as float32, with their offsets on the lattice."""
    stage.lattice.snap(planes[..., 3])
    planes[..., 3] = np.where(planes[..., :3].any(-1), planes[..., 3], 1)
    return planes.astype(np.float32)


def face_batch(
    faces: Faces,
    color: Array,
    order: Array | int,
    shading: Array,
    stage: Stage,
    slants: Array | None,
) -> Batch:
    """Quads with a shade each, from faces whose boxes are on the lattice.

    color, order: for each face. shading: (n or 1, 3).
    """
    shares = light_shares(solids.LIGHTING, stage.view.turn)
    rows = np.empty((len(faces.code), 12), np.float32)
    rows[:, :6] = faces.box
    rows[:, 6:9] = solids.SIDES[solids.SIDE_OF].take(faces.code, 0)
    if len(shading) == 1:
        rows[:, 9] = (shares @ shading[0])[faces.code]
    else:
        rows[:, 9] = (shares[faces.code] * shading).sum(1)
    rows.view(np.uint32)[:, 10], rows.view(np.uint32)[:, 11] = color, order
    vertices = [(CORNERS, faces._replace(box=rows[:, :6]).corners())]
    if slants is not None:
        slanted = solids.SLANTED[faces.code]
        rows[slanted, 6:9] = slants[slanted, :3]
        vertices.append((SLANTS, per_corner(slants)))
    vertices.append((FACES, per_corner(rows)))
    return Batch("face", len(rows), vertices, frozenset() if slants is None else SLANTED)


def near_to_far(faces: Faces, slants: Array | None, view: View) -> Array:
    """The order of faces by how near their planes are. Those in one plane keep their order."""
    side = solids.SIDE_OF[faces.code]
    nearness = faces.box[np.arange(len(side)), (side + 3) % 6] / view.direction[side % 3]
    if slants is not None:
        slanted = solids.SLANTED[faces.code]
        facing = (slants[slanted, :3] * view.direction).sum(1)
        nearness[slanted] = slants[slanted, 3] / np.maximum(facing, 1e-30)  # 0 if seen edge on
    return np.argsort(-nearness, kind="stable")


def wall_records(box: Array, kind: Array, stage: Stage) -> Array:
    """(n, 20) float32 for `WALLS`, from boxes relative to the anchor."""
    planes = slant_planes(solids.wall_planes(box, kind), stage)
    return np.concatenate([planes.reshape(-1, 16), _RAMPS[kind]], axis=1, dtype=np.float32)


def cluster_records(cells: Cells) -> Array:
    """(n, 20) float32 for `CLUSTERS`, from opaque cells of a lattice."""
    groups = clusters(cells)
    records = np.empty((len(groups), 20), np.float32)
    records[:, :16] = cells.records.take([0, 1, 2, 5], 1).take(groups, 0).reshape(-1, 16)
    records.view(np.uint32)[:, 16:] = (cells.color & CLEAR | cells.sides << 24).take(groups)
    return records


def pixel_size(size: Array, view: View) -> Array:
    """The width and height on the screen of boxes of (..., 3) sizes."""
    return times(size, view.spans)


def part_size(usual_width: float) -> int:
    """The side of the squares in which specks are drawn, so that a tall one wastes few pixels."""
    return min(max(1 << int(2.5 * usual_width).bit_length(), 8), OVERSCAN)


class Placement(NamedTuple):
    """From a speck's own units to the lattice: `(box + whole_cells) * cell_size + remainder`."""

    whole_cells: tuple[float, ...] = (0.0, 0.0, 0.0)
    cell_size: tuple[float, ...] = (1.0, 1.0, 1.0)
    remainder: tuple[float, ...] = (0.0, 0.0, 0.0)

    @classmethod
    def of_grid(cls, pos: Array, cell: Array, stage: Stage) -> "Placement":
        whole = np.round((pos - stage.anchor) / cell)
        remainder = pos - stage.anchor - whole * cell
        if stage.lattice.holds(cell):  # otherwise each corner is snapped, and once is enough
            stage.lattice.snap(remainder)
        return cls(tuple(whole.tolist()), tuple(cell.tolist()), tuple(remainder.tolist()))

    def apply(self, box: Array) -> Array:
        return (box + self.whole_cells * 2) * (self.cell_size * 2) + self.remainder * 2

    def uniforms(self, rect: Rect, part: int) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True), region=rect, part_size=part)


def in_parts(cells: Cells, box: Array, stage: Stage, rect: Rect, part: int) -> tuple[Cells, Array]:
    """Specks, each repeated for every square of side `part` that it covers within `rect`.

    box: their boxes on the lattice. Also returns which speck each came from.
    """
    extents = stage.view.extents(box) + np.tile(stage.view.linear @ stage.anchor, 2)
    spans = np.minimum(extents[:, 2:] + 0.6, rect[2:]) - np.maximum(extents[:, :2] - 0.6, rect[:2])
    columns, rows = np.ceil(spans.clip(min=0) / part).astype(np.int64).T
    source = np.repeat(np.arange(len(box)), columns * rows)
    row, column = np.divmod(ramp(columns * rows), columns[source])
    parts = Cells(cells.records.take(source, 0))
    parts.sides[:] |= (column << 8 | row << 20).astype(np.uint32)
    return parts, source
