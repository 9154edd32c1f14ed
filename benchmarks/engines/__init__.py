"""Each engine behind one interface. Importing an engine's module imports the engine."""

from typing import Protocol

import numpy as np

from benchmarks.world import World

MODES = {
    "isogl": ["default"],
    "panda3d": ["chunks", "merged"],
    "pyvista": ["chunks", "merged"],
    "pygfx": ["chunks", "merged"],
}


class Engine(Protocol):
    def __init__(self, world: World, size: tuple[int, int], mode: str) -> None: ...

    def look(self, centre: np.ndarray, scale: float) -> None:
        """Put a point in the middle of the picture, with that many pixels for a unit."""

    def draw(self) -> None:
        """Finish a frame."""

    def image(self) -> np.ndarray:
        """Draw a frame and read it, top row first."""

    def pick(self, x: float, y: float) -> bool:
        """Find what is at a screen point, and say whether anything is."""

    def edit(self, height: int) -> None:
        """Change the height of the world's site."""

    def move(self, pos: np.ndarray) -> None:
        """Put white unit cubes at these positions. The first call makes them."""
