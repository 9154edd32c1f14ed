"""A scene as the engines get it, and the camera that they share."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import scenes

# A camera 30 degrees above the ground gives 2:1 steps.
TOWARD = np.array([0.375**0.5, 0.375**0.5, 0.5])
RIGHT = np.array([1, -1, 0]) / 2**0.5
UP = np.array([-(0.125**0.5), -(0.125**0.5), 0.75**0.5])
TILE_32 = 32 / 2**0.5
"""The scale, in pixels for a unit, at which a tile is 32 px wide."""

BRICK, PYRAMID, SLOPE = range(3)
_CEILINGS = [(0, 0, 1, 1), (0.5, 0.5, 0.5, 0.5), (0, 0, 0, 1)]
_FRONT = np.array(
    [
        [
            [(1, 0, 0), (x1, y0, 1), (x1, y1, 1), (1, 1, 0)],
            [(0, 1, 0), (1, 1, 0), (x1, y1, 1), (x0, y1, 1)],
            [(x0, y0, 1), (x0, y1, 1), (x1, y1, 1), (x1, y0, 1)],
        ]
        for x0, y0, x1, y1 in _CEILINGS
    ],
    np.float32,
)
"""For each kind, the corners of its +x, +y and +z faces."""
_SHADED = (np.arange(256) * np.array([[0.55], [0.75], [1]]) + 0.5).astype(np.uint8)


def right_handed(points: np.ndarray) -> np.ndarray:
    """Points as the other engines take them."""
    return points[..., [1, 0, 2]]


class Quads(NamedTuple):
    """Faces for a general engine: right-handed, and only those that the camera can see."""

    corners: np.ndarray
    colors: np.ndarray

    @classmethod
    def of(cls, pos: np.ndarray, size: np.ndarray, color: np.ndarray, kind: int = BRICK) -> "Quads":
        """Three faces for each solid, by one matrix product."""
        unit = _FRONT[kind].reshape(-1, 1, 3)
        swap = right_handed(np.identity(3, np.float32))
        matrix = np.hstack([np.vstack([swap, swap * corner.T]) for corner in unit])
        corners = np.hstack([pos, size], dtype=np.float32, casting="same_kind") @ matrix
        colors = np.full((len(pos), 3, 4), 255, np.uint8)
        for face in range(3):
            colors[:, face, :3] = _SHADED[face][color]
        return cls(corners.reshape(-1, 4, 3), colors.reshape(-1, 4))

    @classmethod
    def joined(cls, parts: list["Quads"]) -> "Quads":
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def corner_colors(self) -> np.ndarray:
        return np.repeat(self.colors.view(np.uint32), 4).view(np.uint8).reshape(-1, 4)

    def triangles(self) -> np.ndarray:
        firsts = np.arange(0, 4 * len(self.corners), 4, dtype=np.uint32)[:, None]
        return (firsts + np.array([0, 1, 2, 0, 2, 3], np.uint32)).reshape(-1, 3)

    def in_chunks(self, side: int) -> Iterator[tuple[tuple[int, int], "Quads"]]:
        """Squares of ground, from near to far."""
        x, y = (self.corners[:, 0, :2] // side).astype(np.int32).T
        rows = int(y.max()) + 1
        keys = x * rows + y
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
        counts = np.bincount(keys)
        for key, some in reversed(list(enumerate(np.split(order, counts.cumsum()[:-1])))):
            if len(some):
                yield divmod(key, rows), Quads(self.corners.take(some, 0), self.colors[some])


class World:
    """Solids (`pos`, `size`, `color`, in `kinds` interleaved kinds) or a `grid` with a `palette`.

    `site` is the box in the middle whose height the edits change.
    """

    def __init__(self, path: Path) -> None:
        self.arrays = arrays = dict(np.load(path))
        self.is_grid = "grid" in arrays
        self.extent, self.site = arrays["extent"], arrays["site"]
        self.centre, self.radius = self.extent / 2, float(np.linalg.norm(self.extent)) / 2

    @staticmethod
    def write(path: Path, name: str, seed: int) -> None:
        """Make a scene such as "city:1000", "terrain:512,64", "mixed:9000" or a .vox file's."""
        maker, _, numbers = name.partition(":")
        if name.endswith(".vox"):
            import isogl

            model = max(isogl.load(name).shapes(), key=lambda shape: shape.grid.size)
            made = model.grid, model.palette[:, :3]
        else:
            make = scenes.city if maker == "mixed" else getattr(scenes, maker)
            made = make(*map(int, filter(None, numbers.split(","))), seed=seed)
        if len(made) == 2:
            grid, palette = made
            x, y, _ = np.array(grid.shape) // 2
            z = min(np.flatnonzero(grid[x, y]).max(initial=-1) + 1, max(grid.shape[2] - 10, 0))
            np.savez(path, grid=grid, palette=palette, extent=grid.shape, site=(x, y, z, 1, 1))
        else:
            pos, size, color = made
            extent, kinds = (pos + size).max(0).astype(float), 3 if maker == "mixed" else 1
            edited = np.abs(pos[::kinds, :2] - extent[:2] / 2).sum(1).argmin()
            site = *pos[edited * kinds], *size[edited * kinds, :2]
            more = {"kinds": kinds, "edited": edited, "extent": extent, "site": site}
            np.savez(path, pos=pos, size=size, color=color, **more)

    def solids(self) -> list[list[np.ndarray]]:
        """Positions, sizes and colours for each kind."""
        kinds = int(self.arrays["kinds"])
        columns = [self.arrays[name] for name in ("pos", "size", "color")]
        return [[column[kind::kinds] for column in columns] for kind in range(kinds)]

    def fitting_scale(self, size: tuple[int, int]) -> float:
        return 0.98 * float(min(size / (np.abs([RIGHT, UP]) @ self.extent)))

    def quads(self) -> Quads:
        """The exposed front faces, roughly from near to far."""
        if not self.is_grid:
            solids = enumerate(self.solids())
            return Quads.joined([Quads.of(*(c[::-1] for c in made), kind) for kind, made in solids])
        grid, parts = self.arrays["grid"], []
        filled = grid > 0
        for face in range(3):
            exposed = filled.copy()
            np.moveaxis(exposed, face, 0)[:-1] &= ~np.moveaxis(filled, face, 0)[1:]
            places = np.flatnonzero(exposed)[::-1]
            x, y, z = np.unravel_index(places, grid.shape)
            corners = np.stack([y, x, z], 1).astype(np.float32)[:, None]
            palette = np.insert(_SHADED[face][self.arrays["palette"]], 3, 255, axis=1)
            colors = palette[grid.ravel()[places]]
            parts.append(Quads(corners + right_handed(_FRONT[BRICK, face]).copy(), colors))
        return Quads.joined(parts)

    def edited_quads(self, height: float) -> Quads:
        """The site at a new height. Peers keep it in a mesh of its own, their quickest to edit."""
        size = np.array([[*self.site[3:], height]])
        return Quads.of(self.site[None, :3], size, np.array([[255, 0, 0]]))
