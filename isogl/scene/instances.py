"""One model, placed many times. A placed row's table detail is its 3x4 matrix."""

from collections.abc import Collection, Iterator
from itertools import groupby
from reprlib import repr as brief
from typing import Any, ClassVar, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.geometry import solids
from isogl.geometry.cells import CLEAR, OPAQUE, Cells
from isogl.geometry.order import far_to_near
from isogl.geometry.solids import Faces
from isogl.scene.scene import Scene
from isogl.shapes.backdrop import Backdrop
from isogl.shapes.base import BLENDS, Batch, Column, Field, Kind, Rows, Shape
from isogl.shapes.faces import Face, farthest_keys, on_screen
from isogl.shapes.grid import Grid
from isogl.shapes.line import line_boxes
from isogl.shapes.solids import Solid
from isogl.space.arrays import Array, as_array, as_numbers, runs
from isogl.space.basis import is_flat
from isogl.space.boxes import transformed
from isogl.space.projection import Projection, as_projection


class PaintedFaces(NamedTuple):
    """Faces, with a packed colour and three shading factors each."""

    faces: Faces
    color: Array
    shading: Array


class Piece:
    """The solids and grids of a model, which are tessellated and uploaded as one mesh."""

    _known: ClassVar["WeakValueDictionary[tuple[int, ...], Piece]"] = WeakValueDictionary()

    def __init__(self, shapes: list[Shape]) -> None:
        self._shapes, self.scene = shapes, Scene(shapes)
        colors = self.scene.table.color[: len(self.scene.table)]
        self.blends = bool(((colors > CLEAR) & (colors < OPAQUE)).any())

    @classmethod
    def of(cls, shapes: list[Shape]) -> "Piece":
        """The one piece for these very shapes. It keeps them alive, so their ids stay theirs."""
        key = tuple(map(id, shapes))
        piece = cls._known.get(key)
        if piece is None:
            piece = cls._known[key] = cls(shapes)
        return piece

    def faces(self, cut: float = np.inf) -> PaintedFaces:
        """Every face in order, with caps at the height `cut`. Slanted solids reach above it."""
        table = self.scene.table
        rows = np.arange(len(table))
        rows = rows[table.visible(rows, cut)]
        parts = [
            _painted(Faces(np.empty((0, 6)), rows[:0], rows[:0]), table.color, np.empty((0, 3)))
        ]
        for run in runs(table.kind[rows] == Kind.GRID):
            if table.kind[rows[run][0]] == Kind.GRID:
                parts += [part for row in rows[run] for part in self._grid_faces(row, cut)]
            else:
                parts.append(self._solid_faces(rows[run], cut))
        faces, color, shading = zip(*parts, strict=True)
        joined = Faces(*map(np.concatenate, zip(*faces, strict=True)))
        return PaintedFaces(joined, np.concatenate(color), np.concatenate(shading))

    def _solid_faces(self, rows: Array, cut: float) -> PaintedFaces:
        table = self.scene.table
        box, kind = table.box[rows], table.kind[rows]
        capped = np.flatnonzero((box[:, 5] > cut) & (kind != solids.BRICK))
        caps = solids.sections(box[capped], kind[capped], cut)
        box[:, 5] = np.where(kind == solids.BRICK, np.minimum(box[:, 5], cut), box[:, 5])
        box, kind = np.insert(box, capped, caps, axis=0), np.insert(kind, capped, solids.BRICK)
        rows = np.insert(rows, capped, rows[capped])
        return _painted(solids.tessellate(box, kind, None), table.color[rows], table.shadings(rows))

    def _grid_faces(self, row: int, cut: float) -> Iterator[PaintedFaces]:
        surface = self.scene.surface_of(row)
        grid = surface.grid
        for patch in surface.everything(cut=grid.local_height(cut)):
            cells = Cells.joined([patch.opaque, patch.translucent])
            faces = cells.faces()
            faces = faces._replace(box=grid.to_world(faces.box))
            yield _painted(faces, cells.color, grid.shading.factors[None])


def _painted(faces: Faces, color: Array, shading: Array) -> PaintedFaces:
    factors = shading[faces.source if len(shading) > 1 else 0 * faces.source]
    return PaintedFaces(faces, color[faces.source], factors)


def _model(value: Any, name: str) -> Shape | tuple[Shape, ...]:
    shapes = value.shapes() if isinstance(value, Scene) else value
    for shape in shapes if isinstance(shapes, list | tuple) else [shapes]:
        if isinstance(shape, Backdrop):
            raise IsoglError(f"{name} holds a map, which is painted for one place and one side")
        if not isinstance(shape, Shape):
            raise IsoglError(
                f"{name} must be a shape, a list of shapes or a Scene, not {brief(shape)}"
            )
    return shapes if isinstance(shapes, Shape) else tuple(shapes)


def _matrices(value: Any, name: str) -> Array:
    given = as_array(value, name)
    matrices = as_numbers(given.reshape(0, 4, 4) if given.shape == (0,) else given, name)
    if matrices.shape[-2:] != (4, 4):
        raise IsoglError(f"{name} must be 4x4 matrices or bases, but has shape {matrices.shape}")
    if (np.abs(matrices[..., 3, :] - (0, 0, 0, 1)) > 1e-6).any():
        raise IsoglError(
            f"{name}: a matrix's last row must be (0, 0, 0, 1), with the move in its last column; "
            "transpose one that was made for row vectors, as pyrr's are"
        )
    if is_flat(matrices[..., :3, :3].astype(np.float64)).any():
        raise IsoglError(f"{name}: a matrix flattens the model, since its axes lie in one plane")
    return matrices


