"""Picking: what a ray through a screen point meets first."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from isogl.geometry import solids
from isogl.geometry.order import paint_order
from isogl.shapes.base import Kind
from isogl.shapes.line import line_strokes
from isogl.shapes.sprite import sprite_billboards
from isogl.space.arrays import Array, dot, runs
from isogl.space.beam import Beam
from isogl.space.boxes import Rect
from isogl.space.view import NUDGE, SAME_PLANE, View

if TYPE_CHECKING:
    from isogl.scene.scene import Scene

_RAYS_AT_ONCE = 4096
_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, slots=True)
class Hit:
    """What a pick found."""

    id: int
    """The shape's id."""
    index: Any
    """The element's number, or a grid's index. `Scene.update` takes it."""
    point: tuple[float, float, float]
    normal: tuple[float, float, float]
    """The face's outward unit normal."""
    cell: tuple[int, int, int]
    """The world's unit cell just inside the face."""
    value: Any = None
    """The array's value, or the tile, where there is one."""


class Found(NamedTuple):
    """Points at which rays meet rows."""

    ray: Array
    row: Array
    height: Array
    """World z, or -inf for a miss"""
    normal: Array
    inner: Array
    """(n, 4): the cell of a grid, then the row within a placed model"""

    def take(self, selection: Array) -> "Found":
        return Found(*(column[selection] for column in self))


def _found(ray: Array, row: Array, height: Array, normal: Array, cell: Array | int = 0) -> Found:
    inner = np.zeros((len(ray), 4), np.int64)
    inner[:, :3] = cell
    return Found(ray, row, height, normal, inner)


def _nearest(parts: list[Found], rays: int, slack: float) -> Found:
    """For each ray that meets anything, its nearest point; of those in one plane, the latest."""
    found = parts[0] if len(parts) == 1 else Found(*map(np.concatenate, zip(*parts, strict=True)))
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
    shown = table.visible(row, cut)
    return ray[shown], row[shown], table.kind[row[shown]]


def _on_surfaces(scene: "Scene", ray: Array, row: Array, kind: Array, rays: _Rays) -> list[Found]:
    """Where candidate rays meet solids, grids and placed models."""
    parts = []
    solid = kind < Kind.LINE
    if solid.any():
        box, origins = scene.table.box[row[solid]], rays.origins[ray[solid]]
        met = solids.cast(box, kind[solid], origins, rays.direction, rays.start)
        parts.append(_found(ray[solid], row[solid], *met))
    if not solid.all():
        nested = np.flatnonzero((kind == Kind.GRID) | (kind == Kind.PLACED))
        nested = nested[np.argsort(row[nested], kind="stable")]
        for run in runs(row[nested]):
            pairs = nested[run]
            cast = _on_grid if kind[pairs[0]] == Kind.GRID else _on_model
            parts += cast(scene, ray[pairs], row[pairs], rays)
    return parts


def _on_grid(scene: "Scene", ray: Array, row: Array, rays: _Rays) -> list[Found]:
    grid = scene.surface_of(row[0]).grid
    origins = (rays.origins[ray] - grid.pos) / grid.cell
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
    boards = sprite_billboards(scene.table.take(row), row, view)
    height, on_front = boards.heights(screen[ray], view)
    height += np.where(on_front, -4 * slack, 4 * slack)
    shown = np.flatnonzero(boards.covers(screen[ray]) & (height > floor[ray]))
    shown = shown[np.lexsort((row[shown], ray[shown]))]
    last = []
    for run in runs(ray[shown]):
        pile = boards.take(shown[run])
        order = paint_order(pile.box, view, pile.extents(), np.ones(len(pile), bool))
        last.append(shown[run][order.sequence[-1]])
    _, normal = solids.cast(boards.box, 0 * row, view.ground(screen[ray]), view.direction, math.inf)
    normal[~on_front] = _UP
    return _found(ray, row, height, normal).take(np.array(last, int))


