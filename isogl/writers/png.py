"""PNG and APNG, streamed through ISA-L's deflate, which is about six times as fast as zlib's."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import count
from typing import BinaryIO

import numpy as np
from isal import isal_zlib

from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect

_LEVEL = 2
_STRIP_BYTES = 2**21
"""Pixels are filtered and compressed by strips of about this size, which stay in the cache."""
_TRIAL_SHARE = 64
"""One row in this many is compressed under each filter, to choose the strip's."""
_NONE, _SUB, _UP = range(3)


def write_png(file: BinaryIO, size: Size, bands: Iterable[Array]) -> None:
    """Write a picture that arrives as (rows, width, 4) uint8 bands, top to bottom."""
    _write_header(file, size)
    for data in _compressed(bands):
        _write_chunk(file, b"IDAT", data)
    _write_chunk(file, b"IEND", b"")


def png_bytes(pixels: Array) -> bytes:
    """The PNG of an (h, w, 4) uint8 picture."""
    file = BytesIO()
    write_png(file, (pixels.shape[1], pixels.shape[0]), [pixels])
    return file.getvalue()


def write_apng(
    file: BinaryIO, size: Size, frames: Iterable[Array], durations: Sequence[int]
) -> None:
    """Write a loop of (h, w, 4) uint8 frames, each shown for that many milliseconds."""
    _write_header(file, size)
    _write_chunk(file, b"acTL", struct.pack(">II", len(durations), 0))
    serial, shown = count(), None
    for frame, duration in zip(frames, durations, strict=True):
        rect = Rect(0, 0, *size) if shown is None else _changed(shown, frame)
        delay = (duration, 1000) if duration < 2**16 else (min(duration // 1000, 2**16 - 1), 1)
        # The two zeros: the frame stays when its time is up, and replaces what lies under it.
        control = struct.pack(">5I2H2B", next(serial), *rect.size, *rect[:2], *delay, 0, 0)
        _write_chunk(file, b"fcTL", control)
        for data in _compressed([frame[rect.top : rect.bottom, rect.left : rect.right]]):
            if shown is None:
                _write_chunk(file, b"IDAT", data)
            else:
                _write_chunk(file, b"fdAT", struct.pack(">I", next(serial)) + data)
        shown = frame
    _write_chunk(file, b"IEND", b"")


def _changed(before: Array, after: Array) -> Rect:
    """A rectangle of at least one pixel that holds every difference."""
    differs = before.view(np.uint32)[..., 0] != after.view(np.uint32)[..., 0]
    xs, ys = (np.flatnonzero(differs.any(axis)).tolist() or [0] for axis in (0, 1))
    return Rect(xs[0], ys[0], xs[-1] + 1, ys[-1] + 1)


def _write_header(file: BinaryIO, size: Size) -> None:
    file.write(b"\x89PNG\r\n\x1a\n")
    _write_chunk(file, b"IHDR", struct.pack(">2I5B", *size, 8, 6, 0, 0, 0))  # 8-bit RGBA


def _write_chunk(file: BinaryIO, name: bytes, data: bytes) -> None:
    file.write(struct.pack(">I4s", len(data), name))
    file.write(data)
    file.write(struct.pack(">I", isal_zlib.crc32(data, isal_zlib.crc32(name))))


def _compressed(bands: Iterable[Array]) -> Iterator[bytes]:
    deflater = isal_zlib.compressobj(_LEVEL)
    for band in bands:
        step = max(_STRIP_BYTES // band[0].nbytes, 2)
        for top in range(0, len(band), step):
            rows = band[top : top + step].reshape(-1, band[0].size)
            if data := deflater.compress(_filtered(rows, _best_filter(rows)).data):
                yield data
    yield deflater.flush()


def _best_filter(rows: Array) -> int:
    """Flat colour and repeated tiles compress best as they are, and gradients as differences."""
    middle = len(rows) // 2
    trial = rows[max(middle - 1, 0) : middle + max(len(rows) // _TRIAL_SHARE, 1)]
    return min(
        (_NONE, _SUB, _UP),
        key=lambda kind: len(isal_zlib.compress(_filtered(trial, kind)[1:].tobytes(), _LEVEL)),
    )


def _filtered(rows: Array, kind: int) -> Array:
    """Scanlines: each row's filter, then its bytes less those to their left or above them."""
    lines = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    lines[:, 0] = kind
    if kind == _SUB:
        lines[:, 1:5] = rows[:, :4]
        np.subtract(rows[:, 4:], rows[:, :-4], out=lines[:, 5:])
    elif kind == _UP:
        lines[0, 0], lines[0, 1:] = _NONE, rows[0]
        np.subtract(rows[1:], rows[:-1], out=lines[1:, 1:])
    else:
        lines[:, 1:] = rows
    return lines
