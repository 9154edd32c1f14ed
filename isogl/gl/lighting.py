"""Outlines, ambient occlusion and sun shadows, from the surfaces that a target is marked with.

Each depends only on the pixels within `margin` and on the scene, so parts meet without a seam.
"""

import math
from typing import Any

import numpy as np

from isogl.gl.batches import Shot
from isogl.gl.device import Inputs
from isogl.gl.director import Director, hull_of
from isogl.gl.painter import Painter
from isogl.gl.stage import DEEPEST_SLAB
from isogl.gl.target import Scratch, Target
from isogl.scene.layers import Layers
from isogl.scene.scene import Scene
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import View
from isogl.style import Style

_SUN = np.array([-0.7, 0.7])
"""Tiles along the viewer's x and y toward the sun, for one of height. It stands exactly to the
left, so that the shadow of an upright edge runs along a row of texels and has no steps."""
_BAND = 640
"""Pixels of height whose shadows come from one picture of the sun's."""
_AVERAGED = 2
"""Pixels to either side over which occlusion and shadows are averaged."""


def occlusion_radius(view: View) -> float:
    """In pixels: about a tile, but enough to show relief from far out."""
    return min(max(view.tile_w * 1.2, 16), 32)


def margin(style: Style, view: View) -> int:
    """How many pixels around a pixel its light depends on, shadows aside."""
    return math.ceil(occlusion_radius(view)) + _AVERAGED if style.occlusion else 3 * style.is_lit


def sun_direction(view: View) -> Array:
    return np.append(_SUN @ view.turn, 1.0)


def with_shadows(boxes: Array, view: View, floor: float) -> Array:
    """Boxes grown to hold the shadows that they cast down to `floor`."""
    fall = (boxes[:, 5:] - floor) * -sun_direction(view)
    low = boxes[:, :3] + np.minimum(fall, 0)
    low[:, 2] = floor
    return np.concatenate([low, boxes[:, 3:] + np.maximum(fall, 0)], axis=1)


class Lighting:
    """Finds the light on a target. `view` and `rect` are in pixels of `samples` samples a side."""

    def __init__(self, painter: Painter, style: Style) -> None:
        self._painter, self._style = painter, style
        self._samples = 2 if style.antialias else 1
        parts = {name.upper(): getattr(style, name) for name in ("outline", "occlusion", "shadows")}
        parts |= {"LIT": True, "SUPERSAMPLE": style.antialias}
        self._features = tuple(name for name, is_on in parts.items() if is_on)
        self._director = Director()
        self._sun_picture = Scratch(painter.device.context)
        self._gathered = Scratch(painter.device.context)

    def release(self) -> None:
        self._sun_picture.release()
        self._gathered.release()

    def gather(self, scene: Scene, view: View, target: Target, rect: Rect) -> Inputs:
        """Find a rectangle's light. Returns what has finish.frag apply it."""
        style, device, radius = self._style, self._painter.device, occlusion_radius(view)
        inputs: dict[str, Any] = {"surfaces": target["surface"]} | _given(
            to_ground=tuple(view.to_ground.T.ravel()),
            toward=tuple(view.direction),
            pixel_height=1 / view.scale[2],
            strengths=(style.outline, style.occlusion, style.shadows),
            radius=radius,
            per_reach=view.tile_w / radius / 3.5,
            phase=tuple(-math.floor(at + 1e-3) % 4 for at in view.origin),
        )
        if style.occlusion or style.shadows:
            around = rect.grown(_AVERAGED)
            gathered = self._gathered.at_least(around[2:])
            for band in self._bands(scene, view, target, around) if style.shadows else [None]:
                sunlight = self._sunlight(scene, view, around, band) if band else {}
                device.aim(gathered.framebuffer("order"), around)
                device.cover("gather", self._features, **inputs, **sunlight)
            inputs["gathered"] = gathered["order"]
        return Inputs(self._features, inputs)

    def _in_samples(self, rect: Rect) -> Rect:
        return Rect(*(side * self._samples for side in rect))

    def _bands(
        self, scene: Scene, view: View, target: Target, rect: Rect
    ) -> list[tuple[float, float]]:
        """Spans of height, counted from the scene's floor, that hold every sample."""
        hull, pixel = hull_of(scene), 1 / float(view.scale[2])
        low, high, step = (
            -pixel,
            min(float(hull[5]), view.cut) - float(hull[2]) + pixel,
            _BAND * pixel,
        )
        if high - low <= step:
            return [(low, high)]
        # A tall scene shows few of its heights at once, so one readback saves many sun pictures.
        surface = target.read("surface", self._in_samples(rect)).reshape(-1, 2)
        heights = surface[:, 0].view(np.float32)[surface[:, 1] >= 1 << 31]
        bands: list[tuple[float, float]] = []
        while len(heights):
            low = float(heights.min())
            high = min(low + step, float(heights.max()))
            bands.append((low - max(pixel, abs(low) * 1e-6) * (not bands), high))
            heights = heights[heights > high]
        return bands

    def _sunlight(
        self, scene: Scene, view: View, rect: Rect, band: tuple[float, float]
    ) -> dict[str, Any]:
        """Draw what the sun sees of a band, and return the uniforms that describe it."""
        hull, pixel = hull_of(scene), 1 / float(view.scale[2])
        floor, sun = float(hull[2]), sun_direction(view)
        linear = np.column_stack([view.linear[:, :2], -view.linear[:, :2] @ sun[:2]])
        lean = linear[:, 2] - view.linear[:, 2]
        shifts = np.outer(np.add(band, floor), lean)
        # Moved by whole pixels only, so that every part of a picture sees the same texels.
        corner = np.floor(rect[:2] + shifts.min(0)) - 4
        width, height = (np.ceil(rect[2:] + shifts.max(0)) + 4 - corner).astype(int).tolist()
        seen = Rect(0, 0, width, height)
        sun_view = View(linear, view.origin - corner, view.turn, view.cut)
        low = floor + band[0] - 64 * pixel
        heights = low, min(max(float(hull[5]), low) + pixel, low + DEEPEST_SLAB * pixel / 2)
        picture = self._sun_picture.at_least(seen.size)
        rows = scene.table.select(sun_view.beam_of(seen), view.cut)
        stage = self._director.stage(hull, sun_view, picture.size, seen, heights)
        casters = Layers.of(scene.table, rows)._replace(lines=rows[:0])
        self._painter.clear(picture, seen, "depth")
        self._painter.opaque(Shot(scene, stage, picture, seen), casters, ())
        return {"sun_depth": picture["depth"]} | _given(
            band=band,
            sun_heights=(heights[0] - floor, heights[1] - floor),
            sun_offset=tuple(shifts[0] - corner),
            lean=tuple(lean),
            sun=tuple(sun),
        )


def _given(**members: Any) -> dict[str, Any]:
    """Uniforms for the members of the struct in lighting.glsl."""
    return {f"given.{name}": value for name, value in members.items()}
