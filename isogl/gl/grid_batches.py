"""Draw calls for the part of a grid that is in view."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from isogl.geometry import solids
from isogl.geometry.cache import BoundedCache
from isogl.geometry.cells import Cells
from isogl.geometry.lattice import CLUSTER_SIZE, join_tops
from isogl.gl import vertices
from isogl.gl.device import Batch, Device, Mesh
from isogl.gl.stage import OVERSCAN, Stage
from isogl.gl.vertices import Placement
from isogl.shapes.surface import District, Patch, Surface
from isogl.space.arrays import Array
from isogl.space.boxes import Rect

CACHE_BYTES = 128 << 20
_ENTRY_BYTES = 16 << 10
_WIDEST_SPECK = 14
"""Pixels. A narrower cell is drawn faster as a speck than as its one or two exposed faces."""
_WIDEST_CLUSTERED = 6
"""Pixels. Narrower cells are drawn faster still four at a time."""
_WORTH_MERGING = 1 << 16
"""Pixels. A smaller rectangle shows so little of each block that merging its faces does not pay."""
_CELLS_AT_ONCE = 12288
_WORTH_KEEPING = 4096
_CROWDED = 40_000
"""So many cells in a district cover it several times over, so most are hidden."""
_MASKED = frozenset({"MASKED"})
_ALIKE = vertices.ONE_ORDER, vertices.ONE_SHADING


class _Kept(NamedTuple):
    """A district's unhidden cells on the GPU; or no mesh, if it has been drawn only once."""

    state: int
    mesh: Mesh | None = None
    size: int = 0

    def release(self) -> None:
        if self.mesh:
            self.mesh.release()


class _Job:
    """One grid in one rectangle."""

    def __init__(self, surface: Surface, row: int, stage: Stage, rect: Rect, blended: bool):
        self.surface, self.row, self.stage = surface, row, stage
        self.rect, self.blended = rect, blended
        self.grid = grid = surface.grid
        view = stage.view
        self.beam = view.beam_of(rect, 0.1).in_grid(grid.pos, grid.cell)
        self.sides, self.cut = solids.sides_facing(view.direction), grid.local_height(view.cut)
        width = vertices.pixel_size(grid.cell, view).item(0)
        self.as_faces = width > _WIDEST_SPECK and not blended
        self.part = vertices.part_size(width)
        self.as_clusters = width < _WIDEST_CLUSTERED and self.span(CLUSTER_SIZE) < OVERSCAN - 1

    @property
    def direction(self) -> Array:
        """Toward the viewer, in cells."""
        return self.stage.view.direction / self.grid.cell

    @cached_property
    def key(self) -> Hashable:
        """All that a district's kept cells depend on, but for the grid's state."""
        way = (self.direction / self.direction[2]).round(7).tobytes()
        return self.row, way, self.cut, self.as_clusters

    def span(self, cells: tuple[float, float, float]) -> float:
        """The pixels along the longer side of a box of cells."""
        return max(vertices.pixel_size(self.grid.cell * cells, self.stage.view).tolist())

    def fits(self, height: float) -> bool:
        """Whether a column of that many cells can be drawn as one speck."""
        return self.span((1, 1, height)) < self.part - 1

    def patches(self, district: District) -> list[Patch]:
        merged = self.as_faces and (self.rect.area >= _WORTH_MERGING or None)
        return [self.surface.patch(b, self.sides, self.cut, merged) for b in district.blocks]

    def batch(self, patches: list[Patch], cull: bool) -> Batch:
        """For patches that come from near to far. cull: leave out cells that are not in view."""
        grid, stage = self.grid, self.stage
        if self.blended:
            parts = [patch.translucent.far_to_near(stage.view.direction) for patch in patches[::-1]]
        else:
            parts = [patch.opaque for patch in patches]
        cells = Cells.joined(parts)
        if cull:
            is_seen = self.beam.may_meet(cells.box, max(grid.extent.tolist()))
            cells = Cells(cells.records.compress(is_seen, 0))
        if self.as_faces:
            faces = cells.faces()
            box = stage.local(grid.to_world(faces.box))
            if stage.view.cut < np.inf:  # as in speck.vert
                box[box[:, 5] > stage.cut - 2 * stage.lattice.step, 5] = stage.cut
            faces = faces._replace(box=box.clip(-stage.lattice.reach, stage.lattice.reach))
            color, shading = cells.color[faces.source], grid.shading.factors[None]
            return vertices.face_batch(faces, color, self.row + 1, shading, stage, None)
        if not self.fits(max(patch.tallest for patch in patches)):
            box = Placement.of_grid(grid.pos, grid.cell, stage).apply(cells.box)
            cells, _ = vertices.in_parts(cells, box, stage, self.rect, self.part)
        buffers = [(vertices.SPECKS, cells.records), *self.specks.vertices]
        return self.specks._replace(size=len(cells.records), vertices=buffers)

    def kept(self, mesh: Mesh, count: int) -> Batch:
        """For specks or clusters that are on the GPU."""
        batch = self.specks._replace(size=count, mesh=mesh)
        if not self.as_clusters:
            return batch
        return batch._replace(program="cluster", uniforms=batch.uniforms | {"part_size": OVERSCAN})

    @cached_property
    def specks(self) -> Batch:
        """All of a batch but its cells."""
        alike = [
            (vertices.ONE_ORDER, np.array([self.row + 1], np.uint32)),
            (vertices.ONE_SHADING, self.grid.shading.factors.astype(np.float32)),
        ]
        placement = Placement.of_grid(self.grid.pos, self.grid.cell, self.stage)
        features = _MASKED if self.blended else frozenset()
        if not self.stage.lattice.holds(self.grid.cell):
            features |= {"SNAPPED"}
        return Batch("speck", 0, alike, features, placement.uniforms(self.rect, self.part))


