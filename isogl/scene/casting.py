"""Ray casts through a scene's table: the row that a ray through a screen point meets first."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isogl.geometry import solids
from isogl.geometry.order import far_to_near
from isogl.scene.layers import billboards_of
from isogl.shapes.base import Kind
from isogl.shapes.line import line_strokes
from isogl.space.arrays import Array, dot, runs
from isogl.space.beam import Beam
from isogl.space.view import NUDGE, SAME_PLANE, View

if TYPE_CHECKING:
    from isogl.scene.scene import Scene

UP = np.array([0.0, 0.0, 1.0])


class Found(NamedTuple):
    """Points at which rays meet rows."""

    ray: Array
    row: Array
    height: Array
    """World z, or -inf for a miss"""
    normal: Array
    inner: Array
    """(n, 4): the cell of a grid, then the row within a placed model"""

    def take(self, selection: Array | slice) -> "Found":
        return Found(*[column[selection] for column in self])


def _found(
    ray: Array, row: Array, height: Array, normal: Array, cell: Array | None = None
) -> Found:
    inner = np.zeros((len(ray), 4), np.int64)
    if cell is not None:
        inner[:, :3] = cell
    return Found(ray, row, height, normal, inner)


def _nearest(parts: list[Found], rays: int, slack: float) -> Found:
    """For each ray that meets anything, its nearest point; of those in one plane, the latest."""
    found = parts[0] if len(parts) == 1 else Found(*map(np.concatenate, zip(*parts, strict=True)))
    if rays == 1:
        heights = found.height.tolist()
        least = max([-1e300, *heights]) - slack
        near = [at for at, height in enumerate(heights) if height >= least]
        if len(near) == len(heights) < 2:
            return found
        latest = max(reversed(near), key=found.row.item, default=len(heights))
        return found.take(slice(latest, latest + 1))
    best = np.full(rays, -1e300)
    np.maximum.at(best, found.ray, found.height)
    tied = np.flatnonzero(found.height >= best[found.ray] - slack)
    if len(tied) > 1:
        tied = tied[np.lexsort((found.row[tied], found.ray[tied]))]
        tied = tied[np.diff(found.ray[tied], append=-1) != 0]
    return found.take(tied)


class _Rays(NamedTuple):
    """The lines `origin + z * direction` in a scene's own space, followed down from z = `start`."""

    origins: Array
    direction: Array
    start: float
    slack: float


def _candidates(scene: "Scene", beam: Beam, cut: float) -> tuple[Array, Array, Array]:
    table = scene.table
    ray, row = table.index.pairs_in(table.box[: len(table)], beam)
    if not table.shows_all(cut):
        shown = table.visible(row, cut)
        ray, row = ray[shown], row[shown]
    return ray, row, table.kind.take(row)


def _on_surfaces(scene: "Scene", ray: Array, row: Array, kind: Array, rays: _Rays) -> list[Found]:
    """Where candidate rays meet solids, grids and placed models."""
    parts = []
    solid = kind < Kind.LINE
    if count := np.count_nonzero(solid):
        own_ray, own_row = ray[solid], row[solid]
        box, origins = scene.table.box.take(own_row, 0), rays.origins.take(own_ray, 0)
        met = solids.cast(box, kind[solid], origins, rays.direction, rays.start)
        parts.append(_found(own_ray, own_row, *met))
    if count < len(kind):
        nested = (kind >= Kind.GRID).nonzero()[0]
        if len(nested) > 1:
            nested = nested[row[nested].argsort(kind="stable")]
        for run in runs(row[nested]):
            pairs = nested[run]
            cast = _on_grid if kind[pairs[0]] == Kind.GRID else _on_model
            parts += cast(scene, ray[pairs], row[pairs], rays)
    return parts


def _on_grid(scene: "Scene", ray: Array, row: Array, rays: _Rays) -> list[Found]:
    grid = scene.surface_of(row[0]).grid
    origins = (rays.origins.take(ray, 0) - grid.pos) / grid.cell
    return [_found(ray, row, *grid.cast(origins, rays.direction / grid.cell, rays.start))]


