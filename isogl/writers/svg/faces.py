"""The faces of a scene's solids, grids and placed models that look toward the viewer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from isogl.geometry import solids
from isogl.geometry.cells import CLEAR, Cells, unpack_colors
from isogl.geometry.light import light_shares, shade
from isogl.geometry.polygons import Polygons
from isogl.geometry.sheets import batches
from isogl.scene.instances import PaintedFaces, Piece
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.shapes.grid import Grid
from isogl.space.arrays import Array, runs
from isogl.space.beam import Beam
from isogl.space.boxes import transformed
from isogl.space.view import View

_AT_ONCE = 65536


class WorldFaces(NamedTuple):
    """Four-sided faces in the world, before the cutaway trims them."""

    corners: Array
    """(n, 4, 3)"""
    normal: Array
    """(n, 3) outward, of length 1"""
    color: Array
    """(n, 4) uint8, shaded"""
    row: Array
    """(n,) in the scene's table"""
    in_order: bool = False
    """Whether none hides a later one, of these or of the same row's that follow."""


def world_faces(scene: Scene, rows: Array, view: View, beam: Beam) -> Iterator[WorldFaces]:
    """The faces of some table rows, and those that the cutaway opens. Few lie outside `beam`."""
    table = scene.table
    kind = table.kind[rows]
    for batch in batches(rows[kind < Kind.LINE], _AT_ONCE):
        yield _of_solids(scene, batch, view)
    for row in rows[kind == Kind.GRID].tolist():
        yield from _of_grid(scene, row, view, beam)
    placed = rows[kind == Kind.PLACED]
    placed = placed[np.argsort(table.asset[placed], kind="stable")]
    for run in runs(table.asset[placed]):
        piece = table.assets[table.asset[placed[run.start]]]
        yield from _of_model(piece, table.detail[placed[run]].reshape(-1, 3, 4), placed[run], view)


def _shaded(colors: Array, lighting: Array, shading: Array, view: View) -> Array:
    return shade(unpack_colors(colors), (light_shares(lighting, view.turn) * shading).sum(1))


def _upright(painted: PaintedFaces, row: Array | int, view: View) -> WorldFaces:
    faces, colors, shading = painted
    color = _shaded(colors, solids.LIGHTING[faces.code], shading, view)
    return WorldFaces(faces.corners(), faces.normals(), color, np.broadcast_to(row, len(color)))


def _of_solids(scene: Scene, rows: Array, view: View) -> WorldFaces:
    table = scene.table
    box, kind = table.box[rows], table.kind[rows]
    capped = np.flatnonzero(box[:, 5] > view.cut)
    box = np.concatenate([box, solids.sections(box[capped], kind[capped], view.cut)])
    kind = np.concatenate([kind, np.full(len(capped), solids.BRICK)])
    faces = solids.tessellate(box, kind, view.direction)
    row = np.concatenate([rows, rows[capped]])[faces.source]
    shading = table.shadings(row if len(row) else rows[:1])
    return _upright(PaintedFaces(faces, table.color[row], shading), row, view)


def _of_grid(scene: Scene, row: int, view: View, beam: Beam) -> Iterator[WorldFaces]:
    surface = scene.surface_of(row)
    grid, sides = surface.grid, solids.sides_facing(view.direction)

    def faces_of(cells: Cells) -> WorldFaces:
        faces = cells.faces()
        faces = faces._replace(box=grid.to_world(faces.box))
        painted = PaintedFaces(faces, cells.color[faces.source], grid.shading.factors)
        return _upright(painted, row, view)

    blocks, _ = surface.blocks(beam.in_grid(grid.pos, grid.cell), view.direction)
    for block in blocks[::-1].tolist():
        patch = surface.patch(block, sides, grid.local_height(view.cut), merged=True)
        yield faces_of(patch.opaque)
        yield faces_of(patch.translucent.far_to_near(view.direction))._replace(in_order=True)


