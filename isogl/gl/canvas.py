"""A picture that is kept between frames, so that a frame costs only what has changed.

Under a parallel projection a pan is a pure shift of the picture. So the canvas is somewhat larger
than the view, the view is a window that slides over it, and only stale tiles are drawn.
"""

import weakref
from functools import partial

import moderngl
import numpy as np

from isogl.errors import IsoglError
from isogl.gl import lighting
from isogl.gl.compositor import Compositor
from isogl.gl.device import Device
from isogl.gl.director import hull_of
from isogl.gl.groundwork import Groundwork
from isogl.gl.layer import Layer
from isogl.gl.stage import OVERSCAN
from isogl.gl.still import Still
from isogl.gl.tiles import TILE, StaleTiles
from isogl.scene.journal import Change
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size, joined
from isogl.space.boxes import Rect
from isogl.space.projection import Projection
from isogl.style import Style

_SAME_PHASE = 1e-4
"""A pan that is this near to whole pixels is taken to be by whole pixels."""
_SLACK, _LIT_SLACK = 256, 512
"""Pixels by which the canvas outgrows the view once it pans. Lit strips are worth making wider."""


class Canvas:
    """Draws frames of one size in a device's context, which must be current.

    A frame is `aim`, then `paint` for all that is `pending`; `draw` does both.
    """

    def __init__(self, device: Device, size: Size, style: Style) -> None:
        if max(size) > (largest := self.largest_side(device)):
            raise IsoglError(
                f"size is {size[0]}x{size[1]} px, but this driver draws at most {largest} px a "
                "side at a time; render and export draw larger pictures in parts"
            )
        self._device, self.size, self.style = device, size, style
        self._compositor = Compositor(device, style)
        self._slack = _LIT_SLACK if style.is_lit else _SLACK
        self._final = Layer(device.context, size, "color")
        self._still = Still(device.context, self._compositor)
        self._groundwork = Groundwork(self._compositor)
        self._scene: weakref.ref[Scene] | None = None
        self._version = 0
        self._projection = Projection()
        """Into the canvas's own pixels"""
        self._aimed: Projection | None = None
        self.window = Rect(0, 0, *size)
        """The part of `texture` that is the frame"""
        self.ahead = self.window
        """The window, and what it would uncover next if the last pan went on"""

    @staticmethod
    def largest_side(device: Device) -> int:
        return device.context.largest_side - 2 * OVERSCAN - _LIT_SLACK - TILE

    @property
    def texture(self) -> moderngl.Texture:
        """Straight RGBA, top row first."""
        return self._final.target["color"]

    @property
    def stale(self) -> StaleTiles:
        """The tiles of `texture` that wait to be painted."""
        return self._final.stale

    def release(self) -> None:
        self._still.reset()
        self._groundwork.release()
        self._final.target.release()
        self._compositor.close()

    def draw(self, scene: Scene, projection: Projection) -> None:
        if self._step(scene, projection):
            return
        self.aim(scene, projection)
        for rect in self.pending(ahead=True):
            self.paint(rect)

    def read(self, out: Array) -> None:
        """Copy the frame into a contiguous (h, w, 4) uint8 array."""
        self._final.target.read_into(out, "color", self.window)
        self._device.context.check()

    def aim(self, scene: Scene, projection: Projection) -> None:
        """Turn to a scene and a view, and find what is stale. The scene must outlive the frame."""
        changes = self._changes(scene)
        self._scene, self._version = weakref.ref(scene), scene.table.journal.version
        if changes is None or changes:
            self._groundwork.forget()
        if changes is None:
            self._still.reset()
            scene.table.index.expects_more = True
        if changes is None or projection is not self._aimed:
            self._turn_to(projection, keeps=changes is not None)
        if changes and self._compositor.is_slight(scene, self._projection.view, self.window):
            self._still.reset()
            self._final.stale.flags.fill(True)
        elif changes:
            self._mark(scene, self._final, joined([change.boxes for change in changes]))
            if self._compositor.is_flat:
                self._still.note(scene, changes, partial(self._mark, scene))
        self._still.prepare(scene, self._projection.view, self._final.target.size)

    def pending(self, ahead: bool = False) -> list[Rect]:
        """The rectangles of `texture` that must be painted for the frame to be whole.

        ahead: once a pan uncovers anything, add what it would uncover next.
        """
        stale = self._final.stale
        if (
            self.window == self._final.target.rect
            and np.count_nonzero(stale.flags) == stale.flags.size
        ):
            return [self.window]
        is_much = bool(self._still.layer) and stale.share(self.window) > 0.15
        rects = [] if is_much else stale.rects(self.window)
        # Over a still layer, a few rectangles cost as much as the whole window.
        if is_much or (self._still.layer and len(rects) > 3):
            stale.set(self.window, True)
            return stale.rects(self.window)
        return stale.rects(self.ahead) if rects and ahead and self.ahead != self.window else rects

    def paint(self, rect: Rect) -> None:
        """Bring up to date a rectangle whose edges are multiples of `TILE`, or the texture's."""
        scene = self._scene() if self._scene else None
        assert scene is not None
        view, final = self._projection.view, self._final
        if self._still.layer is None:
            self._compositor.paint(scene, view, final.target, rect)
        else:
            # Copying a whole target is several times quicker than copying most of it.
            copy = final.target.rect if self.window.within(rect) == self.window else rect
            final.stale.set(copy, True)
            self._still.paint(scene, view, final.target, rect, copy)
        self._device.context.check()
        final.stale.set(rect, False)

    def _changes(self, scene: Scene) -> list[Change] | None:
        """Those since the last frame, or None if they are not known."""
        is_known = self._scene is not None and self._scene() is scene
        return scene.table.journal.since(self._version) if is_known else None

    def _step(self, scene: Scene, projection: Projection) -> bool:
        """Draw the frame over the groundwork, if that will do. Returns whether it did."""
        changes = (projection is self._aimed or projection == self._aimed) and self._changes(scene)
        view, target = self._projection.view, self._final.target
        if not (changes and self._groundwork.paint(scene, view, target, changes)):
            return False
        self._device.context.check()
        self._version = scene.table.journal.version
        if self._still.layer:
            self._still.reset()
        return True

    def _turn_to(self, projection: Projection, keeps: bool) -> None:
        self._aimed, (left, top) = projection, self._projection.origin
        x, y = left - projection.origin[0], top - projection.origin[1]
        is_shift = max(abs(x - round(x)), abs(y - round(y))) < _SAME_PHASE
        if keeps and is_shift and projection.lens == self._projection.lens:
            self._follow(round(x), round(y))
            return
        self._projection = (
            projection.panned(*self.window[:2]) if any(self.window[:2]) else projection
        )
        self.ahead = self.window
        for layer in filter(None, (self._final, self._still.layer)):
            layer.stale.flags[:] = True

    def _follow(self, x: int, y: int) -> None:
        """Put the window at (x, y), sliding the picture under it if that is off the canvas."""
        heading = [
            (new > old) - (new < old) for new, old in zip((x, y), self.window[:2], strict=True)
        ]
        window = Rect(0, 0, *self.size).moved(x, y)
        bounds = self._final.target.rect
        if window.within(bounds) != window:
            width, height = (-(-(side + self._slack) // TILE) * TILE for side in self.size)
            # The slack goes ahead of the pan.
            shift_x, shift_y = (
                ((1 - way) * (self._slack - TILE) // 2 - at + TILE - 1) // TILE * TILE
                for way, at in zip(heading, (x, y), strict=True)
            )
            whole_tiles = Rect(0, 0, bounds.right // TILE * TILE, bounds.bottom // TILE * TILE)
            around = Rect(
                x // TILE * TILE, y // TILE * TILE, *(-(-s // TILE) * TILE for s in window[2:])
            )
            for layer in filter(None, (self._final, self._still.layer)):
                layer.slide((width, height), around.within(whole_tiles), shift_x, shift_y)
            self._projection = self._projection.panned(shift_x, shift_y)
            window = window.moved(shift_x, shift_y)
        self.window = window
        across, down = (way * (self._slack // 2 - TILE) for way in heading)
        ahead = window.moved(across, down)
        self.ahead = Rect(*map(min, window[:2], ahead[:2]), *map(max, window[2:], ahead[2:]))

    def _mark(self, scene: Scene, layer: Layer, boxes: Array) -> None:
        """Make stale what (n, 6) world boxes, their light and their shadows can touch."""
        view, style = self._projection.view, self.style
        margin = scene.table.reach(view) + 1
        if not self._compositor.is_flat:
            drawn = view.scaled(1 / style.pixel)
            margin = (
                margin + lighting.margin(style, drawn) + 8 * bool(style.shadows)
            ) * style.pixel
        if style.shadows:
            boxes = lighting.with_shadows(boxes, view, float(hull_of(scene)[2]))
        layer.stale.mark(view.extents(boxes) + (-margin, -margin, margin, margin))
