from io import BytesIO

import numpy as np
import png
import pytest
from PIL import Image

from isogl.writers import png as writer

_RAMP = np.add.outer(np.arange(300), np.arange(400))
_NOISE = np.random.default_rng(1).integers(0, 256, (300, 400, 4), np.uint8)
PICTURES = {
    "noise": _NOISE,
    "one pixel": _NOISE[:1, :1],
    "one row": _NOISE[:1],
    "one column": _NOISE[:, :1],
    "equal rows": np.repeat(_NOISE[:1], 300, 0),
    "smooth rows": (_NOISE[:, :1] + _RAMP[..., None]).astype(np.uint8),
    "repeated art": np.tile(_NOISE[:, :20], (1, 20, 1)),
}


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.parametrize("band", [1, 7, 300])
def test_another_decoder_reads_the_same_pixels(name, band, monkeypatch):
    monkeypatch.setattr(writer, "_STRIP_BYTES", 100_000)
    pixels, file = PICTURES[name], BytesIO()
    bands = (pixels[top : top + band] for top in range(0, len(pixels), band))
    writer.write_png(file, pixels.shape[1::-1], bands)
    assert list(png.Reader(bytes=file.getvalue()).chunks())[-1][0] == b"IEND"  # checks each CRC
    assert np.array_equal(Image.open(file), pixels)


@pytest.mark.parametrize("name", ["equal rows", "smooth rows"])
def test_the_filter_suits_the_content(name):
    wide = np.random.default_rng(2).integers(0, 256, (1, 9000, 4), np.uint8)  # past the window
    pixels = np.repeat(wide, 50, 0) if name == "equal rows" else PICTURES[name]
    assert len(writer.png_bytes(pixels)) < pixels.nbytes / 20
