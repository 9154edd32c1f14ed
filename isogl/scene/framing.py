"""Choosing the size and the projection of a picture that holds a scene."""

from collections.abc import Iterator

import numpy as np

from isogl.geometry import solids
from isogl.scene.layers import billboards_of
from isogl.scene.scene import Scene
from isogl.scene.table import PAGE
from isogl.shapes.base import Kind
from isogl.shapes.line import line_strokes
from isogl.space.arrays import Array, Size, as_size
from isogl.space.boxes import enclose
from isogl.space.projection import Projection, clean_tile_width
from isogl.space.view import View

DEFAULT_SIZE = (1920, 1080)


def frame(
    scene: Scene, size: Size | None, projection: Projection | None, margin: int = 0
) -> tuple[Size, Projection]:
    """Complete a request for a picture.

    Size alone: fitted. Projection alone: the picture just holds the scene and `margin` pixels
    around it. Neither: as for the scene's own projection, or else fitted to 1920x1080.
    """
    if size is not None and projection is not None:
        return as_size(size), scene.view_for(projection)
    if size is None and (projection is not None or scene.projection):
        return _holding(scene, scene.view_for(projection), margin)
    size = as_size(DEFAULT_SIZE if size is None else size)
    return size, fit(scene, size, scene.view_for(None), margin)


def fit(scene: Scene, size: Size, projection: Projection, margin: int = 0) -> Projection:
    """`projection.fit` to the scene's bounds, and smaller if pictures or lines reach past them."""
    projection = projection.fit(scene.bounds, size)
    if not (scene.backdrops or scene.table.reach(projection.view) or margin):
        return projection
    room = np.maximum(np.array(size) - 2 * margin, 1)
    for _ in range(8):  # labels and lines do not shrink with the rest
        extent = screen_extent(scene, projection.view, tight=False)
        if extent is None or ((extent[:2] >= margin) & (extent[2:] <= room + margin)).all():
            break
        shift = np.round((np.array(size) - extent[:2] - extent[2:]) / 2)
        projection = projection.panned(*shift.tolist())
        if (span := float(((extent[2:] - extent[:2] + 2) / room).max())) > 1:
            tile_w = clean_tile_width(projection.tile_w / min(span * 1.02, 1e3))
            projection = projection.with_tile(tile_w, about=(size[0] / 2, size[1] / 2))
            projection = projection.replace(origin=tuple(np.round(projection.origin).tolist()))
    return projection


def _holding(scene: Scene, projection: Projection, margin: int) -> tuple[Size, Projection]:
    extent = screen_extent(scene, projection.view)
    if extent is None:
        return (1, 1), projection
    low, high = np.floor(extent[:2] + 1e-4) - margin, np.ceil(extent[2:] - 1e-4) + margin
    size = as_size(np.maximum(high - low, 1).clip(max=1e18).astype(int).tolist())
    return size, projection.panned(*(-low).tolist())


def screen_extent(scene: Scene, view: View, tight: bool = True) -> Array | None:
    """Left, top, right and bottom of all that a scene paints, or None if that is nothing.

    tight: follow the surface of each grid, and not just its bounds.
    """
    extents = [backdrop.screen_extent(view) for backdrop in scene.backdrops.values()]
    for start in range(0, len(scene.table), PAGE):
        rows = np.arange(start, min(start + PAGE, len(scene.table)))
        rows = rows[scene.table.visible(rows, view.cut)]
        extents += [enclose(part) for part in _extents(scene, rows, view, tight) if len(part)]
    return enclose(np.array(extents)) if extents else None


def _extents(scene: Scene, rows: Array, view: View, tight: bool) -> Iterator[Array]:
    table = scene.table
    kind = table.kind[rows]
    box = table.box.take(rows[(kind == solids.BRICK) | (kind == Kind.PLACED)], 0)
    np.minimum(box[:, 5], view.cut, out=box[:, 5])
    yield view.extents(box)
    slanted = (kind > solids.BRICK) & (kind < Kind.LINE)
    box = table.box[rows[slanted]]
    for height in (box[:, 2], np.minimum(box[:, 5], view.cut)):
        yield view.extents(solids.sections(box, kind[slanted], height))
    if len(lines := rows[kind == Kind.LINE]):
        strokes = line_strokes(table.detail[lines], view)
        for end in (strokes.start, strokes.end):
            yield end[:, [0, 1, 0, 1]] + strokes.radius[:, None] * (-1, -1, 1, 1)
    for pictures in (Kind.SPRITE, Kind.LABEL):
        if len(own := rows[kind == pictures]):
            yield billboards_of(table, own, view).extents()
    for row in rows[kind == Kind.GRID]:
        surface = scene.surface_of(row)
        grid = surface.grid
        if tight:
            sides = solids.sides_facing(view.direction)
            for patch in surface.everything(sides, grid.local_height(view.cut), merged=False):
                for cells in (patch.opaque, patch.translucent):
                    yield view.extents(grid.to_world(cells.box))
        elif (occupied := surface.occupied()) is not None:
            yield view.extents(grid.to_world(occupied)[None])
