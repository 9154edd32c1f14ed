"""`load`: a scene from a file, an array or shapes."""

import os
from collections.abc import Collection, Iterator
from importlib import import_module
from pathlib import Path
from reprlib import repr as brief
from typing import Any, NamedTuple

from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.options import check_options
from isogl.formats.source import naming, opened, recording
from isogl.scene.scene import Scene
from isogl.shapes.base import Shape


class Reader(NamedTuple):
    """A function from a path and options to a Scene, imported when it is needed."""

    module: str
    function: str
    options: Collection[str] | None
    """None where they depend on what the file holds, so that the reader checks them."""


_TILED = Reader("tiled", "read_tiled", ("objects", "hidden", "shown", "time"))
_SCENE = Reader("scene_file", "read_scene", ())
_NUMPY = Reader("numpy_file", "read_numpy", None)
_TIFF = Reader("tiff", "read_tiff", None)
_SPREADSHEET = Reader("spreadsheet", "read_spreadsheet", None)

READERS = {
    ".vox": Reader("vox", "read_vox", ("frame",)),
    ".tmx": _TILED,
    ".tmj": _TILED,
    ".json": _SCENE._replace(options=_TILED.options),
    ".isogl": _SCENE,
    ".npy": _NUMPY,
    ".npz": _NUMPY,
    ".png": Reader("png", "read_png", None),
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".csv": _SPREADSHEET,
    ".tsv": _SPREADSHEET,
}


def load(source: Any, **options: Any) -> Scene:
    """A scene from a path, an array, a shape or a list of shapes. A Scene is returned as it is.

    The options are those of `options.OPTIONS`; one that is None counts as not given.
    """
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, Iterator):
        source = list(source)
    if isinstance(source, Scene | Shape) or _is_shapes(source):
        check_options(options, (), "a scene or a shape")
        return source if isinstance(source, Scene) else Scene(source)
    with recording() as paths:
        scene = (_read if isinstance(source, str | os.PathLike) else _of_array)(source, options)
    scene.sources = frozenset(paths)
    return scene


def _of_array(array: object, options: dict[str, Any]) -> Scene:
    from isogl.formats.arrays import shape_from

    if not (isinstance(array, list | tuple | memoryview) or hasattr(array, "__array__")):
        raise IsoglError(f"cannot load {brief(array)}: give a path, an array, shapes or a Scene")
    return Scene([shape_from(array, **options)])


def _is_shapes(source: object) -> bool:
    return isinstance(source, list | tuple) and (
        not source or any(isinstance(item, Shape) for item in source)
    )


def _read(path: PathLike, options: dict[str, Any]) -> Scene:
    with naming(path):
        reader = _reader_for(path)
        if reader.options is not None:
            check_options(options, reader.options, "this kind of file")
        module = import_module(f"isogl.formats.{reader.module}")
        return getattr(module, reader.function)(path, **options)


def is_scene_file(path: PathLike) -> bool:
    """Whether the reader of scene files is the one for a path."""
    with naming(path):
        return _reader_for(path).module == _SCENE.module


def _reader_for(path: PathLike) -> Reader:
    suffix = Path(path).suffix
    if reader := READERS.get(suffix.lower()):
        return reader
    from zipfile import is_zipfile

    with opened(path) as file:
        if is_zipfile(file):  # a scene may be saved under any name
            return _SCENE
    problem = f"the suffix {suffix} is unknown" if suffix else "the name has no suffix"
    raise IsoglError(f"{problem}; isogl reads {', '.join(READERS)}")
