"""Panda3D on EGL: vertex colours, no lights, and chunks in a tree for its frustum culling."""

import ctypes
from typing import Any

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d import core

from benchmarks.engines.meshes import MeshEngine
from benchmarks.world import TOWARD, Quads, World, right_handed

_SETTINGS = {
    "load-display": "p3headlessgl",
    "window-type": "offscreen",
    "audio-library-name": "null",
    "sync-video": "0",
    "depth-bits": "24",
    "color-bits": "8 8 8",
    "alpha-bits": "8",
    "textures-power-2": "none",
    "model-cache-dir": "",
    "bounds-type": "box",
}


def _vertex_format() -> Any:
    layout, geom = core.GeomVertexFormat(), core.Geom
    layout.add_array(core.GeomVertexArrayFormat("vertex", 3, geom.NT_float32, geom.C_point))
    layout.add_array(core.GeomVertexArrayFormat("color", 4, geom.NT_uint8, geom.C_color))
    return core.GeomVertexFormat.register_format(layout)


class Engine(MeshEngine):
    CHUNK = 16

    def __init__(self, world: World, size: tuple[int, int], mode: str) -> None:
        for name, value in {**_SETTINGS, "win-size": "{} {}".format(*size)}.items():
            core.load_prc_file_data("", f"{name} {value}")
        self._size, self._base, self._format = size, ShowBase(), _vertex_format()
        self._base.disable_mouse()
        self._lens = core.OrthographicLens()
        self._base.cam.node().set_lens(self._lens)
        bins = core.CullBinManager.get_global_ptr()
        bins.set_bin_type("opaque", bins.BT_front_to_back)
        self._districts: dict[Any, Any] = {}
        super().__init__(world, mode)
        self._ray, collider = core.CollisionRay(), core.CollisionNode("ray")
        collider.add_solid(self._ray)
        collider.set_from_collide_mask(core.GeomNode.get_default_collide_mask())
        collider.set_into_collide_mask(0)
        self._hits, self._picker = core.CollisionHandlerQueue(), core.CollisionTraverser()
        self._picker.add_collider(self._base.cam.attach_new_node(collider), self._hits)
        self._texture = core.Texture()
        self._base.win.add_render_texture(self._texture, core.GraphicsOutput.RTM_triggered_copy_ram)
        self._finish = ctypes.CDLL("libOpenGL.so.0").glFinish

    def add(self, quads: Quads, place: tuple[int, int] | None) -> Any:
        vertices = core.GeomVertexData("", self._format, core.Geom.UH_static)
        vertices.modify_array_handle(0).copy_data_from(quads.corners)
        vertices.modify_array_handle(1).copy_data_from(quads.corner_colors())
        triangles = core.GeomTriangles(core.Geom.UH_static)
        triangles.set_index_type(core.Geom.NT_uint32)
        triangles.modify_vertices().modify_handle().copy_data_from(quads.triangles())
        geom, node = core.Geom(vertices), core.GeomNode("")
        geom.add_primitive(triangles)
        node.add_geom(geom)
        district = place and (place[0] // 8, place[1] // 8)
        if district not in self._districts:
            self._districts[district] = self._base.render.attach_new_node("")
        self._districts[district].attach_new_node(node)
        return node

    def rewrite(self, mesh: Any, corners: np.ndarray) -> None:
        mesh.modify_geom(0).modify_vertex_data().modify_array_handle(0).copy_data_from(corners)

    def look(self, centre: np.ndarray, scale: float) -> None:
        radius = self.world.radius
        self._lens.set_film_size(self._size[0] / scale, self._size[1] / scale)
        self._lens.set_near_far(0.5 * radius, 3.5 * radius)
        self._base.cam.set_pos_hpr(tuple(right_handed(centre + 2 * radius * TOWARD)), (135, -30, 0))

    def draw(self) -> None:
        self._base.graphicsEngine.render_frame()
        self._finish()

    def image(self) -> np.ndarray:
        self._base.win.trigger_copy()
        self._base.graphicsEngine.render_frame()
        pixels = np.frombuffer(self._texture.get_ram_image(), np.uint8)
        return pixels.reshape(*self._size[::-1], -1)[::-1, :, 2::-1]

    def pick(self, x: float, y: float) -> bool:
        width, height = self._size
        self._ray.set_from_lens(self._base.cam.node(), 2 * x / width - 1, 1 - 2 * y / height)
        self._picker.traverse(self._base.render)
        self._hits.sort_entries()
        return self._hits.get_num_entries() > 0
