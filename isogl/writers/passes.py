"""Depth, normals and ids as images, for engines that relight sprites and for masks."""

import math
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from isogl import limits
from isogl.offscreen import Passes, render, render_passes
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size
from isogl.space.projection import Projection
from isogl.style import Style
from isogl.writers.progress import tracked
from isogl.writers.raster import save_image

PASSES = ("depth", "normal", "id", "index")
_DEEPEST = 2**16 - 1


def styled_passes(scene: Scene, size: Size, projection: Projection, style: Style) -> Passes:
    """The passes, with the colour drawn in a style and the others aligned with it."""
    step = style.pixel
    # Enlarged pixels are counted from the world's origin, so the picture may start inside one.
    x, y = (-math.floor(side + 1e-3) % step for side in projection.origin)
    coarse = math.ceil((x + size[0]) / step), math.ceil((y + size[1]) / step)
    passes = render_passes(scene, coarse, projection.panned(x, y).zoomed(1 / step))
    if step > 1:
        rows, columns = (np.arange(size[1]) + y) // step, (np.arange(size[0]) + x) // step
        passes = Passes(*(image[np.ix_(rows, columns)] for image in passes))
    if style == Style():
        return passes
    return passes._replace(color=render(scene, size, projection, style))


def write_npz(file: BinaryIO, passes: Passes) -> None:
    """As `np.savez_compressed`, but at a level that is several times as fast."""
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, image in tracked(passes._asdict().items(), len(passes), "arrays"):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, image)


def normal_pixels(passes: Passes, projection: Projection) -> Array:
    """(h, w, 4) uint8: a normal map with red to the right, green up and blue toward the viewer."""
    view = projection.view
    right, toward = view.linear[0], view.direction
    axes = np.array([right, np.cross(right, toward), toward])  # the world is left-handed
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    pixels = np.empty((*passes.id.shape, 4), np.uint8)
    pixels[..., :3] = passes.normal @ axes.T * 127.5 + 128
    pixels[..., 3] = 255
    pixels[passes.id < 0] = 128, 128, 255, 0
    return pixels


def number_pixels(numbers: Array) -> Array:
    """(h, w, 4) uint8: each number as 0xRRGGBB, and clear where it is -1."""
    limits.check_limit("numbers in a 24-bit pass", int(numbers.max()) + 1, 2**24)
    packed = np.where(numbers < 0, 0, numbers << 8 | 255).astype(">u4")
    return packed[..., None].view(np.uint8)


def depth_range(depth: Array) -> tuple[float, float]:
    """The least and the greatest height in a depth pass."""
    heights = depth[~np.isnan(depth)]
    return (float(heights.min()), float(heights.max())) if len(heights) else (0.0, 0.0)


def write_depth(file: BinaryIO, depth: Array) -> None:
    """A 16-bit grey PNG: 0 where it is empty, and 1 to 65535 across `depth_range`."""
    from PIL import Image

    levels = np.interp(depth, depth_range(depth), (1, _DEEPEST)).round()
    grey = np.where(np.isnan(depth), 0, levels).astype(np.uint16)
    save_image(Image.fromarray(grey), file, "PNG", compress_level=1)