def _on_backdrops(scene: "Scene", point: Array, view: View) -> tuple[float, Hit | None]:
    """The tile painted last at a screen point, and the height that a shape must have to hide it."""
    x, y = np.floor(point).astype(int).tolist()
    highest, hit = -math.inf, None
    for id, backdrop in scene.backdrops.items():
        boards = backdrop.billboards(view, Rect(x, y, x + 1, y + 1))
        boards = boards.take(boards.covers(point + NUDGE) & solids.below(boards.box, view.cut))
        if len(boards):
            heights, on_front = boards.heights(point, view)
            highest = max(highest, float(heights.max()))
            ground = view.ground(point)
            _, normal = solids.cast(
                boards.box[-1:], np.zeros(1, int), ground, view.direction, math.inf
            )
            place = ground + heights[-1] * view.direction
            index, cell, value = backdrop.describe(int(boards.tag[-1]), place)
            up = normal[0] if on_front[-1] else _UP
            hit = Hit(id, index, _triple(place), _triple(up), cell, value)
    return highest, hit


def _triple(values: Array) -> tuple[Any, Any, Any]:
    x, y, z = (values + 0).tolist()  # adding 0 turns -0.0 into 0.0
    return x, y, z


def _describe(scene: "Scene", row: int, inner: list[int]) -> tuple[int, Any, Any]:
    """A row's id, index and value."""
    table = scene.table
    id = table.owner.item(row)
    entry = scene.entries[id]
    if entry.surface:
        return id, *entry.surface.grid.describe(inner[:3])
    value = None
    if table.kind[row] == Kind.PLACED:
        _, _, value = _describe(table.assets[table.asset[row]].scene, inner[3], inner)
    return id, (row - entry.first) // entry.shape.rows_each, value


def first_met(scene: "Scene", screen: Array, view: View) -> Found:
    """The shape, maps aside, that shows at each of (m, 2) screen points that show any."""
    screen = screen + NUDGE
    rays = _Rays(view.ground(screen), view.direction, view.cut, SAME_PLANE / view.scale[2])
    reach = scene.table.reach(view)
    beam = view.beam(screen, np.full(2, reach + 1e-3))
    ray, row, kind = _candidates(scene, beam, view.cut)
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


def _points(scene: "Scene", found: Found, screen: Array, view: View) -> tuple[Array, Array, Array]:
    """The points, normals and cells of hits."""
    normal = found.normal
    normal[~normal.any(1)] = _UP
    nudged = view.ground(screen + NUDGE) + found.height[:, None] * view.direction
    # Back from the nudged ray to the one asked for, within the face's plane.
    step = np.append(view.to_ground @ -NUDGE, 0)
    slide = (dot(normal, step) / dot(normal, view.direction))[:, None] * view.direction
    point = nudged + step - slide
    kind = scene.table.kind[found.row]
    if (kind >= Kind.LINE).any():
        line, sprite = kind == Kind.LINE, kind == Kind.SPRITE
        if line.any():
            nearest, _ = line_strokes(scene.table.detail[found.row[line]], view).cast(screen[line])
            nudged[line] = point[line] = (
                view.ground(nearest[:, :2]) + nearest[:, 2:] * view.direction
            )
        box = scene.table.box[found.row[sprite]]
        nudged[sprite] = nudged[sprite].clip(box[:, :3] + 2e-6, box[:, 3:] - 2e-6)
    depth = np.maximum(np.abs(nudged).max(1, keepdims=True) * 1e-15, 1e-7)
    # Rounding far below a pixel turns 1.5000000000000002 into 1.5.
    point = point.round(10 + round(math.log10(view.tile_w)))
    return point, normal, np.floor(nudged - normal * depth).astype(np.int64)


def pick_all(scene: "Scene", screen: Array, view: View) -> list[Hit | None]:
    """A hit or None for each of (m, 2) screen points."""
    hits: list[Hit | None] = [None] * len(screen)
    for start in range(0, len(screen), _RAYS_AT_ONCE):
        part = screen[start : start + _RAYS_AT_ONCE]
        found = first_met(scene, part, view)
        point, normal, cell = _points(scene, found, part[found.ray], view)
        for i, (ray, row) in enumerate(zip(found.ray.tolist(), found.row.tolist(), strict=True)):
            id, index, value = _describe(scene, row, found.inner[i].tolist())
            place = _triple(point[i]), _triple(normal[i]), _triple(cell[i])
            hits[start + ray] = Hit(id, index, *place, value)
    for ray, hit in enumerate(hits if scene.backdrops else ()):
        height, tile = _on_backdrops(scene, screen[ray], view)
        if tile and (hit is None or hit.point[2] < height - 0.01 / view.scale[2]):
            hits[ray] = tile
    return hits
