"""Saving a scene whole."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.files import PathLike, replacing
from isogl.formats.load import READERS
from isogl.formats.scene_file import schema
from isogl.formats.scene_file.storage import Store
from isogl.formats.source import naming
from isogl.geometry.billboards import Picture
from isogl.scene.scene import Scene
from isogl.shapes.base import Batch, Column, Shape
from isogl.shapes.fields import DEFAULT_SHADING
from isogl.space.arrays import Array

_LONGEST_LIST = 1024
"""Numbers in a field that is written out as JSON."""
_CELL_FIELDS = {"grid", "values", "heights", "colors", "tiles"}
"""Always stored as arrays, since their type is part of their meaning."""

_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def save_scene(scene: Scene, path: PathLike) -> None:
    """Write JSON that holds its own arrays if `path` ends in .json, and otherwise a zip."""
    suffix = Path(path).suffix.lower()
    with naming(path):
        if suffix in READERS and suffix not in (".json", ".isogl"):
            raise IsoglError(f"{suffix} is another format's suffix; save scenes as .isogl or .json")
        encoder = _Encoder()
        text = encoder.text(scene, with_data=suffix == ".json")
        with replacing(path) as file:
            if suffix == ".json":
                file.write(text)
            else:
                encoder.store.write_zip(file, text)
            # What `load` would refuse must not take an earlier file's place.
            limits.check_limit("bytes", max(file.tell(), encoder.array_bytes), limits.FILE_BYTES)


class _Encoder:
    """Turns one scene into plain values, and collects its arrays and models."""

    def __init__(self) -> None:
        self.store = Store()
        self.array_bytes = 0
        self._pictures: dict[Picture, Any] = {}
        self._models: dict[object, tuple[str, Any]] = {}

    def text(self, scene: Scene, with_data: bool) -> bytes:
        """JSON with a line for each shape, model and array."""
        shapes = scene.shapes()  # kept alive, as models are known by their shapes' identities
        lines = [_as_json(self._shape(shape)) for shape in shapes]
        sections = [f'"version": {schema.VERSION}']
        if scene.projection:
            sections.append(f'"view": {_as_json(self._value(scene.projection))}')
        if list(scene) != list(range(len(scene))):
            sections.append(f'"ids": {list(map(int, scene))}')
        sections.append(f'"shapes": [{_indented(lines)}]')
        tables = {"models": dict(self._models.values()), "arrays": self.store.table(with_data)}
        for key, table in tables.items():
            if lines := [f'"{name}": {_as_json(entry)}' for name, entry in table.items()]:
                sections.append(f'"{key}": {{{_indented(lines)}}}')
        # Half a surrogate pair, as a file's name may hold, comes out as JSON's escape for it.
        return ("{\n  " + ",\n  ".join(sections) + "\n}\n").encode(errors="backslashreplace")

    def _shape(self, shape: Shape) -> dict[str, Any]:
        given = _compact_fields(shape) if isinstance(shape, Batch) else shape.fields()
        if given.get("shading") == DEFAULT_SHADING:
            del given["shading"]
        if "model" in given:
            given["model"] = self._model(given["model"])
        for name in _CELL_FIELDS & given.keys():
            if isinstance(given[name], np.ndarray):
                given[name] = self._stored(given[name])
        return self._object(type(shape), given)

    def _model(self, model: Shape | tuple[Shape, ...]) -> str:
        key = id(model) if isinstance(model, Shape) else tuple(map(id, model))
        if key not in self._models:
            content = self._shape(model) if isinstance(model, Shape) else [*map(self._shape, model)]
            self._models[key] = f"model{len(self._models)}", content
        return self._models[key][0]

    def _object(self, kind: type, given: dict[str, Any]) -> dict[str, Any]:
        node = schema.NODES.get(kind.__name__)
        if not (node and kind.__module__.startswith("isogl.")):
            raise IsoglError(f"cannot save a {kind.__name__}, which is not one of isogl's shapes")
        tag = {"type": kind.__name__} if issubclass(node, schema.Tagged) else {}
        return tag | {key: self._value(value) for key, value in given.items() if value is not None}

    def _value(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, tuple):
            return [self._value(item) for item in value]
        if isinstance(value, Picture):
            if value not in self._pictures:
                self._pictures[value] = self._stored(value.pixels)
            return self._pictures[value]
        if is_dataclass(value):
            given = {field.name: getattr(value, field.name) for field in fields(value)}
            return self._object(type(value), given)
        return value

    def _array(self, array: Array) -> Any:
        if array.dtype.kind == "U":
            return array.tolist()
        if array.size <= _LONGEST_LIST and not (array.dtype.kind == "f" and np.isnan(array).any()):
            return array.tolist()
        return self._stored(array)

    def _stored(self, array: Array) -> dict[str, str]:
        self.array_bytes += array.nbytes
        return {"array": self.store.add(array)}


def _compact_fields(batch: Batch) -> dict[str, Any]:
    """A batch's fields, with one value for a column that has the same for every element."""
    given = batch.fields()
    if not batch.is_single and len(batch) > 1:
        columns = [name for name, field in batch.field_types.items() if isinstance(field, Column)]
        alike = [name for name in columns if not given[name].strides[0]]
        # One column has to say how many elements there are.
        for name in alike[len(alike) == len(columns) :]:
            given[name] = np.asarray(given[name][0])
    if "anchor" in given and np.isnan(given["anchor"]).all() and given["anchor"].ndim == 1:
        del given["anchor"]
    return given


def _indented(lines: list[str]) -> str:
    return "\n    " + ",\n    ".join(lines) + "\n  " if lines else ""
