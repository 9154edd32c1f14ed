"""The passes that draw rows into a rectangle: opaque things, translucent things and labels."""

from itertools import count
from typing import Any

import numpy as np

from isogl.gl import occlusion
from isogl.gl.batches import Batches, Parts, Shot
from isogl.gl.device import OVER, UNDER, Device, Inputs
from isogl.gl.target import Target, marks_of
from isogl.scene.layers import Layers, blend_order, may_tie
from isogl.shapes.base import Kind
from isogl.space.arrays import Array
from isogl.space.boxes import Rect

Rgba = tuple[float, float, float, float]

_FAR = 1 - 2.0**-23
"""The depth of an empty pixel. Shaders give a miss the depth 1, which fails against it."""
_LOOSE_SLACKS = 1.0
_SPRITES_AT_ONCE = 1024
_WORTH_SORTING = 1 << 19
"""Pixels."""
_NOT_INTEGERS = frozenset(
    {"color", "film", "layer", "tangle", "depth", "layer_depth", "veil_depth"}
)
_EVERYWHERE = Inputs()
_CLEAR = (0.0, 0.0, 0.0, 0.0)


class Painter:
    """Draws in a device's context, which must be current."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.batches = Batches(device)

    def release(self) -> None:
        self.batches.release()

    def clear(self, target: Target, rect: Rect, *names: str, color: Rgba = _CLEAR) -> None:
        """Empty a rectangle of some of a target's textures."""
        framebuffer = target.framebuffer(*names)
        self.device.aim(framebuffer, rect, depth="1")
        if rect == target.rect and _NOT_INTEGERS.issuperset(names):
            framebuffer.clear(color=color, depth=_FAR)
        else:
            self.device.cover("fill", color=color)
        if rect.area > 1 << 18:
            self.device.context.hand_over()

    def opaque(
        self,
        shot: Shot,
        layers: Layers,
        into: tuple[str, ...],
        under: Target | None = None,
        parts: Parts = Parts.OPAQUE,
    ) -> None:
        """Draw the lines, then the rest in the order of insertion, so that ties go to the later.

        under: the layer that the target is a copy of, if these rows are out of turn.
        """
        device, (_, stage, target, rect) = self.device, shot
        features = marks_of(into)
        if len(layers.lines):
            # Lines meet each other where they truly are, and then are lifted against faces.
            for names, lifted in ((into, 0.0), ((), 1.0)):
                device.aim(target.framebuffer(*names, "depth"), rect, depth="<=")
                for batch in self.batches.of(shot, layers.lines, parts):
                    device.draw(stage, batch, features if names else (), lifted=lifted)
        framebuffer = target.framebuffer(*into, "depth")
        device.aim(framebuffer, rect, depth="<=")
        ties = {"under_order": under["order"], "tie_weight": 0.0} if under else {}
        features += ["TIES"] if under else []
        for batch in self.batches.of(shot, layers.solid, parts):
            if batch.is_loose:
                # Whatever is within a rounding error of the nearest face is drawn again, in order.
                loose = ties | {"tie_weight": 2 * _LOOSE_SLACKS}
                device.draw(stage, batch, features, lift=-_LOOSE_SLACKS, **loose)
                framebuffer.depth_mask = False
                device.draw(stage, batch, features, lift=_LOOSE_SLACKS, **loose)
                framebuffer.depth_mask = True
            else:
                device.draw(stage, batch, features, **ties)

    def every_solid(self, shot: Shot, first: int = 0) -> None:
        """Draw a few opaque solids, from a row to the last, with the least work in Python.

        The target's colour and depth must be aimed at.
        """
        scene, stage, _, rect = shot
        self.device.test_depth("<=")
        self.device.draw(stage, self.batches.solids.every(scene.table, first, stage, rect))

    def unhidden(self, shot: Shot, layers: Layers) -> Layers:
        """Less the opaque rows that a crowd of others hides. It may overwrite the depth."""
        if not (self.device.context.is_software and occlusion.is_crowded(shot, layers.solid)):
            return layers

        def draw_depth(rows: Array) -> None:
            self.clear(shot.target, shot.rect, "depth")
            self.opaque(shot, layers._replace(lines=rows[:0], solid=rows), ())

        return layers._replace(solid=occlusion.unhidden(shot, layers.solid, draw_depth))

    def without_depth(self, shot: Shot, rows: Array, background: Rgba) -> bool:
        """Paint a large picture of a few solids far to near, if that order alone is right.

        It takes a software rasteriser half the time of the depth test. Returns whether it did.
        """
        scene, stage, target, rect = shot
        if rect.area < _WORTH_SORTING or not (len(rows) and self.device.context.is_software):
            return False
        if batch := self.batches.solids.in_painting_order(scene.table, rows, stage):
            self.clear(target, rect, "color", color=background)
            self.device.aim(target.framebuffer("color"), rect)
            self.device.draw(stage, batch, ["PAINT"])
        return batch is not None

    def blended(self, shot: Shot, rows: Array, only: Inputs = _EVERYWHERE) -> None:
        """Blend translucent rows into the film, far to near, behind and before what is opaque.

        The target's order must be drawn if they `may_tie`. only: a further test for each pixel.
        """
        scene, stage, target, rect = shot
        sequence, tangle = blend_order(scene.table, rows, stage.view)
        features, uniforms = ("BLEND", *only.features), only.uniforms
        if may_tie(scene.table, rows):
            features += ("TIES",)
            uniforms = uniforms | {"under_order": target["order"], "tie_weight": 2.0}
        start, stop, _ = tangle.indices(len(sequence))
        for part, is_tangled in (
            (sequence[:start], 0),
            (sequence[start:stop], 1),
            (sequence[stop:], 0),
        ):
            if len(part) and is_tangled:
                self._peel(shot, np.sort(part), features, uniforms)
            elif len(part):
                film = target.framebuffer("film", "depth")
                self.device.aim(film, rect, depth="<=", write_depth=False, blend=OVER)
                for batch in self.batches.of(shot, part, Parts.BLENDED):
                    self.device.draw(stage, batch, features, **uniforms)

    def cutouts(self, shot: Shot, rows: Array, under: Target | None) -> None:
        """Draw sprites that have no soft pixels straight into the colour, near to far.

        under: the target whose depth they go behind, if anything can hide them.
        """
        if not len(rows):
            return
        scene, stage, target, rect = shot
        sequence = blend_order(scene.table, rows, stage.view).sequence[::-1]
        self.clear(target, rect, "layer_depth")
        self.device.aim(target.framebuffer("color", "layer_depth"), rect, depth="<")
        features = ("CUTOUT", "HIDES") if under else ("CUTOUT",)
        uniforms = {"under_depth": under["depth"]} if under else {}
        # The rasteriser draws one part while the next is made.
        for part in np.array_split(sequence, len(sequence) // _SPRITES_AT_ONCE + 1):
            for batch in self.batches.of(shot, part, Parts.BLENDED):
                self.device.draw(stage, batch, features, **uniforms)
            self.device.context.hand_over()

    def _peel(
        self, shot: Shot, rows: Array, features: tuple[str, ...], uniforms: dict[str, Any]
    ) -> None:
        """Blend rows that no order gets right: each pass finds every pixel's next nearest face."""
        device, (scene, stage, target, rect) = self.device, shot
        rect = rect.within(_pixels_of(shot, rows))
        if not rect.area:
            return
        shot = shot._replace(rect=rect)
        # The atlas and the models' meshes may be replaced while batches are made.
        reusable = not np.isin(scene.table.kind[rows], (Kind.SPRITE, Kind.PLACED)).any()
        kept = list(self.batches.of(shot, rows, Parts.BLENDED)) if reusable else None
        last, current = "peeled", "peeling"
        self.clear(target, rect, "tangle")
        for number in count():
            self.clear(target, rect, "layer", current, "layer_depth")
            device.aim(target.framebuffer("layer", current, "layer_depth"), rect, depth="<=")
            sources: dict[str, Any] = {"peeled": target[last], "under_depth": target["depth"]}
            sources["is_first_layer"] = number == 0
            with device.counter:
                for batch in kept or self.batches.of(shot, rows, Parts.BLENDED):
                    device.draw(stage, batch, (*features, "PEEL"), **uniforms, **sources)
            if not device.counter.samples:
                break
            device.aim(target.framebuffer("tangle"), rect, blend=UNDER)
            device.cover("copy", layer=target["layer"])
            last, current = current, last
        device.aim(target.framebuffer("film"), rect, blend=OVER)
        device.cover("copy", layer=target["tangle"])

    def stamp(
        self, shot: Shot, rows: Array, into: tuple[str, ...], only: Inputs = _EVERYWHERE
    ) -> None:
        """Draw blended rows, in the order given, as if they were opaque.

        into: the colour and the marks; or nothing, to write the depth instead.
        """
        framebuffer = shot.target.framebuffer(*into, "depth")
        self.device.aim(framebuffer, shot.rect, depth="<=", write_depth=not into)
        for batch in self.batches.of(shot, rows, Parts.BLENDED):
            self.device.draw(shot.stage, batch, [*marks_of(into), *only.features], **only.uniforms)

    def erase_film(self, shot: Shot) -> None:
        """Take farther slabs' translucent things away where this slab has something opaque."""
        self.device.aim(
            shot.target.framebuffer("film", "depth"), shot.rect, depth=">", write_depth=False
        )
        self.device.cover("fill", color=_CLEAR)

    def labels(self, shot: Shot, rows: Array) -> None:
        """Paint labels into the target's layer, alone."""
        self.clear(shot.target, shot.rect, "layer")
        self.device.aim(shot.target.framebuffer("layer"), shot.rect, blend=OVER)
        for batch in self.batches.of(shot, rows, Parts.BLENDED):
            self.device.draw(shot.stage, batch, ["PAINT"])


def _pixels_of(shot: Shot, rows: Array) -> Rect:
    table, view = shot.scene.table, shot.stage.view
    extent = view.extents(table.box[rows])
    reach = table.reach(view) + 1
    bounds = np.append(extent[:, :2].min(0) - reach, extent[:, 2:].max(0) + reach)
    return Rect(*bounds.clip(-1e9, 1e9).astype(int).tolist())
