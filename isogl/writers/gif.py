"""Animated GIF, with one palette for all frames so that no colour flickers."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
from PIL import Image

from isogl.space.arrays import Array
from isogl.writers.raster import save_image

LEAST_ALPHA = 32
"""A GIF's pixel is clear or opaque. It is opaque from this alpha, which the faintest glass has."""
_CLEAR = 255
"""The palette's last entry."""
_RGB = 0xFFFFFF
_SAMPLES = 250_000


def write_gif(file: BinaryIO, frames: Sequence[Array], milliseconds: Sequence[int]) -> None:
    """Write a loop of (h, w, 4) uint8 frames. Up to 255 colours are kept exactly."""
    packed = [frame.view("<u4")[..., 0] for frame in frames]
    shown = [frame[..., 3] >= LEAST_ALPHA for frame in frames]
    palette, entries = _palette(packed, shown)
    images = []
    for colors, mask in zip(packed, shown, strict=True):
        images.append(Image.fromarray(np.where(mask, entries[colors & _RGB], _CLEAR)))
        images[-1].putpalette(palette)
    # GIF counts in hundredths of a second, and browsers slow down a frame shorter than two.
    hundredths = np.diff(np.round(np.cumsum(milliseconds) / 10), prepend=0).clip(2, 2**16 - 1)
    # Where there are clear pixels each frame is wiped, or the earlier ones would show through.
    wiping = {} if all(map(np.all, shown)) else {"transparency": _CLEAR, "disposal": 2}
    save_image(
        images[0],
        file,
        "GIF",
        save_all=True,
        append_images=images[1:],
        duration=(hundredths * 10).astype(int).tolist(),
        loop=0,
        optimize=False,
        background=_CLEAR,
        **wiping,
    )


def _palette(packed: Sequence[Array], shown: Sequence[Array]) -> tuple[bytes, Array]:
    """256 RGB triples, and the entry for each packed RGB value that occurs."""
    occurs, samples = np.zeros(_RGB + 1, bool), []
    for colors, mask in zip(packed, shown, strict=True):
        visible = colors[mask] & _RGB
        occurs[visible] = True
        samples.append(visible[:: len(visible) * len(packed) // _SAMPLES + 1].copy())
    colors = np.flatnonzero(occurs).astype("<u4")
    entries = np.zeros(_RGB + 1, np.uint8)
    if len(colors) <= _CLEAR:
        entries[colors] = np.arange(len(colors))
        palette = _channels(colors).tobytes()
    else:  # the samples give weight to the colours that cover much
        strip = _channels(np.concatenate([colors, *samples]))
        if len(colors) > 2**15:  # median cut is slow on more, so keep 5 bits a channel
            strip = strip & 0xF8 | 0x04
        reduced = Image.fromarray(strip[None]).quantize(_CLEAR, Image.Quantize.MEDIANCUT)
        entries[colors] = np.asarray(reduced)[0, : len(colors)]
        palette = bytes(reduced.getpalette() or ())
    return palette[: 3 * _CLEAR].ljust(3 * 256, b"\0"), entries


def _channels(packed: Array) -> Array:
    return packed.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
