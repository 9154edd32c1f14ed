"""Reading a scene file, and the files that it names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import asdict

from isogl import limits
from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.load import READERS, is_scene_file, load
from isogl.formats.options import check_options
from isogl.formats.scene_file import schema, storage
from isogl.formats.scene_file.drafts import Draft, placements
from isogl.formats.scene_file.parsing import parse_json, parse_scene, unknown
from isogl.formats.source import beside, naming, opened
from isogl.geometry.billboards import Picture
from isogl.scene.scene import Scene
from isogl.shapes.base import Shape
from isogl.shapes.grid import Grid
from isogl.shapes.images import as_pixels
from isogl.space.arrays import Array
from isogl.space.projection import Projection

_TILED_KEYS = {"orientation", "tilesets", "tilewidth", "layers"}
_IMAGE_KEYS = {"Sprite": "image", "Tile": "image", "Heightmap": "colors", "TileMap": "tileset"}
_LISTS_OF_NODES = {"layers", "objects"}


def read_scene(path: PathLike, **options: Any) -> Scene:
    """The scene in an isogl scene file, or in a .json file that is a Tiled map."""
    with naming(path):
        try:
            contents = _Reading().scene_file(Path(path), options)
            return contents if isinstance(contents, Scene) else contents.scene()
        except RecursionError:
            raise IsoglError("its lists or objects are nested too deeply") from None


class _Contents(NamedTuple):
    """What a file holds."""

    draft: Draft
    view: Projection | None
    ids: list[int] | None = None

    def scene(self) -> Scene:
        if self.ids is None:
            return Scene(self.draft.make(), self.view)
        scene = Scene(projection=self.view)
        with _at("$.ids"):
            if len(self.ids) != self.draft.shapes:
                raise IsoglError(f"there are {len(self.ids)} ids for {self.draft.shapes} shapes")
            for id, shape in zip(self.ids, self.draft.make(), strict=True):
                scene.add(shape, id=id)
        return scene


@contextmanager
def _at(place: str) -> Iterator[None]:
    """Puts a place in the file before the block's errors, unless they have a nearer one."""
    try:
        yield
    except IsoglError as error:
        if str(error).startswith("$"):
            raise
        raise IsoglError(f"{place}: {error}") from error


class _Reading:
    """What a file shares with all that it includes."""

    def __init__(self) -> None:
        self._open: list[object] = []
        self._included: dict[tuple[str, str], _Contents] = {}
        self._bytes = 0

    def spend(self, array_bytes: int) -> None:
        self._bytes += array_bytes
        limits.check_limit("bytes of arrays and images", self._bytes, limits.FILE_BYTES)

    @contextmanager
    def entering(self, thing: object, cycle: str) -> Iterator[None]:
        """Refuses a file or a model that is within itself, or too deep."""
        if thing in self._open:
            raise IsoglError(cycle)
        # The outermost file is no level.
        limits.check_limit("levels of models and included files", len(self._open), limits.NESTING)
        self._open.append(thing)
        yield
        self._open.pop()

    def scene_file(self, path: Path, options: dict[str, Any]) -> _Contents | Scene:
        with opened(path) as file:
            archive = storage.Archive(file) if file.read(2) == b"PK" else None
            file.seek(0)
            text = archive.read(storage.INDEX, storage.INDEX_BYTES) if archive else file.read()
            content = parse_json(text)
            if archive or "shapes" in content or not _TILED_KEYS & content.keys():
                check_options(options, (), "a scene file")
                with self.entering(os.path.realpath(path), "this file includes itself"):
                    return _Document(self, path, parse_scene(content), archive).contents()
        from isogl.formats.tiled import read_tiled

        check_options(options, READERS[".tmj"].options or (), "a Tiled map")
        return read_tiled(path, **options)

    def include(self, path: Path, options: dict[str, Any]) -> _Contents:
        """Any file, read once however often it is named."""
        key = os.path.normpath(path), repr(options)
        if key not in self._included:
            found = self.scene_file(path, options) if is_scene_file(path) else load(path, **options)
            if isinstance(found, Scene):
                fields = (field for shape in found.shapes() for field in shape.stored.values())
                self.spend(sum(field.nbytes for field in fields if isinstance(field, np.ndarray)))
                found = _Contents(Draft.of(found.shapes()), found.projection)
            self._included[key] = found
        return self._included[key]


@cache
def _class_of(kind: type[schema.Node]) -> Any:
    return getattr(import_module(f"isogl.{kind.home}"), kind.__name__)


def _given(node: schema.Node) -> dict[str, Any]:
    return {key: value for key, value in asdict(node).items() if value is not None}


