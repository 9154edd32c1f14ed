"""Draw calls for rows of solids."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from isogl.geometry import solids
from isogl.geometry.cache import BoundedCache
from isogl.geometry.cells import Cells
from isogl.geometry.order import paint_order
from isogl.gl import vertices
from isogl.gl.device import Batch, Device, Mesh
from isogl.gl.stage import OVERSCAN, Lattice, Stage
from isogl.gl.vertices import Placement
from isogl.scene.table import PAGE, Table
from isogl.space.arrays import Array
from isogl.space.boxes import Rect

CACHE_BYTES = 256 << 20
_LARGEST_SPECK = 40
"""Pixels. Solids that are usually smaller are drawn faster as specks than as faces."""
_SOLIDS_AT_ONCE = 8192
_MOST_KEPT = CACHE_BYTES // 40
_MOST_PAINTED = 2048
"""More solids take longer to sort than a depth buffer takes to settle them."""


class _Page(NamedTuple):
    """Specks that stay on the GPU, and what they were made from."""

    stamp: int
    lattice: Lattice
    rows: Array
    largest: Array
    batch: Batch


class SolidBatches:
    """Turns solids into draw calls. Pages of specks are kept, for a zoom or a turn to reuse."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._pages: BoundedCache[int, _Page] = BoundedCache(CACHE_BYTES, _release)
        self._painting: tuple[object, Batch | None] = None, None
        self._every: tuple[object, Batch | None] = None, None

    def release(self) -> None:
        self._pages.clear()
        self._painting = self._every = None, None

    def of(
        self, table: Table, rows: Array, stage: Stage, rect: Rect, blended: bool
    ) -> Iterator[Batch]:
        """Opaque rows must ascend. Blended ones are drawn in the order given."""
        width, height = _usual_size(table, rows, stage)
        part = vertices.part_size(width)
        as_specks = blended or max(width, height) < _LARGEST_SPECK
        if as_specks and len(rows) <= _SOLIDS_AT_ONCE:
            yield self._specks(table, rows, stage, rect, part, keep=False)
        elif as_specks:
            paged = not blended
            starts = np.arange(0, len(table), PAGE)
            cuts = np.searchsorted(rows, starts[1:]) if paged else range(PAGE, len(rows), PAGE)
            for page in np.split(rows, cuts):
                if len(page):
                    # Pages that do not all fit would push each other out unused.
                    keep = paged and len(page) > _SOLIDS_AT_ONCE and len(rows) <= _MOST_KEPT
                    yield self._specks(table, page, stage, rect, part, keep)
        else:
            for start in range(0, len(rows), _SOLIDS_AT_ONCE):
                some = rows[start : start + _SOLIDS_AT_ONCE]
                yield _faces(table, some, stage, True) or self._specks(
                    table, some, stage, rect, OVERSCAN, False
                )

    def every(self, table: Table, first: int, stage: Stage, rect: Rect) -> Batch:
        """The few opaque solids from a row to the last. Small bricks refill their last batch."""
        rows = slice(first, len(table))
        box, kinds = stage.local(table.box[rows]), table.kind[rows].tobytes()
        key = stage, rect, first, kinds, table.assets, table.asset[rows].tobytes()
        longest = np.maximum.reduce(box[:, 3:] - box[:, :3], None)
        is_plain = set(kinds) == {solids.BRICK} and longest * stage.view.cube_span < OVERSCAN - 1
        last_key, batch = self._every
        if batch and is_plain and key == last_key:
            cells = Cells(batch.vertices[0][1])
            cells.box[:], cells.color[:] = box, table.color[rows]
            return batch
        batch = self._specks(table, np.arange(first, len(table)), stage, rect, OVERSCAN, False)
        self._every = key, batch if is_plain else None
        for _, unchanging in batch.vertices[1:]:
            unchanging.flags.writeable = False
        return batch

    def in_painting_order(self, table: Table, rows: Array, stage: Stage) -> Batch | None:
        """Large opaque solids as faces from far to near, if that order alone is right.

        The order holds at any zoom, so the last answer is kept.
        """
        view = stage.view
        if len(rows) > _MOST_PAINTED or max(_usual_size(table, rows, stage)) < _LARGEST_SPECK:
            return None
        stamps = tuple(table.stamps.values())
        key = stamps, rows.tobytes(), view.direction.round(7).tobytes(), view.cut, stage.lattice
        if key != self._painting[0]:
            box = table.box.take(rows, 0)
            order = paint_order(box, view, view.extents(box), np.zeros(len(box), bool))
            is_tangled = len(order.sequence[order.tangle])
            faces = None if is_tangled else _faces(table, rows[order.sequence], stage, False)
            self._painting = key, faces
        return self._painting[1]

    def _specks(
        self, table: Table, rows: Array, stage: Stage, rect: Rect, part: int, keep: bool
    ) -> Batch:
        uniforms = Placement().uniforms(rect, part)
        number = int(rows[0]) // PAGE
        page = self._pages.get(number) if keep else None
        if (
            page
            and (page.stamp, page.lattice) == (table.stamps[number], stage.lattice)
            and vertices.pixel_size(page.largest, stage.view).max() < part - 1
            and np.array_equal(page.rows, rows)
        ):
            return page.batch._replace(uniforms=uniforms)
        box, kind = table.box.take(rows, 0), table.kind.take(rows)
        box -= stage.box_anchor
        each = [(vertices.ORDERS, np.add(rows, 1, dtype=np.uint32, casting="unsafe"))]
        if has_slants := np.count_nonzero(kind):
            each.append((vertices.WALLS, vertices.wall_records(box, kind, stage)))
        shading = table.shadings(rows).astype(np.float32)
        alike = [(vertices.ONE_SHADING, shading)] if len(shading) == 1 else []
        each += [] if alike else [(vertices.SHADINGS, shading)]
        stage.lattice.snap(box)
        if len(box) < 256:
            largest = np.maximum.reduce(box[:, 3:] - box[:, :3])
        else:
            largest = np.array([(box[:, axis + 3] - box[:, axis]).max() for axis in range(3)])
        oversize = max(vertices.pixel_size(largest, stage.view).tolist()) >= part - 1
        if oversize:
            box.clip(-stage.lattice.reach, stage.lattice.reach, out=box)
            np.minimum(box[:, 5], stage.cut, out=box[:, 5])
        cells = Cells.of(box, table.color.take(rows), 0)
        if oversize:
            cells, source = vertices.in_parts(cells, box, stage, rect, part)
            each = [(layout, data.take(source, 0)) for layout, data in each]
        buffers = [(vertices.SPECKS, cells.records), *each, *alike]
        features = vertices.SLANTED if has_slants else frozenset()
        batch = Batch("speck", len(cells.records), buffers, features, uniforms)
        if keep and not oversize:
            mesh = Mesh(self._device.gl, (layout for layout, _ in buffers)).fill(buffers)
            batch = batch._replace(vertices=(), mesh=mesh)
            page = _Page(table.stamps[number], stage.lattice, rows.astype(np.int32), largest, batch)
            self._pages.put(number, page, sum(data.nbytes for _, data in buffers) + 4 * len(rows))
        return batch


