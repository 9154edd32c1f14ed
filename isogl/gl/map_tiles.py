"""The passes that draw maps. Tiles are painted in their own order, and hide shapes by depth."""

from functools import cached_property
from typing import Any

import numpy as np

from isogl.geometry import solids
from isogl.geometry.billboards import Billboards
from isogl.geometry.rectangles import meeting_pairs
from isogl.gl.batches import Shot
from isogl.gl.board_batches import HARD, PAINTED, SOFT, TILE_BIASES
from isogl.gl.device import ATOP, OVER
from isogl.gl.director import hull_of
from isogl.gl.painter import Painter
from isogl.gl.target import MARKED, marks_of
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, distinct
from isogl.space.boxes import Rect
from isogl.space.view import View


class MapTiles:
    """The tiles of a scene's maps that reach a rectangle."""

    def __init__(self, painter: Painter, scene: Scene, view: View, rect: Rect) -> None:
        self._painter, self._scene = painter, scene
        self._boards = [backdrop.billboards(view, rect) for backdrop in scene.backdrops.values()]
        if view.cut < np.inf:
            self._boards = [b.take(solids.below(b.box, view.cut)) for b in self._boards]

    @cached_property
    def hiding(self) -> list[Billboards]:
        """Those that can be in front of a shape: floors only if something is below them."""
        tiles = self._boards
        if tiles and hull_of(self._scene)[2] >= 0:
            tiles = [boards.take(boards.box[:, 5] > 0) for boards in tiles]
        return [boards for boards in tiles if len(boards)]

    @cached_property
    def veils(self) -> list[Billboards]:
        """Those that a shape behind them can show through."""
        veils = (boards.take(boards.are_soft()) for boards in self.hiding)
        return [boards for boards in veils if len(boards)]

    def veiled(self, extents: Array) -> Array:
        """The numbers of the (n, 4) rectangles that a veil may overlap."""
        if not len(extents):
            return np.empty(0, int)
        veils = np.concatenate([boards.extents() for boards in self.veils])
        pairs = meeting_pairs(extents, veils + (-1, -1, 1, 1))
        return np.arange(len(extents)) if pairs is None else distinct(pairs[0])

    def paint(self, shot: Shot) -> None:
        for boards in self._boards:
            self._painter.device.aim(shot.target.framebuffer("color"), shot.rect, blend=OVER)
            self._draw(shot, boards, ["PAINT"])

    def draw_depths(self, shot: Shot) -> None:
        """Let tiles hide shapes where they are opaque."""
        for boards in self.hiding:
            self._painter.device.aim(shot.target.framebuffer("depth"), shot.rect, depth="<=")
            self._draw(shot, boards, [], alphas=HARD, biases=TILE_BIASES)

    def draw_veil_depths(self, shot: Shot, into: str) -> None:
        self._painter.device.aim(shot.target.framebuffer(into), shot.rect, depth="<=")
        for boards in self.veils:
            self._draw(shot, boards, [], alphas=SOFT, biases=TILE_BIASES)

    def veil_opaque(self, shot: Shot, into: str) -> None:
        """Blend tiles' soft pixels over a texture, where an opaque shape is marked behind them."""
        self._veil(shot, into, OVER, on_opaque=True)

    def veil_film(self, shot: Shot, has_opaque: bool) -> None:
        """The same for the rest of the film, as far as it covers them: they are under it too."""
        self._veil(shot, "film", ATOP, on_opaque=False if has_opaque else None)

    def draw_marks(self, shot: Shot) -> None:
        """Mark the pixels that each map paints as its row's."""
        self._painter.device.aim(shot.target.framebuffer(*MARKED, "depth"), shot.rect, depth="<=")
        for id, boards in zip(self._scene.backdrops, self._boards, strict=True):
            order = self._scene.entries[id].first + 1
            self._draw(shot, boards, marks_of(MARKED), order, alphas=PAINTED, biases=TILE_BIASES)

    def _veil(self, shot: Shot, into: str, blend: tuple[int, int], on_opaque: bool | None) -> None:
        features: list[str] = ["BLEND"]
        uniforms: dict[str, Any] = {"alphas": SOFT, "biases": TILE_BIASES}
        if on_opaque is not None:
            features.append("VEIL")
            uniforms |= {"under_order": shot.target["order"], "on_opaque": on_opaque}
        framebuffer = shot.target.framebuffer(into, "depth")
        self._painter.device.aim(framebuffer, shot.rect, depth="<=", write_depth=False, blend=blend)
        for boards in self.veils:
            self._draw(shot, boards, features, **uniforms)

    def _draw(
        self, shot: Shot, boards: Billboards, features: list[str], order: int = 0, **uniforms: Any
    ) -> None:
        for batch in self._painter.batches.of_boards(shot, boards, order):
            self._painter.device.draw(shot.stage, batch, features, **uniforms)
