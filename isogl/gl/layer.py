"""A picture on the GPU that is kept from frame to frame."""

from isogl.gl.context import Context
from isogl.gl.target import Target
from isogl.gl.tiles import StaleTiles
from isogl.space.arrays import Size
from isogl.space.boxes import Rect


class Layer:
    """A target, of which the named textures are kept, and which of its tiles are stale."""

    def __init__(self, context: Context, size: Size, *names: str) -> None:
        self._context, self._names = context, names
        self.target, self.stale = Target(context, size), StaleTiles(size)

    def slide(self, size: Size, kept: Rect, x: int, y: int) -> None:
        """Become `size`, with the whole tiles of `kept` moved by (x, y) and all else stale."""
        old = self.target, self.stale
        if size != self.target.size:
            self.target, self.stale = Target(self._context, size), StaleTiles(size)
        if kept.area:
            old[0].copy(self._names, kept, self.target, x, y)
            self.stale.adopt(old[1], kept, x, y)
        else:
            self.stale.flags[:] = True
        if old[0] is not self.target:
            self._context.let_go(old[0].framebuffer("color"))
            old[0].release()