def _usual_size(table: Table, rows: Array, stage: Stage) -> list[float]:
    """The median width and height on the screen, from a sample."""
    sample = table.box.take(rows[:: len(rows) // 64 + 1], 0)
    sizes = vertices.pixel_size(sample[:, 3:] - sample[:, :3], stage.view)
    sizes.sort(axis=0)
    return sizes[len(sizes) // 2].tolist()


def _release(page: _Page) -> None:
    assert page.batch.mesh
    page.batch.mesh.release()


def _faces(table: Table, rows: Array, stage: Stage, near_first: bool) -> Batch | None:
    """Tessellate solids; or None if a slanted one would have to be cut, which a speck can be."""
    view, reach = stage.view, stage.lattice.reach
    exact, kind = table.box.take(rows, 0) - stage.box_anchor, table.kind.take(rows)
    top = min(reach, stage.cut)
    box = np.minimum(np.maximum(exact, -reach), (reach, reach, top) * 2)
    has_slants = kind.any()
    if has_slants and (box != exact)[kind != solids.BRICK].any():
        return None
    faces = solids.tessellate(box, kind, view.direction)
    slants = vertices.slant_planes(faces.slants(), stage) if has_slants else None
    stage.lattice.snap(faces.box)
    if near_first:
        order = vertices.near_to_far(faces, slants, view)
        faces, slants = faces.take(order), None if slants is None else slants[order]
    rows = rows[faces.source]
    shading = table.shadings(rows) if len(rows) else np.ones((1, 3))
    return vertices.face_batch(faces, table.color[rows], rows + 1, shading, stage, slants)