class Instances(Batch):
    """A model that is stored once and placed by each of n transforms.

    model: a shape, a list of shapes or a Scene, as it is now.
    transforms: Basis objects, or 4x4 matrices that take the model's column vectors to the world.
    """

    model = Field(_model)
    transforms = Column(_matrices, 4, 4)
    _template: Rows
    _template_of: object = None
    nesting: int
    """How many levels of Instances this is."""

    def __init__(self, model: Any, transforms: Any) -> None:
        super().__init__(model=model, transforms=transforms)

    def check(self, index: Any, assigned: Collection[str] = ()) -> None:
        """Also derives the rows of the model at the origin."""
        if "transforms" in assigned:
            elements = index[0] if isinstance(index, tuple) and index else index
            elements = ... if np.ndim(elements) > 1 else elements
            self.parse("transforms", self.stored["transforms"][elements])
        if self._template_of is self.model:
            return
        shapes = self.model if isinstance(self.model, tuple) else (self.model,)
        nesting = 1 + max((s.nesting for s in shapes if isinstance(s, Instances)), default=0)
        limits.check_limit("levels of models within models", nesting, limits.NESTING)
        apart = sum(len(s) * s.rows_each for s in shapes if not isinstance(s, Solid | Grid))
        limits.check_limit("placed parts", apart * max(len(self), 1), limits.ELEMENTS)
        self.__dict__.update(_template=_template(shapes), _template_of=self.model, nesting=nesting)

    def parse_part(self, name: str, value: Any, index: Any) -> Array | None:
        """An index may reach into a matrix, which `check` then looks at whole."""
        return as_numbers(value, "Instances.transforms") if name == "transforms" else None

    @property
    def rows_each(self) -> int:
        return len(self._template.box)

    def rows(self, elements: slice | Array) -> Rows:
        matrices = self.stored["transforms"][elements, None, :3].astype(np.float64)
        kind, box, color, assets, asset, detail = self._template
        assert detail is not None
        boxes = transformed(box, matrices)
        details = np.repeat(detail[None], len(matrices), axis=0)
        placed, line = kind == Kind.PLACED, kind == Kind.LINE
        composed = matrices[..., :3] @ detail[placed].reshape(-1, 3, 4)
        composed[..., 3] += matrices[..., 3]
        details[:, placed] = composed.reshape(*composed.shape[:2], 12)
        for end in (slice(0, 3), slice(3, 6)):
            moved = matrices[..., :3] @ detail[line, end, None]
            details[:, line, end] = moved[..., 0] + matrices[..., 3]
        boxes[:, line] = line_boxes(details[:, line])
        kinds, colors, slots = (np.tile(column, len(matrices)) for column in (kind, color, asset))
        return Rows(kinds, boxes.reshape(-1, 6), colors, assets, slots, details.reshape(-1, 12))

    def faces(self, projection: Projection) -> list[Face]:
        """The faces of the placed solids and grids that look toward the viewer, far to near."""
        view, rows = as_projection(projection).view, self.rows(slice(None))
        meshes = {piece: piece.faces() for piece in rows.assets if isinstance(piece, Piece)}
        polygons, boxes = [], [np.empty((0, 6))]
        for row in np.flatnonzero(rows.kind == Kind.PLACED):
            piece, matrix = rows.assets[np.take(rows.asset, row)], np.asarray(rows.detail)[row]
            own, box = on_screen(*meshes[piece], view, matrix.reshape(3, 4))
            polygons += own
            boxes.append(box)
        return [polygons[number] for number in far_to_near(np.concatenate(boxes), view)]

    def depth(self, projection: Projection) -> Any:
        """The sort key of the farthest corner of each copy's box; infinite for an empty model."""
        box = self.rows(slice(None)).box.reshape(len(self), self.rows_each, 6)
        return self.per_element(farthest_keys(box, projection).min(1, initial=np.inf))


def _piece_key(shape: Shape) -> object:
    """Neighbours with one key share a mesh. Glass gets rows of its own, and so its own order."""
    if isinstance(shape, Grid):
        return id(shape) if shape.blends else "opaque"
    if not isinstance(shape, Solid):
        return None
    opaque = shape.stored["color"][:, 3] == 255
    return "opaque" if opaque.all() else id(shape) if opaque.any() else "glass"


def _template(shapes: tuple[Shape, ...]) -> Rows:
    """A model's rows: one for each stretch of solids and grids, and the rest as they are."""
    parts: list[Rows] = []
    for piece_key, group in groupby(filter(len, shapes), _piece_key):
        if piece_key:
            piece = Piece.of(list(group))
            bounds, mark = piece.scene.bounds.reshape(1, 6), BLENDS if piece.blends else OPAQUE
            parts.append(Rows(Kind.PLACED, bounds, mark, (piece,), 0, np.eye(3, 4).reshape(1, 12)))
        else:
            parts += [shape.rows(slice(None)) for shape in group]
    count = sum(len(part.box) for part in parts)
    kind, color, asset = np.empty(count, np.uint8), np.empty(count, np.uint32), np.empty(count, int)
    box, detail = np.empty((count, 6)), np.zeros((count, 12))
    assets: list[Any] = []
    start = 0
    for part in parts:
        assert part.detail is not None
        own = slice(start, start := start + len(part.box))
        kind[own], box[own], color[own] = part.kind, part.box, part.color
        asset[own], detail[own, : part.detail.shape[1]] = part.asset + len(assets), part.detail
        assets += part.assets
    return Rows(kind, box, color, assets, asset, detail)