class GridBatches:
    """Turns grids into draw calls. Districts that are seen from far out are kept, for a zoom."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._kept: BoundedCache[Hashable, _Kept] = BoundedCache(CACHE_BYTES, _Kept.release)

    def release(self) -> None:
        self._kept.clear()

    def of(
        self, surface: Surface, row: int, stage: Stage, rect: Rect, blended: bool
    ) -> Iterator[Batch]:
        """The opaque cells, near to far by blocks; or the translucent ones, far to near."""
        job = _Job(surface, row, stage, rect, blended)
        is_far = job.grid.IS_LATTICE and not (job.as_faces or blended)
        is_far = is_far and job.fits(height=2)
        districts = surface.districts(job.beam, stage.view.direction, round_up=is_far)
        waiting: list[Patch] = []
        for district in districts[::-1] if blended else districts:
            if district.is_whole:
                yield self._whole(job, district)
                continue
            patches = job.patches(district)
            waiting = patches + waiting if blended else waiting + patches
            if sum(patch.size for patch in waiting) >= _CELLS_AT_ONCE:
                yield job.batch(waiting, cull=True)
                waiting = []
        if waiting:
            yield job.batch(waiting, cull=True)

    def _whole(self, job: _Job, district: District) -> Batch:
        """Hidden cells are sought once a view's direction has been seen to last."""
        key = district.blocks, job.key
        kept, state = self._kept.get(key), job.surface.state
        kept = kept if kept and kept.state == state else None
        if kept and kept.mesh:
            return job.kept(kept.mesh, kept.size)
        patches = job.patches(district)
        size = sum(len(patch.opaque.records) for patch in patches)
        if size < (_WORTH_KEEPING if kept else _CROWDED):
            self._kept.put(key, _Kept(state), _ENTRY_BYTES)
            return job.batch(patches, cull=False)
        cells = Cells.joined([patch.opaque for patch in patches])
        shown = join_tops(job.grid.unhidden(cells, job.direction, job.cut))
        shown = shown if len(shown.records) else Cells(cells.records[:1])  # no buffer can be empty
        layout = vertices.CLUSTERS if job.as_clusters else vertices.SPECKS
        records = vertices.cluster_records(shown) if job.as_clusters else shown.records
        mesh = Mesh(self._device.gl, (layout, *_ALIKE)).fill([(layout, records)])
        self._kept.put(key, _Kept(state, mesh, len(records)), records.nbytes + _ENTRY_BYTES)
        return job.kept(mesh, len(records))