class _Document:
    """Makes shapes from the nodes of one file."""

    def __init__(
        self, reading: _Reading, path: Path, root: schema.Scene, archive: storage.Archive | None
    ) -> None:
        self._reading, self._path, self._root, self._archive = reading, path, root, archive
        self._models: dict[str, Draft] = {}
        self._pictures: dict[str | Path, Picture] = {}
        self._map_view: Projection | None = None

    def contents(self) -> _Contents:
        with _at("$.view"):
            view = self._root.view and self._build(self._root.view)
        draft = self._shapes(self._root.shapes, "$.shapes")
        for name in self._root.models:  # a mistake is told even where it does no harm yet
            self._model(name)
        return _Contents(draft, view or self._map_view, self._root.ids)

    def _shapes(self, nodes: schema.Model, place: str) -> Draft:
        drafts: list[Draft] = []
        plain: list[Shape] = []
        for number, node in enumerate(nodes if isinstance(nodes, list) else [nodes]):
            with _at(own := f"{place}[{number}]" if isinstance(nodes, list) else place):
                if isinstance(node, schema.Placement):
                    drafts += [Draft.of(plain), self._placed(node, own)]
                    plain = []
                else:
                    plain.append(self._build(node))
        with _at(place):
            return Draft.joined([*drafts, Draft.of(plain)])

    def _model(self, name: str) -> Draft:
        if name not in self._root.models:
            raise IsoglError(unknown("model", name, self._root.models))
        if name not in self._models:
            with self._reading.entering((self, name), f"the model {name!r} contains itself"):
                self._models[name] = self._shapes(self._root.models[name], f"$.models.{name}")
        return self._models[name]

    def _placed(self, node: Any, place: str) -> Draft:
        transforms, yaw, pos = map(self._value, (node.transforms, node.yaw, node.pos))
        matrices = placements(transforms, yaw, pos)
        if isinstance(node, schema.File):
            options = _given(node.options) if node.options else {}
            if "colors" in options:
                options["colors"] = beside(self._path, options["colors"])
            model, view, _ = self._reading.include(beside(self._path, node.path), options)
            if transforms is None and yaw is None:
                if pos is None:
                    self._map_view = self._map_view or view
                    return model
                if moved := _moved_grid(model, matrices):
                    return moved
            draft = model.placed(matrices, as_one=True)
        elif isinstance(node.model, str):
            model = self._model(node.model)
            draft = model.placed(matrices, not isinstance(self._root.models[node.model], list))
        else:
            model = self._shapes(node.model, f"{place}.model")
            draft = model.placed(matrices, not isinstance(node.model, list))

        def make() -> Any:
            with naming(self._path), _at(place):
                return draft.make()

        return draft._replace(make=make)

    def _build(self, node: schema.Node) -> Any:
        """The shape or record that a node stands for."""
        arguments, image_key = _given(node), _IMAGE_KEYS.get(type(node).__name__)
        for key, value in arguments.items():
            if key == image_key:
                is_list = isinstance(value, list)
                arguments[key] = [*map(self._image, value)] if is_list else self._image(value)
            elif key in _LISTS_OF_NODES:
                arguments[key] = [*map(self._value, value)]
            else:
                arguments[key] = self._value(value)
        return _class_of(type(node))(**arguments)

    def _value(self, value: Any) -> Any:
        if isinstance(value, schema.Reference):
            return self._array(value.array)
        return self._build(value) if isinstance(value, schema.Node) else value

    def _array(self, name: str) -> Array:
        if name not in self._root.arrays:
            raise IsoglError(unknown("array", name, self._root.arrays))
        self._reading.spend(storage.size_of(self._root.arrays[name]))
        return storage.unpack(name, self._root.arrays[name], self._archive)

    def _image(self, value: str | schema.Reference | schema.Tile) -> Any:
        if isinstance(value, schema.Tile):
            return self._build(value)
        key = beside(self._path, value) if isinstance(value, str) else value.array
        if key not in self._pictures:
            if isinstance(key, Path):
                with opened(key) as file:
                    pixels = as_pixels(file)
                self._reading.spend(pixels.nbytes)
            else:
                pixels = as_pixels(self._array(key))
            self._pictures[key] = Picture(pixels)
        return self._pictures[key]


def _moved_grid(model: Draft, matrix: Array) -> Draft | None:
    """A lone grid that is only moved stays a grid, so that a pick still gives its own index."""
    if matrix.ndim == 2 and model[:3] == (1, 1, 0) and isinstance(grid := model.make()[0], Grid):
        pos = grid.parse("pos", grid.pos + matrix[:3, 3])
        pos.flags.writeable = False
        return Draft.of([grid.with_stored({"pos": pos})])
    return None
