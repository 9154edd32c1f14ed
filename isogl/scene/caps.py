"""Where a cutaway passes through placed models.

An upright model is capped in its own space, by `Piece.faces`. A tilted one is capped here.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from isogl.geometry import solids
from isogl.geometry.cells import CLEAR
from isogl.geometry.polygons import Polygons
from isogl.scene.instances import Piece
from isogl.shapes.base import Kind
from isogl.shapes.grid import Grid
from isogl.space.arrays import Array, runs
from isogl.space.boxes import transformed


class Caps(NamedTuple):
    """Convex quadrilaterals in the world that face up. Of two that overlap, the later shows."""

    corners: Array
    """(n, 4, 3) in order round each; a triangle repeats one"""
    color: Array
    """(n,) packed, unshaded"""
    shading: Array
    """(n, 3) factors"""


class _Solids(NamedTuple):
    box: Array
    kind: Array
    color: Array
    shading: Array


_NO_CAPS = Caps(np.empty((0, 4, 3)), np.empty(0, np.uint32), np.empty((0, 3)))


def is_upright(matrices: Array) -> Array:
    """Which of (n, 3, 4) matrices keep a model's level planes level, and its top on top."""
    up = matrices[:, 2]
    return np.abs(up[:, :2]).max(1) < 1e-9 * up[:, 2]


def own_cuts(piece: Piece, matrices: Array, cut: float) -> Array:
    """The cut's height in the model's space for each upright copy that it crosses, else inf."""
    upright, up = is_upright(matrices), matrices[:, 2]
    cuts = (cut - up[:, 3]) / np.where(upright, up[:, 2], 1)
    return np.where(upright & (cuts < piece.scene.bounds[1, 2]), cuts.round(9), np.inf)


def tilted_caps(piece: Piece, matrix: Array, cut: float) -> Caps:
    """The sections, at the world's height `cut`, of a model that a 3x4 matrix places."""
    parts = [_sections(model, matrix, cut) for model in _solids_across(piece, matrix, cut)]
    return Caps(*map(np.concatenate, zip(_NO_CAPS, *parts, strict=True)))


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


def _sections(model: _Solids, matrix: Array, cut: float) -> Caps:
    # From (x, y, 1) in the cut's plane, just below it, to the model's own space.
    in_plane = np.array([[1, 0, 0], [0, 1, 0], [0, 0, cut - 1e-9], [0, 0, 1]])
    to_model = np.linalg.inv(np.vstack([matrix, (0, 0, 0, 1)])) @ in_plane
    box = model.box
    walls = solids.wall_planes(box, model.kind) * (-1, -1, -1, 1) @ to_model
    above = to_model[:3] - box[:, :3, None] * (0, 0, 1)
    below = box[:, 3:, None] * (0, 0, 1) - to_model[:3]
    footprints = transformed(box, matrix)[:, [[0, 1], [3, 1], [3, 4], [0, 4]]]
    planes = np.concatenate([walls, above, below], axis=1).transpose(1, 0, 2)
    source, quads = Polygons.of(footprints).within(planes).quads()
    shading = np.broadcast_to(model.shading, (len(box), 3))
    return Caps(np.insert(quads, 2, cut, axis=2), model.color[source], shading[source])
