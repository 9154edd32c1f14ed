"""From the bytes of a .vox file to its models, nodes and palette."""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from isogl.errors import IsoglError
from isogl.formats.vox.palette import make_palette
from isogl.limits import check_limit
from isogl.space.arrays import Array

CHUNKS = 2_000_000
MODEL_SIDE = 4096
"""MagicaVoxel stops at 256, but other tools declare more."""
_HEADER = struct.Struct("<4sII")
_SEE_THROUGH = {"_glass", "_blend", "_media"}
_OLD_GLASS = 2


class Model(NamedTuple):
    size: tuple[int, ...]
    voxels: Array
    """(n, 4) uint8: x, y, z and the colour's index"""


class Pose(NamedTuple):
    rotation: Array
    """(3, 3): a permutation with signs"""
    translation: Array


class Node(NamedTuple):
    """A transform has one child and poses, a group has children, and a shape has models."""

    hidden: bool
    children: tuple[int, ...]
    layer: int | None
    poses: dict[int, Pose]
    """By the time of their keyframe, as are `models`."""
    models: dict[int, int]


@dataclass
class Document:
    version: int
    models: list[Model] = field(default_factory=list)
    nodes: dict[int, Node] = field(default_factory=dict)
    hidden_layers: set[int] = field(default_factory=set)
    palette: Array | None = None


class _Chunk:
    """The content of a chunk, read from front to back."""

    def __init__(self, name: str, content: memoryview) -> None:
        self.name, self._rest = name, content

    def take(self, count: int) -> memoryview:
        if count > len(self._rest):
            raise IsoglError(f"the {self.name} chunk is damaged: it declares more than it holds")
        taken, self._rest = self._rest[:count], self._rest[count:]
        return taken

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def integer(self) -> int:
        return int.from_bytes(self.take(4), "little", signed=True)

    def count(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def text(self) -> str:
        return str(self.take(self.count()), "latin-1")

    def attributes(self) -> dict[str, str]:
        return {self.text(): self.text() for _ in range(self.count())}

    def quads(self, count: int) -> Array:
        return np.frombuffer(self.take(4 * count), np.uint8).reshape(count, 4)


def parse(data: bytes) -> Document:
    """All that a picture needs. Unknown chunks are skipped."""
    document = Document(int.from_bytes(data[4:8], "little"))
    sizes: list[tuple[int, ...]] = []
    voxels: list[Array] = []
    rgba, transparency = None, {}
    for chunk in _chunks(data):
        match chunk.name:
            case "SIZE":
                sizes.append(chunk.unpack("3I"))
                check_limit("cells along a model's side", max(sizes[-1]), MODEL_SIDE)
            case "XYZI":
                voxels.append(chunk.quads(chunk.count()))
            case "TDCZ":
                raise IsoglError(
                    "this is Teardown's compressed variant of .vox, which is not supported"
                )
            case "RGBA":
                rgba = chunk.quads(255)
            case "MATL":
                index = chunk.integer()
                if (share := _transparency(chunk.attributes())) is not None:
                    transparency[index] = share
            case "MATT":
                index, kind, share = chunk.unpack("iif")
                if kind == _OLD_GLASS and math.isfinite(share):
                    transparency[index] = share
            case "LAYR":
                layer = chunk.integer()
                if _is_hidden(chunk.attributes()):
                    document.hidden_layers.add(layer)
            case "nTRN" | "nGRP" | "nSHP":
                number = chunk.integer()
                document.nodes[number] = _node(chunk)
    if len(sizes) != len(voxels):
        raise IsoglError(f"it has {len(sizes)} SIZE chunks for {len(voxels)} XYZI chunks")
    document.models = list(map(Model, sizes, voxels))
    document.palette = make_palette(rgba, transparency)
    return document


def _chunks(data: bytes) -> Iterator[_Chunk]:
    """The children of MAIN."""
    if not data.startswith(b"VOX "):
        raise IsoglError(
            "this is not a MagicaVoxel file, which begins with 'VOX '; "
            "other formats with this suffix, such as Slab6's, are not supported"
        )
    name, own, children = _HEADER.unpack(data[8:20].ljust(12, b"\xff"))
    offset, end = 20 + own, 20 + own + children
    if end > len(data):
        raise IsoglError(f"the file is cut short, at {len(data):,} bytes")
    if name != b"MAIN":
        raise IsoglError("the file has no MAIN chunk")
    count = 0
    # Some exporters understate MAIN's length, so whole chunks past it count too.
    while offset + _HEADER.size <= len(data):
        name, own, children = _HEADER.unpack_from(data, offset)
        start = offset + _HEADER.size
        if start + own + children > len(data):
            break
        check_limit("chunks", count := count + 1, CHUNKS)
        yield _Chunk(name.decode("latin-1"), memoryview(data)[start : start + own])
        offset = start + own + children
    if offset < end:
        raise IsoglError(f"the chunk at byte {offset:,} runs past the end of the file")


def _is_hidden(attributes: dict[str, str]) -> bool:
    return attributes.get("_hidden") == "1"


def _node(chunk: _Chunk) -> Node:
    node = Node(_is_hidden(chunk.attributes()), (), None, {}, {})
    if chunk.name == "nGRP":
        return node._replace(children=chunk.unpack(f"{chunk.count()}i"))
    if chunk.name == "nSHP":
        for _ in range(chunk.count()):
            model = chunk.count()
            node.models.setdefault(_time(chunk.attributes()), model)
        return node
    child, _, layer, keyframes = chunk.unpack("iiiI")
    for _ in range(keyframes):
        keyframe = chunk.attributes()
        translation = np.array(_integers(keyframe, "_t", "0 0 0"))
        node.poses.setdefault(_time(keyframe), Pose(_rotation(keyframe), translation))
    return node._replace(children=(child,), layer=layer)


def _integers(attributes: dict[str, str], key: str, default: str) -> list[int]:
    """An attribute that holds as many 32-bit integers as its default."""
    text, count = attributes.get(key, default), len(default.split())
    try:
        numbers = list(map(int, text.split()))
    except ValueError:
        numbers = []
    if len(numbers) != count or max(map(abs, numbers)) > 2**31:
        raise IsoglError(f"a node's {key} is {brief(text)}, not {count} 32-bit integer(s)")
    return numbers


def _time(keyframe: dict[str, str]) -> int:
    return _integers(keyframe, "_f", "0")[0]


def _rotation(keyframe: dict[str, str]) -> Array:
    """Bits 0-1 and 2-3 name the columns of rows 0 and 1; bits 4-6 negate rows 0-2."""
    (bits,) = _integers(keyframe, "_r", "4")
    first, second = bits & 3, bits >> 2 & 3
    if first == second or 3 in (first, second):
        raise IsoglError(f"a node's _r is {bits}, which is not a rotation")
    rotation = np.zeros((3, 3), int)
    for row, column in enumerate((first, second, 3 - first - second)):
        rotation[row, column] = -1 if bits >> 4 + row & 1 else 1
    return rotation


def _transparency(material: dict[str, str]) -> float | None:
    """From 0 to 1, or None for a kind of material that light does not pass."""
    if material.get("_type") not in _SEE_THROUGH:
        return None
    # The name has changed twice over MagicaVoxel's versions.
    text = next((material[key] for key in ("_trans", "_alpha", "_weight") if key in material), "0")
    try:
        share = float(text.replace(",", "."))
    except ValueError:
        share = math.nan
    if not math.isfinite(share):
        raise IsoglError(f"a material's transparency is {brief(text)}, not a number")
    return share
