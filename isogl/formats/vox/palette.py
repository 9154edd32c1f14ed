"""The colours of a .vox file's indices."""

from itertools import product

import numpy as np

from isogl.space.arrays import Array

LEAST_OPACITY = 0.15
"""Keeps the clearest glass visible, as its reflections do in MagicaVoxel."""


def default_colors() -> Array:
    """(256, 4): the web-safe cube from white down, then ramps of red, green, blue and grey."""
    cube = list(product(range(0xFF, -1, -0x33), repeat=3))[:-1]
    levels = [level for level in range(0xEE, 0, -0x11) if level % 0x33]
    ramps = [np.outer(levels, hue) for hue in ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1))]
    colors = np.zeros((256, 4), np.uint8)
    colors[1:, :3], colors[1:, 3] = np.concatenate([cube, *ramps]), 255
    return colors


def make_palette(rgba: Array | None, transparency: dict[int, float]) -> Array:
    """(256, 4) colours by index, from the RGBA chunk and the see-through materials."""
    palette = default_colors()
    if rgba is not None:
        palette[1 : len(rgba) + 1] = rgba[:255]
        # Some exporters leave alpha at 0, and their voxels are meant to be seen.
        palette[1:, 3][palette[1:, 3] == 0] = 255
    for index, share in transparency.items():
        if 0 < index < 256:
            palette[index, 3] = int(min(max(1 - share, LEAST_OPACITY), 1) * 255 + 0.5)
    return palette
