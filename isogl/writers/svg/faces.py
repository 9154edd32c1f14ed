"""The faces of a scene's solids, grids and placed models that look toward the viewer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from isogl.geometry import solids
from isogl.geometry.cells import Cells, unpack_colors
from isogl.geometry.light import light_shares, shade
from isogl.geometry.sheets import batches
from isogl.scene.caps import Caps, is_upright, own_cuts, tilted_caps
from isogl.scene.instances import PaintedFaces, Piece
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.space.arrays import Array, runs
from isogl.space.beam import Beam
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

    districts = surface.districts(beam.in_grid(grid.pos, grid.cell), view.direction)
    blocks = [block for district in districts for block in district.blocks]
    for block in reversed(blocks):
        patch = surface.patch(block, sides, grid.local_height(view.cut), merged=True)
        yield faces_of(patch.opaque)
        yield faces_of(patch.translucent.far_to_near(view.direction))._replace(in_order=True)


def _of_model(piece: Piece, matrices: Array, rows: Array, view: View) -> Iterator[WorldFaces]:
    """A model's faces, placed by (n, 3, 4) matrices. Those that stay upright share their caps."""
    cuts = own_cuts(piece, matrices, view.cut)
    for cut in np.unique(cuts).tolist():
        painted = piece.faces(cut)
        at_once = max(_AT_ONCE // max(len(painted.color), 1), 1)
        for batch in batches(np.flatnonzero(cuts == cut), at_once):
            yield _placed(painted, matrices[batch], rows[batch], view)
    for number in np.flatnonzero(~is_upright(matrices) & (view.cut < np.inf)):
        yield _of_caps(tilted_caps(piece, matrices[number], view.cut), rows[number], view)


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


def _of_caps(caps: Caps, row: int, view: View) -> WorldFaces:
    up = np.broadcast_to(solids.SIDES[2], (len(caps.color), 3))
    color = _shaded(caps.color, up, caps.shading, view)
    return WorldFaces(caps.corners, up, color, np.full(len(up), row))
