"""Putting the picture and its overlays into a window's framebuffer."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import moderngl
import numpy as np

from isogl.gl.device import Device, Layout, Mesh
from isogl.gl.programs import Program
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.viewer.overlay import Mark, Panel, Ruling, Strokes, clipped
from isogl.viewer.picture import Picture
from isogl.viewer.stamp import Sheet, Stamp

_STRAIGHT_OVER: Any = (
    moderngl.SRC_ALPHA,
    moderngl.ONE_MINUS_SRC_ALPHA,
    moderngl.ZERO,
    moderngl.ONE,
)
_STROKES = Layout("4f 4f 1f/i", "ends color width")


class Screen:
    """Draws into the window whose context is current."""

    def __init__(self, device: Device, stamp: Stamp) -> None:
        self._device, self._gl, self._stamp = device, device.gl, stamp
        self._ruled_stamp = Stamp(device, "GRID")
        self._program = Program(self._gl, "viewer_stroke", frozenset(), covers=False)
        self._mesh = Mesh(self._gl, [_STROKES])
        self._bounds = Rect(0, 0, 1, 1)
        self._textures: dict[int, tuple[Array, moderngl.Texture]] = {}
        """By the id of their pixels, which are held so that no other array takes that id."""

    def draw(self, picture: Picture, ruling: Ruling | None, marks: Sequence[Mark]) -> None:
        self._bounds = Rect(0, 0, *picture.size)
        self._gl.screen.viewport = self._bounds.viewport
        self._aim(self._bounds, blended=False)
        for sheet in picture.sheets():
            if ruling:
                self._ruled_stamp.draw(sheet, **self._uniforms(ruling, picture))
            else:
                self._stamp.draw(sheet)
        for is_panel, run in groupby(marks, lambda mark: isinstance(mark, Panel)):
            alike: list[Any] = list(run)
            (self._panels if is_panel else self._strokes)(alike)
        shown = {id(mark.pixels) for mark in marks if isinstance(mark, Panel)}
        for key in self._textures.keys() - shown:
            self._textures.pop(key)[1].release()
        self._device.context.check()

    def _aim(self, rect: Rect, blended: bool) -> None:
        left, top, right, bottom = rect
        upright = Rect(left, self._bounds.bottom - bottom, right, self._bounds.bottom - top)
        self._device.aim(self._gl.screen, upright, blend=_STRAIGHT_OVER if blended else None)

    def _uniforms(self, ruling: Ruling, picture: Picture) -> dict[str, Any]:
        across, down, start = ruling.to_cells
        # Float32 would not do for cells far from the origin, and the pattern repeats anyway.
        upright = np.array([across, -down, (start + down * self._bounds.bottom) % 10])
        return {
            "to_cells": tuple(upright.ravel().tolist()),
            "cell_width": tuple((1 / np.hypot(across, down)).tolist()),
            "line_width": ruling.line_width,
            "background": tuple(channel / 255 for channel in picture.style.rgba[:3]),
        }

    def _panels(self, panels: list[Panel]) -> None:
        for panel in panels:
            if (rect := panel.rect.within(self._bounds)).area:
                if id(panel.pixels) not in self._textures:
                    texture = self._gl.texture(panel.rect.size, 4, panel.pixels.tobytes())
                    texture.filter = moderngl.NEAREST, moderngl.NEAREST
                    self._textures[id(panel.pixels)] = panel.pixels, texture
                self._aim(rect, blended=True)
                _, texture = self._textures[id(panel.pixels)]
                self._stamp.draw(Sheet.at(texture, panel.left, panel.top))

    def _strokes(self, strokes: list[Strokes]) -> None:
        parts = []
        for segments, color, width in strokes:
            ends = clipped(segments, self._bounds.grown(int(width) + 2)).reshape(-1, 4)
            look = np.tile([*np.divide(color, 255), width], (len(ends), 1))
            parts.append(np.hstack([ends, look]))
        if len(records := np.concatenate(parts, dtype=np.float32)):
            self._aim(self._bounds, blended=True)
            self._program.set({"size": self._bounds.size})
            quads = self._mesh.fill([(_STROKES, records)]).bound_to(self._program, None)
            quads.render(moderngl.TRIANGLE_STRIP, 4, instances=len(records))
