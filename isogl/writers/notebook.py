"""The picture by which a scene shows itself in Jupyter."""

from isogl.offscreen import render
from isogl.scene.framing import screen_extent
from isogl.scene.scene import Scene
from isogl.writers.png import png_bytes

PREVIEW_SIZE = (800, 600)


def preview_png(scene: Scene) -> bytes:
    """A PNG of at most `PREVIEW_SIZE`: in the scene's own projection if that fits, else fitted."""
    own = scene.projection
    extent = screen_extent(scene, own.view, tight=False) if own else None
    fits = extent is not None and (extent[2:] - extent[:2] + 2 <= PREVIEW_SIZE).all()
    return png_bytes(render(scene, None if fits else PREVIEW_SIZE))
