"""isogl, through its public names."""

import numpy as np

import isogl as iso
from benchmarks.world import World


class Engine:
    def __init__(self, world: World, size: tuple[int, int], mode: str) -> None:
        self._world, self._renderer = world, iso.Renderer(size)
        if world.is_grid:
            shapes = [iso.Voxels(world.arrays["grid"], world.arrays["palette"])]
        else:
            makers = iso.Brick, iso.Pyramid, lambda *columns: iso.Slope(*columns, rises="-x")
            shapes = [make(*made) for make, made in zip(makers, world.solids(), strict=False)]
        self._scene = iso.Scene(shapes)
        self._movers: int | None = None

    def look(self, centre: np.ndarray, scale: float) -> None:
        lens = round(scale * 2**0.5, 9), round(scale / 2**0.5, 9), scale * 0.75**0.5
        origin = np.divide(self._renderer.size, 2) - iso.Projection((0, 0), *lens).project(centre)
        self._projection = iso.Projection(tuple(origin.round(6).tolist()), *lens)

    def draw(self) -> None:
        self._renderer.draw(self._scene, self._projection)

    def image(self) -> np.ndarray:
        return self._renderer.render(self._scene, self._projection)

    def pick(self, x: float, y: float) -> bool:
        return self._scene.pick((x, y), self._projection) is not None

    def edit(self, height: int) -> None:
        world = self._world
        if world.is_grid:
            x, y, z = world.site[:3].tolist()
            column = np.arange(world.extent[2] - z) < height
            self._scene.update(0, (x, y, slice(z, None)), grid=column.astype(np.uint8))
        else:
            self._scene.update(0, int(world.arrays["edited"]), size=(*world.site[3:], height))

    def move(self, pos: np.ndarray) -> None:
        if self._movers is None:
            self._movers = self._scene.add(iso.Cube(pos, 1, "white"))
        else:
            self._scene.update(self._movers, pos=pos)