def _of_model(piece: Piece, matrices: Array, rows: Array, view: View) -> Iterator[WorldFaces]:
    """A model's faces, placed by (n, 3, 4) matrices. Those that stay upright share their caps."""
    up = matrices[:, 2]
    is_upright = (np.abs(up[:, :2]).max(1) < 1e-9 * up[:, 2]) & (up[:, 2] > 0)
    cuts = np.where(is_upright, (view.cut - up[:, 3]) / np.where(is_upright, up[:, 2], 1), np.inf)
    cuts = np.where(cuts < piece.scene.bounds[1, 2], cuts.round(9), np.inf)
    for cut in np.unique(cuts).tolist():
        painted = piece.faces(cut)
        at_once = max(_AT_ONCE // max(len(painted.color), 1), 1)
        for batch in batches(np.flatnonzero(cuts == cut), at_once):
            yield _placed(painted, matrices[batch], rows[batch], view)
    for number in np.flatnonzero(~is_upright & (view.cut < np.inf)):
        for model_solids in _solids_across(piece, matrices[number], view.cut):
            yield _slanted_caps(model_solids, matrices[number], rows[number], view)


def _placed(painted: PaintedFaces, matrices: Array, rows: Array, view: View) -> WorldFaces:
    faces, colors, shading = painted
    inverses, normals = np.linalg.inv(matrices[:, :, :3]), faces.normals()
    copy, face = np.nonzero(inverses @ view.direction @ normals.T > 0)

    def turned(normals: Array) -> Array:
        world = (normals[face, None] @ inverses[copy])[:, 0]
        return world / np.linalg.norm(world, axis=1, keepdims=True)

    corners = faces.corners()[face] @ matrices[copy, :, :3].mT + matrices[copy, None, :, 3]
    color = _shaded(colors[face], turned(solids.LIGHTING[faces.code]), shading[face], view)
    return WorldFaces(corners, turned(normals), color, rows[copy])


class _Solids(NamedTuple):
    box: Array
    kind: Array
    color: Array
    shading: Array


def _solids_across(piece: Piece, matrix: Array, cut: float) -> Iterator[_Solids]:
    """At least those of a model's solids and cells that a matrix places across a height."""
    table = piece.scene.table
    rows = np.arange(len(table))
    rows = rows[table.visible(rows, np.inf)]
    for run in runs(table.kind[rows] == Kind.GRID):
        own = rows[run]
        if table.kind[own[0]] != Kind.GRID:
            yield _Solids(table.box[own], table.kind[own], table.color[own], table.shadings(own))
            continue
        for row in own.tolist():
            grid = piece.scene.surface_of(row).grid
            box, color = _cells_across(grid, matrix[2], cut)
            yield _Solids(grid.to_world(box), np.zeros(len(box), int), color, grid.shading.factors)


def _cells_across(grid: Grid, up: Array, cut: float) -> tuple[Array, Array]:
    if not grid.IS_LATTICE:
        columns = grid.exposed(grid.extent, solids.ALL_SIDES, np.inf)
        return columns.box, columns.color
    steps = up[:3] * grid.cell
    places = np.indices(grid.extent[3:].astype(int).tolist(), np.float32, sparse=True)
    centres = sum((place + 0.5) * step for place, step in zip(places, steps.tolist(), strict=True))
    cells = np.argwhere(np.abs(centres + float(up @ (*grid.pos, 1) - cut)) <= np.abs(steps).sum())
    codes, palette = grid.colors_at(tuple(cells.T))
    color = codes if palette is None else palette[codes]
    return np.column_stack([cells, cells + 1])[color > CLEAR], color[color > CLEAR]


def _slanted_caps(model: _Solids, matrix: Array, row: int, view: View) -> WorldFaces:
    """Where the cutaway's plane passes through a tilted model's solids."""
    # From (x, y, 1) in that plane, just below it, to the model's own space.
    in_plane = np.array([[1, 0, 0], [0, 1, 0], [0, 0, view.cut - 1e-9], [0, 0, 1]])
    to_model = np.linalg.inv(np.vstack([matrix, (0, 0, 0, 1)])) @ in_plane
    box = model.box
    walls = solids.wall_planes(box, model.kind) * (-1, -1, -1, 1) @ to_model
    above = to_model[:3] - box[:, :3, None] * (0, 0, 1)
    below = box[:, 3:, None] * (0, 0, 1) - to_model[:3]
    footprints = transformed(box, matrix)[:, [[0, 1], [3, 1], [3, 4], [0, 4]]]
    planes = np.concatenate([walls, above, below], axis=1).transpose(1, 0, 2)
    caps = Polygons.of(footprints).within(planes)
    source, quads = caps.quads()
    up = np.broadcast_to(solids.SIDES[2], (len(box), 3))
    color = _shaded(model.color, up, model.shading, view)
    corners = np.insert(quads, 2, view.cut, axis=2)
    return WorldFaces(corners, up[source], color[source], np.full(len(source), row))
