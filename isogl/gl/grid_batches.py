"""Draw calls for the part of a grid that is in view."""

from collections.abc import Iterator

import numpy as np

from isogl.geometry import solids
from isogl.geometry.cells import Cells
from isogl.gl import vertices
from isogl.gl.device import Batch
from isogl.gl.stage import Stage
from isogl.gl.vertices import Placement
from isogl.shapes.surface import Surface
from isogl.space.arrays import Array
from isogl.space.boxes import Rect

_WIDEST_SPECK = 14
"""Pixels. A narrower cell is drawn faster as a speck than as its one or two exposed faces."""
_CELLS_AT_ONCE = 12288
_MASKED = frozenset({"MASKED"})


def grid_batches(
    surface: Surface, row: int, stage: Stage, rect: Rect, blended: bool
) -> Iterator[Batch]:
    """The opaque cells, near to far by blocks; or the translucent ones, far to near."""
    grid, view = surface.grid, stage.view
    width = float(vertices.pixel_size(grid.cell, view)[0])
    as_faces = width > _WIDEST_SPECK
    placement = Placement.of_grid(grid.pos, grid.cell, stage)
    shading = grid.shading.factors[None]
    part = vertices.part_size(width)
    for cells, tallest in _cells_in_view(surface, stage, rect, as_faces, blended):
        if as_faces and not blended:
            faces = cells.faces()
            box = stage.local(grid.to_world(faces.box))
            faces = faces._replace(box=box.clip(-stage.lattice.reach, stage.lattice.reach))
            yield vertices.face_batch(
                faces, cells.color[faces.source], row + 1, shading, stage, None
            )
            continue
        if vertices.pixel_size(grid.cell * (1, 1, tallest), view).max() >= part - 1:
            cells, _ = vertices.in_parts(cells, placement.apply(cells.box), stage, rect, part)
        buffers = [
            (vertices.SPECKS, cells.records),
            (vertices.ONE_ORDER, np.array([row + 1], np.uint32)),
            (vertices.ONE_SHADING, shading.astype(np.float32)),
        ]
        features = _MASKED if blended else frozenset()
        yield Batch("speck", len(cells.records), buffers, features, placement.uniforms(rect, part))


def _cells_in_view(
    surface: Surface, stage: Stage, rect: Rect, merged: bool, blended: bool
) -> Iterator[tuple[Cells, float]]:
    """Cells in groups that are worth a draw call, each with the height of its tallest."""
    grid, view = surface.grid, stage.view
    beam = view.beam_of(rect, 0.1).in_grid(grid.pos, grid.cell)
    sides, cut = solids.sides_facing(view.direction), grid.local_height(view.cut)
    blocks, boxes = surface.blocks(beam, view.direction)
    ordered = list(zip(blocks.tolist(), beam.holds(boxes).tolist(), strict=True))
    group: list[Array] = []
    count, tallest, reaches_out = 0, 0.0, False
    for number, (block, inside) in enumerate(reversed(ordered) if blended else ordered, 1):
        patch = surface.patch(block, sides, cut, merged)
        cells = patch.translucent.far_to_near(view.direction) if blended else patch.opaque
        if len(cells.records):
            group.append(cells.records)
            count, tallest = count + len(cells.records), max(tallest, patch.tallest)
            reaches_out |= not inside
        if group and (count >= _CELLS_AT_ONCE or number == len(ordered)):
            cells = Cells(np.concatenate(group))
            if reaches_out:
                cells = Cells(cells.records[beam.meets(cells.box)])
            yield cells, tallest
            group, count, tallest, reaches_out = [], 0, 0.0, False
