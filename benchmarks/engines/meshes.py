"""What the general engines share: they draw meshes, and edit by rewriting a small one."""

from typing import Any

import numpy as np

from benchmarks.world import Quads, World


class MeshEngine:
    CHUNK = 64
    """The side of the squares of ground that this engine culls fastest."""

    def __init__(self, world: World, mode: str) -> None:
        self.world, quads = world, world.quads()
        for place, part in quads.in_chunks(self.CHUNK) if mode == "chunks" else [((0, 0), quads)]:
            self.add(part, place)
        self._site = self.add(world.edited_quads(0), None)
        self._movers = None

    def add(self, quads: Quads, place: tuple[int, int] | None) -> Any:
        """Make a mesh; one that stands still has its chunk's place."""
        raise NotImplementedError

    def rewrite(self, mesh: Any, corners: np.ndarray) -> None:
        raise NotImplementedError

    def edit(self, height: int) -> None:
        self.rewrite(self._site, self.world.edited_quads(height).corners)

    def move(self, pos: np.ndarray) -> None:
        quads = Quads.of(pos, np.ones_like(pos), np.full(pos.shape, 255))
        if self._movers is None:
            self._movers = self.add(quads, None)
        else:
            self.rewrite(self._movers, quads.corners)
