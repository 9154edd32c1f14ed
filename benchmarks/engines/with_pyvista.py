"""PyVista on EGL: unlit actors, and a cell picker with a locator for each."""

from typing import Any

import numpy as np
import pyvista
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkCommonDataModel import vtkStaticCellLocator
from vtkmodules.vtkRenderingCore import vtkActor, vtkCellPicker, vtkPolyDataMapper

from benchmarks.engines.meshes import MeshEngine
from benchmarks.world import TOWARD, Quads, World, right_handed


class Engine(MeshEngine):
    def __init__(self, world: World, size: tuple[int, int], mode: str) -> None:
        pyvista.global_theme.multi_samples, pyvista.global_theme.anti_aliasing = 0, None
        self._plotter = pyvista.Plotter(off_screen=True, window_size=size, lighting="none")
        self._plotter.enable_parallel_projection()
        self._size, self._window = size, self._plotter.render_window
        self._meshes: list[Any] = []
        self._picker = None
        super().__init__(world, mode)

    def add(self, quads: Quads, place: tuple[int, int] | None) -> Any:
        triangles = quads.triangles().astype(pyvista.ID_TYPE)
        mesh = pyvista.PolyData.from_regular_faces(quads.corners.reshape(-1, 3), triangles)
        mesh.point_data.set_scalars(quads.corner_colors(), "color")
        mapper, actor = vtkPolyDataMapper(), vtkActor()
        mapper.SetInputData(mesh)
        mapper.SetColorModeToDirectScalars()
        actor.SetMapper(mapper)
        actor.ForceOpaqueOn()
        actor.GetProperty().LightingOff()
        actor.GetProperty().SetInterpolationToFlat()
        self._plotter.renderer.AddActor(actor)
        self._meshes.append(mesh)
        return mesh

    def rewrite(self, mesh: Any, corners: np.ndarray) -> None:
        mesh.points[:] = corners.reshape(-1, 3)

    def look(self, centre: np.ndarray, scale: float) -> None:
        camera, radius = self._plotter.renderer.GetActiveCamera(), self.world.radius
        camera.SetFocalPoint(*right_handed(centre))
        camera.SetPosition(*right_handed(centre + 2 * radius * TOWARD))
        camera.SetViewUp(0, 0, 1)
        camera.SetParallelScale(self._size[1] / 2 / scale)
        camera.SetClippingRange(0.5 * radius, 3.5 * radius)

    def draw(self) -> None:
        self._window.Render()
        self._window.WaitForCompletion()

    def image(self) -> np.ndarray:
        (width, height), pixels = self._size, vtkUnsignedCharArray()
        self._window.Render()
        self._window.GetRGBACharPixelData(0, 0, width - 1, height - 1, 1, pixels, 0)
        return vtk_to_numpy(pixels).reshape(height, width, 4)[::-1]

    def pick(self, x: float, y: float) -> bool:
        if self._picker is None:
            self._picker = vtkCellPicker()
            self._picker.SetTolerance(1e-6)
            for mesh in self._meshes:
                locator = vtkStaticCellLocator()
                locator.SetDataSet(mesh)
                locator.BuildLocator()
                self._picker.AddLocator(locator)
        return bool(self._picker.Pick(x, self._size[1] - y, 0, self._plotter.renderer))
