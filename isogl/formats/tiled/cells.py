"""The entries of a tile layer, from any of Tiled's encodings."""

import zlib
from base64 import b64decode
from typing import NamedTuple

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.formats.tiled import schema
from isogl.shapes.tilemap import MOST_CELLS
from isogl.space.arrays import Array

CHUNK = 16
"""The side of the chunks that an infinite map is stored in, whatever its file has."""


class Cells(NamedTuple):
    """A layer's entries, and its `TileLayer.size` and `TileLayer.chunks`."""

    entries: Array
    size: tuple[int, int]
    chunks: tuple[tuple[int, int], ...]


class CellReader:
    """Reads the layers of one map, and keeps all of them together within the limit."""

    def __init__(self, infinite: bool) -> None:
        self._infinite = infinite
        self._decoded = self._stored = 0

    def read(self, layer: schema.Layer) -> Cells:
        shift = int(layer.x), int(layer.y)
        is_blank = not (layer.data.strip() if isinstance(layer.data, str) else layer.data)
        if layer.chunks or layer.data is None or (self._infinite and is_blank):
            return self._rechunk(layer, shift)
        size = layer.width, layer.height
        return Cells(self._decode(layer, layer.data, *size), size, (shift,))

    def _rechunk(self, layer: schema.Layer, shift: tuple[int, int]) -> Cells:
        """Chunks in a file may have any size and place, and a later one covers an earlier."""
        blocks: dict[tuple[int, int], Array] = {}
        for chunk in layer.chunks:
            cells = self._decode(layer, chunk.data, chunk.width, chunk.height)
            if not cells.any():
                continue
            cells = cells.reshape(chunk.height, chunk.width)
            rows, columns = _cuts(chunk.y, chunk.height), _cuts(chunk.x, chunk.width)
            self._stored += len(rows) * len(columns) * CHUNK**2
            limits.check_limit("cells in a map", self._stored, MOST_CELLS)
            for top, target_rows, source_rows in rows:
                for left, target_columns, source_columns in columns:
                    if (left, top) not in blocks:
                        blocks[left, top] = np.zeros((CHUNK, CHUNK), np.uint32)
                    blocks[left, top][target_rows, target_columns] = cells[
                        source_rows, source_columns
                    ]
        entries = np.array(list(blocks.values()), np.uint32).reshape(-1)
        corners = tuple((x + shift[0], y + shift[1]) for x, y in blocks)
        return Cells(entries, (CHUNK, CHUNK), corners)

    def _decode(self, layer: schema.Layer, data: list[int] | str, width: int, height: int) -> Array:
        count = width * height
        self._decoded += count
        limits.check_limit("cells in a map", self._decoded, MOST_CELLS)
        if isinstance(data, str) and layer.encoding == "base64":
            packed = _decompress(from_base64(data), layer.compression, 4 * count + 4)
            entries = np.frombuffer(packed, "<u4", len(packed) // 4)
        else:
            entries = _from_csv(data) if isinstance(data, str) else np.array(data, np.uint32)
        if len(entries) != count:
            amount = "more" if len(entries) > count else f"only {len(entries):,}"
            raise IsoglError(f"{width}x{height} cells are declared, but the data holds {amount}")
        return entries


def from_base64(text: str) -> bytes:
    try:
        return b64decode(text)
    except ValueError as error:
        raise IsoglError(f"the data is not valid base64: {error}") from None


def _cuts(start: int, length: int) -> list[tuple[int, slice, slice]]:
    """For each stored chunk that a stretch of cells reaches: its start, its part and theirs."""
    return [
        (
            edge,
            slice(max(start - edge, 0), start + length - edge),
            slice(max(edge - start, 0), edge + CHUNK - start),
        )
        for edge in range(start - start % CHUNK, start + length, CHUNK)
    ]


def _from_csv(text: str) -> Array:
    if not (line := text.strip().removesuffix(",").replace("\n", " ").replace("\r", " ")):
        return np.empty(0, np.uint32)
    try:
        return np.loadtxt([line], np.uint32, comments=None, delimiter=",", ndmin=1)
    except ValueError as error:
        cause = str(error).replace("row 0, column", "cell")
        raise IsoglError(f"the data is not tile numbers between commas: {cause}") from None


def _decompress(data: bytes, method: str, most: int) -> bytes:
    """No more than `most` bytes, whatever the data would grow to."""
    if method == "zstd":
        import zstandard

        try:
            return zstandard.ZstdDecompressor().stream_reader(data).read(most)
        except zstandard.ZstdError as error:
            raise IsoglError(f"the zstd data is damaged: {error}") from None
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, most) if method else data
    except zlib.error as error:
        raise IsoglError(f"the {method} data is damaged: {error}") from None
