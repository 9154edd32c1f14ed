"""Arrays as bytes, within JSON or beside it in a zip."""

import math
import zlib
from base64 import b64encode
from hashlib import blake2b
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.formats.scene_file.schema import StoredArray
from isogl.space.arrays import Array

INDEX = "scene.json"
INDEX_BYTES = 2**28
"""The JSON within a zip."""
_LEVEL = 1
_ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)


class Archive:
    """A zip file that may be damaged."""

    def __init__(self, file: BinaryIO) -> None:
        try:
            self._zip = ZipFile(file)
        except _ZIP_FAULTS as error:
            raise IsoglError(f"this saved scene is cut short or damaged: {error}") from None

    def read(self, name: str, most: int) -> bytes:
        """A member that may have up to `most` bytes."""
        try:
            member = self._zip.getinfo(name)
        except KeyError:
            raise IsoglError(f"this zip file has no {name}, as a saved scene would") from None
        limits.check_limit(f"bytes in {name}", member.file_size, most)
        # Python bounds the output of no other method.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise IsoglError(f"{name} is compressed by another method than deflate")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size)
        except _ZIP_FAULTS as error:
            raise IsoglError(f"{name} is damaged: {error}") from None


def size_of(stored: StoredArray) -> int:
    """An array's bytes. An axis of no length counts as 1, so that the others are bounded too."""
    return math.prod(max(side, 1) for side in stored.shape) * np.dtype(stored.dtype).itemsize


def unpack(name: str, stored: StoredArray, archive: Archive | None) -> Array:
    dtype = np.dtype(stored.dtype).newbyteorder("<")
    size = math.prod(stored.shape) * dtype.itemsize
    if stored.data is not None:
        inflater = zlib.decompressobj()
        try:
            data = inflater.decompress(stored.data, size + 1)
        except zlib.error as error:
            raise IsoglError(f"the array {name!r} is damaged: {error}") from None
        if len(data) == size and not inflater.eof:
            raise IsoglError(f"the array {name!r} is cut short")
    elif archive:
        data = archive.read(f"arrays/{name}", size)
    else:
        raise IsoglError(f'the array {name!r} has no "data"')
    if len(data) != size:
        raise IsoglError(f"the array {name!r} does not have the {size:,} bytes of its shape")
    if stored.dtype == "bool":
        return (np.frombuffer(data, np.uint8) > 0).reshape(stored.shape)
    return np.frombuffer(data, dtype).reshape(stored.shape)


class Store:
    """The arrays of a scene that is being saved. Equal ones are kept once."""

    def __init__(self) -> None:
        self._names: dict[tuple[Any, ...], str] = {}
        self._arrays: dict[str, Array] = {}

    def add(self, array: Array) -> str:
        """Returns its name."""
        array = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        key = array.dtype, array.shape, blake2b(_bytes(array), digest_size=16).digest()
        name = self._names.setdefault(key, str(len(self._names)))
        self._arrays.setdefault(name, array)
        return name

    def table(self, with_data: bool) -> dict[str, Any]:
        """The file's "arrays"."""
        table: dict[str, Any] = {}
        for name, array in self._arrays.items():
            dtype = "longdouble" if array.itemsize > 8 else array.dtype.name
            table[name] = {"dtype": dtype, "shape": array.shape}
            if with_data:
                table[name]["data"] = b64encode(zlib.compress(_bytes(array), _LEVEL)).decode()
        return table

    def write_zip(self, file: BinaryIO, index: bytes) -> None:
        limits.check_limit(f"bytes in {INDEX}", len(index), INDEX_BYTES)
        members = {f"arrays/{name}": _bytes(array) for name, array in self._arrays.items()}
        with ZipFile(file, "w") as archive:
            for name, data in {INDEX: memoryview(index), **members}.items():
                # ZipInfo has a fixed date, so one scene always gives the same file.
                archive.writestr(ZipInfo(name), data, ZIP_DEFLATED, _LEVEL)


def _bytes(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
