"""pygfx on wgpu. It does no frustum culling, so chunks that are out of view are hidden here."""

from typing import Any

import numpy as np
import pygfx
import wgpu
from rendercanvas.offscreen import RenderCanvas

from benchmarks.engines.meshes import MeshEngine
from benchmarks.world import RIGHT, TOWARD, UP, Quads, World, right_handed

_MOST_QUADS = 1_200_000  # a storage buffer holds 128 MiB
_ACROSS = right_handed(np.array([RIGHT, UP], np.float32))
_LINEAR = ((np.arange(256, dtype=np.float32) / 255 + 0.055) / 1.055) ** 2.4


class Engine(MeshEngine):
    def __init__(self, world: World, size: tuple[int, int], mode: str) -> None:
        self._size, self._canvas = size, RenderCanvas(size=size, pixel_ratio=1)
        self._renderer = pygfx.WgpuRenderer(
            self._canvas, pixel_ratio=1, pixel_filter="nearest", ppaa="none", sort_objects=False
        )
        self._scene = pygfx.Scene()
        depths = 0.5 * world.radius, 3.5 * world.radius
        self._camera = pygfx.OrthographicCamera(*size, depth_range=depths)
        self._camera.world.reference_up = 0, 0, 1
        self._camera.local.position = TOWARD
        self._camera.look_at((0, 0, 0))
        self._material = pygfx.MeshBasicMaterial(
            color_mode="face", pick_write=True, alpha_mode="solid"
        )
        self._culls = mode == "chunks"
        self._chunks: list[Any] = []
        self._extents: list[Any] = []
        super().__init__(world, mode)
        self._canvas.request_draw(lambda: self._renderer.render(self._scene, self._camera))
        self._fence = self._renderer.device.create_buffer(size=4, usage=wgpu.BufferUsage.COPY_SRC)

    def add(self, quads: Quads, place: tuple[int, int] | None) -> Any:
        for start in range(0, len(quads.corners), _MOST_QUADS):
            corners, colors = (column[start : start + _MOST_QUADS] for column in quads)
            points = corners.reshape(-1, 3)
            indices = np.arange(len(points), dtype=np.int32).reshape(-1, 4)
            geometry = pygfx.Geometry(positions=points, indices=indices, colors=_LINEAR[colors])
            mesh = pygfx.Mesh(geometry, self._material)
            self._scene.add(mesh)
            if place and self._culls:
                seen = _ACROSS @ points.T
                self._chunks.append(mesh)
                self._extents.append((seen.min(1), seen.max(1)))
        return geometry.positions

    def rewrite(self, mesh: Any, corners: np.ndarray) -> None:
        mesh.set_data(corners.reshape(-1, 3))

    def look(self, centre: np.ndarray, scale: float) -> None:
        span, centre = np.divide(self._size, scale), right_handed(centre)
        self._camera.width, self._camera.height = span
        self._camera.local.position = centre + 2 * self.world.radius * TOWARD
        offsets = np.reshape(self._extents, (-1, 2, 2)) - _ACROSS @ centre
        shown = ((offsets[:, 0] < span / 2) & (offsets[:, 1] > -span / 2)).all(1)
        for mesh, is_shown in zip(self._chunks, shown.tolist(), strict=True):
            mesh.visible = is_shown

    def draw(self) -> None:
        self._renderer.render(self._scene, self._camera, flush=False, clear=True)
        self._renderer.device.queue.read_buffer(self._fence)

    def image(self) -> np.ndarray:
        return np.asarray(self._canvas.draw())

    def pick(self, x: float, y: float) -> bool:
        return self._renderer.get_pick_info((x, y))["world_object"] is not None
