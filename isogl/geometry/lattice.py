"""Grids of unit cubes: their exposed cells, merged faces and ray test."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product

import numpy as np

from isogl.geometry.cells import CLEAR, NO_CELLS, OPAQUE, Cells
from isogl.geometry.solids import TOP, box_crossings, front_normals
from isogl.space.arrays import Array, ramp

_CROSSINGS_AT_ONCE = 1 << 18
_ON_PLANE = 1e-6  # cells
_COVER_DISTANCES = 1, 2, 3, 4, 6, 9, 13, 18, 24
_LARGEST_GAP = 2
CLUSTER_SIZE = 2, 2, 3 * _LARGEST_GAP + 2
"""Four cells have three gaps, and the last may be two joined."""
FARTHEST_COVER = _COVER_DISTANCES[-1]


def exposed_cells(codes: Array, palette: Array | None, corner: Array, sides: int) -> Cells:
    """The cells of a block that have an exposed face among `sides`, in x, y, z order.

    codes: the block and a border of one cell. 0 is empty; the rest are indices into `palette`,
        or packed colours if there is none.
    corner: the grid index of the block's first cell.
    """
    flat = codes.ravel()
    filled = flat != 0
    if not filled.any():
        return NO_CELLS
    if palette is not None and palette[1:].min() >= OPAQUE:
        colors, opaque = None, filled
    else:
        colors = flat if palette is None else palette.take(flat)
        filled, opaque = filled & (colors > CLEAR), filled & (colors >= OPAQUE)
    _, depth, height = codes.shape
    strides = depth * height, height, 1
    steps = {s: strides[s % 3] * (1 if s < 3 else -1) for s in range(6) if sides >> s & 1}
    # In the flat array a neighbour is a fixed step away, so each test is one contiguous pass.
    start, stop = strides[0], len(flat) - strides[0]
    buried = np.ones(stop - start, bool)
    for step in steps.values():
        hidden = opaque[start + step : stop + step]
        if colors is not None:
            hidden = hidden | (colors[start + step : stop + step] == colors[start:stop])
        buried &= hidden
    shown = (filled[start:stop] > buried).reshape(-1, depth, height)
    shown[:, :: depth - 1] = shown[:, :, :: height - 1] = False
    places = shown.ravel().nonzero()[0] + start
    if not len(places):
        return NO_CELLS
    color = flat.take(places) if palette is None else palette.take(flat.take(places))
    around = places + np.array(list(steps.values()))[:, None]
    exposed = ~opaque.take(around)
    if colors is not None:
        exposed &= colors.take(around) != color
    columns = np.empty((6, len(places)), np.float32)
    rows = places // height
    columns[0] = sheets = rows // depth
    columns[1], columns[2] = rows - sheets * depth, places - rows * height
    columns[:3] += (corner - 1).astype(np.float32)[:, None]
    np.add(columns[:3], 1, out=columns[3:])
    bits = (exposed * np.array([[1 << side] for side in steps], np.uint8)).sum(0, np.uint8)
    return Cells.of(columns.T, color, bits)


def hidden_cells(places: Array, top_only: Array, opaque: Array, direction: Array) -> Array:
    """Flags for cells that nearer ones surely hide, at any zoom.

    A cube keeps its outline as it slides along the rays, so it is hidden if it comes to lie wholly
    in opaque cells.

    places: (3, n) indices into `opaque`, which reaches `FARTHEST_COVER` beyond them on the
        viewer's side.
    top_only: flags for cells of which no other face is exposed.
    """
    strides = np.array(opaque.strides)
    flat, starts = opaque.ravel(), strides @ places
    hidden = np.zeros(len(starts), bool)
    for distance in _COVER_DISTANCES:
        shift = direction * distance / np.abs(direction[:2]).max()
        if shift[2] > FARTHEST_COVER:
            break
        low, high = np.floor(shift + _ON_PLANE).astype(int), np.ceil(shift - _ON_PLANE).astype(int)
        covered = np.ones(len(starts), bool)
        for cell in product(*map(set, zip(low.tolist(), high.tolist(), strict=True))):
            is_opaque = flat.take(starts + strides @ cell)
            covered &= is_opaque if cell[2] == high[2] else is_opaque | top_only
        hidden |= covered
    return hidden


def join_tops(cells: Cells) -> Cells:
    """Opaque cells in x, y, z order, with each top one joined to a like one right below it."""
    box, color, sides = cells.box, cells.color, cells.sides
    upper = np.flatnonzero((sides[1:] >> TOP & 1 > 0) & (color[1:] == color[:-1])) + 1
    upper = upper[(box[upper, :3] - box[upper - 1, :3] == (0, 0, 1)).all(1)]
    joined = Cells(cells.records.copy())
    joined.box[upper, 2] -= 1
    joined.sides[upper] |= sides[upper - 1]
    return Cells(np.delete(joined.records, upper - 1, 0))


def clusters(cells: Cells) -> Array:
    """Opaque cells in (n, 4) groups of their numbers, each within `CLUSTER_SIZE` cells.

    A group with fewer cells repeats its first.
    """
    x, y, z = cells.box[:, :3].T.astype(np.int64)
    # Cells of 2x2 columns sort together, from the bottom up.
    keys = ((x - x.min()) // 2 << 42) + ((y - y.min()) // 2 << 21) + (z - z.min())
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-_LARGEST_GAP - 1) > _LARGEST_GAP)
    member = ramp(np.diff(starts, append=len(order))) & 3
    groups = order[member == 0, None].repeat(4, 1)
    groups[np.cumsum(member == 0) - 1, member] = order
    return groups


def merge_faces(cells: Cells) -> Cells:
    """The faces of one block's cells, joined into rectangles of one colour with one side each."""
    faces = cells.faces()
    if not len(faces.code):
        return NO_CELLS
    color, side = cells.color[faces.source], faces.code
    box = np.ascontiguousarray(faces.box.T)
    corner = box[:3].min(1, keepdims=True)
    for turn in (1, 2):
        each, along = np.arange(len(side)), (side + turn) % 3
        low = (box[:3] - corner).astype(np.int64)
        size = np.ceil(box[3:] - box[:3]).astype(np.int64)
        across = (side + 3 - turn) % 3
        place = low[along, each]
        # Faces that can join sort next to each other: they differ only in the lowest bits.
        line = low[side % 3, each] << 14 | low[across, each] << 7 | size[across, each]
        key = (color.astype(np.int64) << 31 | side << 28 | line << 7) + place
        order = np.argsort(key)
        starts = np.flatnonzero(np.diff(key[order], prepend=key[order[0]]) != 1)
        first, last = order[starts], order[np.append(starts[1:], len(order)) - 1]
        box = np.concatenate([box[:3, first], box[3:, last]])
        color, side = color[first], side[first]
    return Cells.of(box.T, color, 1 << side)


