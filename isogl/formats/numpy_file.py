"""numpy's .npy and .npz files. Nothing in them is ever unpickled."""

from lzma import LZMAError
from reprlib import repr as brief
from tokenize import TokenError
from typing import IO, Any, BinaryIO
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

import numpy as np
from numpy.lib import format as npy

from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.arrays import check_array_size, shape_from
from isogl.formats.source import opened
from isogl.limits import check_limit
from isogl.scene.scene import Scene
from isogl.space.arrays import Array

ARRAYS = 10_000
"""In one .npz file."""
_BAD_HEADER = ValueError, TypeError, IndexError, SyntaxError, TokenError
_BAD_ARCHIVE = BadZipFile, ZlibError, LZMAError, EOFError, RuntimeError


def read_numpy(path: PathLike, key: str | None = None, **options: Any) -> Scene:
    """The array in a file. `key` names one of several in an archive."""
    with opened(path) as file:
        try:
            array = _array_in(file, key)
        except (*_BAD_HEADER, *_BAD_ARCHIVE) as error:
            cause = str(error).partition("\n")[0] or "it is cut short"
            raise IsoglError(f"this is not a sound .npy or .npz file: {cause}") from error
        return Scene([shape_from(array, **options)])


def _array_in(file: BinaryIO, key: str | None) -> Array:
    is_archive = file.read(2) == b"PK"
    file.seek(0)
    if not is_archive:
        if key is not None:
            raise IsoglError("the option 'key' is for .npz files, and this holds just one array")
        return _read(file)
    with ZipFile(file) as archive, archive.open(f"{_chosen(archive, key)}.npy") as member:
        return _read(member)


def _chosen(archive: ZipFile, key: str | None) -> str:
    """The key that was asked for, or else that of the only array which can be drawn."""
    keys = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    check_limit("arrays", len(keys), ARRAYS)
    if not keys:
        raise IsoglError("the archive holds no arrays")
    if key in keys:
        return key
    if key is not None:
        raise IsoglError(f"it has no array {brief(key)}; its keys are {brief(keys)}")
    drawable = []
    for name in keys:
        with archive.open(f"{name}.npy") as member:
            shape, dtype = _header(member)
        if len(shape) in (2, 3, 4) and dtype.kind in "biuf":
            drawable.append(name)
    if len(drawable) > 1:
        raise IsoglError(f"it holds several arrays, {brief(drawable)}; choose one with `key`")
    return (drawable or keys)[0]


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    is_first_version = npy.read_magic(file) == (1, 0)
    read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    return shape, dtype


def _read(file: IO[bytes]) -> Array:
    shape, dtype = _header(file)
    if dtype.hasobject:
        raise IsoglError("it holds pickled Python objects, which are never loaded")
    check_array_size(shape, dtype.itemsize)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)