def _on_model(scene: "Scene", ray: Array, row: Array, rays: _Rays) -> list[Found]:
    matrix = scene.table.detail[row[0]].reshape(3, 4)
    model = scene.table.assets[scene.table.asset[row[0]]].scene
    inverse = np.linalg.inv(matrix[:, :3])
    direction = inverse @ rays.direction
    direction[direction == 0] = 1e-30
    local = rays._replace(
        origins=dot(rays.origins[ray, None] - matrix[:, 3], inverse), direction=direction
    )
    beam = Beam.along(local.origins, direction, 1e-6)
    parts = _on_surfaces(model, *_candidates(model, beam, math.inf), local)
    if not parts:
        return []
    found = _nearest(parts, len(ray), rays.slack)
    normal = dot(found.normal[:, None], inverse.T)
    normal /= np.linalg.norm(normal, axis=1, keepdims=True).clip(min=1e-300)
    found.inner[:, 3] = found.row
    return [Found(ray[found.ray], row[found.ray], found.height, normal, found.inner)]


def _on_lines(
    scene: "Scene", ray: Array, row: Array, screen: Array, view: View, slack: float
) -> Found:
    """The nearest line for each ray, lifted as it is drawn."""
    strokes = line_strokes(scene.table.detail[row], view)
    nearest, within = strokes.cast(screen[ray])
    height = np.where(within & (nearest[:, 2] <= view.cut), nearest[:, 2], -np.inf)
    found = _nearest([_found(ray, row, height, np.zeros((len(ray), 3)))], len(screen), slack)
    return found._replace(
        height=found.height + line_strokes(scene.table.detail[found.row], view).lift
    )


def _on_sprites(
    scene: "Scene", ray: Array, row: Array, screen: Array, view: View, floor: Array, slack: float
) -> Found:
    """For each ray, the sprite painted last among those that are nearer than its `floor`."""
    boards = billboards_of(scene.table, row, view)
    height, on_front = boards.heights(screen[ray], view)
    height += np.where(on_front, -4 * slack, 4 * slack)
    shown = np.flatnonzero(boards.covers(screen[ray]) & (height > floor[ray]))
    shown = shown[np.lexsort((row[shown], ray[shown]))]
    last = []
    for run in runs(ray[shown]):
        pile = boards.take(shown[run])
        last.append(shown[run][far_to_near(pile.box, view, pile.extents())[-1]])
    _, normal = solids.cast(boards.box, 0 * row, view.ground(screen[ray]), view.direction, math.inf)
    normal[~on_front] = UP
    return _found(ray, row, height, normal).take(np.array(last, int))


def first_met(scene: "Scene", screen: Array, view: View) -> Found:
    """The shape, maps aside, that shows at each of (m, 2) screen points that show any."""
    screen = screen + NUDGE
    rays = _Rays(view.ground(screen), view.direction, view.cut, SAME_PLANE / view.scale[2])
    reach = scene.table.reach(view)
    table = scene.table
    # One whole grid is a common scene, and leaves nothing to seek.
    if len(table) == 1 and table.kind.item(0) == Kind.GRID and view.cut == math.inf:
        parts = _on_grid(scene, np.arange(len(screen)), np.zeros(len(screen), int), rays)
        return _nearest(parts, len(screen), rays.slack)
    ray, row, kind = _candidates(scene, view.beam(screen, (reach + 1e-3,) * 2), view.cut)
    parts = _on_surfaces(scene, ray, row, kind, rays)
    if reach and (line := kind == Kind.LINE).any():
        parts.append(_on_lines(scene, ray[line], row[line], screen, view, rays.slack))
    parts = parts or [_found(ray[:0], row[:0], np.empty(0), np.empty((0, 3)))]
    found = _nearest(parts, len(screen), rays.slack)
    if reach and (sprite := kind == Kind.SPRITE).any():
        floor = np.full(len(screen), -np.inf)
        floor[found.ray] = found.height
        sprites = _on_sprites(scene, ray[sprite], row[sprite], screen, view, floor, rays.slack)
        found = _nearest([found, sprites], len(screen), 0)
    return found