def walk(
    counts: Array,
    origins: Array,
    direction: Array,
    span: tuple[Array, Array],
    meet: Callable[[Array, Array, Array], Array],
) -> tuple[Array, Array, Array]:
    """Follow lines `origin + t * direction` down through a lattice of 2 or 3 dimensions.

    span: for each line, the greatest and the least t.
    meet: given cells (dimensions, m, k), and the (m, k) t at which the lines enter and leave them,
        returns the t of a hit in each, or -inf.
    Returns (m,) t or -inf, the (m, dimensions) cell, and the axis of the plane through which the
    hit was entered, or -1 if it lies on none.
    """
    enter, leave = span
    longest = max((enter - leave).tolist(), default=0)
    axes, strides, ways = _planes_ahead(tuple(counts.tolist()), tuple(direction.tolist()), longest)
    if len(origins) > 1 and len(origins) * len(axes) > _CROSSINGS_AT_ONCE:
        halves = slice(len(origins) // 2), slice(len(origins) // 2, None)
        parts = [walk(counts, origins[h], direction, (enter[h], leave[h]), meet) for h in halves]
        t, cell, axis = map(np.concatenate, zip(*parts, strict=True))
        return t, cell, axis
    sign, enter = np.sign(direction), enter[:, None]
    first = np.ceil((origins + enter * direction) * sign - _ON_PLANE) * sign - origins
    crossings = (first.take(axes, 1) - strides) / ways
    order = crossings.argsort()[:, ::-1]
    crossings.sort()
    bounds = np.minimum(np.maximum(crossings, leave[:, None]), enter)[:, ::-1]
    near, far = bounds[:, :-1], bounds[:, 1:]
    cells = origins.T[..., None] + (near + far) / 2 * direction[:, None, None]
    cells = np.minimum(np.maximum(cells, 0), counts[:, None, None] - 1).astype(np.intp)
    hits = meet(cells, near, far)
    hits[near - far <= 1e-12] = -np.inf
    each, best = np.arange(len(origins)), hits.argmax(1)
    t = hits[each, best]
    axis = axes[order[each, best]]
    axis[t < near[each, best]] = -1
    return t, cells[:, each, best].T, axis


def _planes_ahead(
    counts: tuple[int, ...], direction: tuple[float, ...], length: float
) -> tuple[Array, ...]:
    """For each plane that a line may cross: its axis, its distance from the first of that axis,
    and the line's step along that axis."""
    steps = (min(abs(way) * length + 3, n + 2) for way, n in zip(direction, counts, strict=True))
    return _planes_of(tuple(map(int, steps)), direction)


@lru_cache(maxsize=16)
def _planes_of(steps: tuple[int, ...], direction: tuple[float, ...]) -> tuple[Array, ...]:
    axes = np.repeat(np.arange(len(steps)), steps)
    ways = np.take(direction, axes)
    return axes, ramp(np.array(steps)) * np.sign(ways), ways


def cast_cubes(
    box: Array, filled: Callable[[Array], Array], origins: Array, direction: Array, start: float
) -> tuple[Array, Array, Array]:
    """As `solids.cast`, on cells in `box` that `filled` tests. Also returns the (m, 3) cells."""
    near, far = box_crossings(box[None], origins, direction)
    enter = np.minimum.reduce(near, 1, initial=start)
    span, counts = (enter, np.minimum(np.maximum.reduce(far, 1), enter)), box[3:].astype(int)
    t, cell, axis = walk(
        counts, origins, direction, span, lambda at, near, _: np.where(filled(at), near, -np.inf)
    )
    normals = front_normals(direction).take(axis, 0)
    if start < np.inf:
        normals[t >= start] = 0
    return t, normals, cell
