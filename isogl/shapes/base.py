"""What all shapes share: named fields that are parsed once and never change."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.geometry import solids
from isogl.shapes.indexing import is_piecemeal, parse_each
from isogl.space.arrays import Array

Value = TypeVar("Value")


class Kind:
    """What a row of a scene's table stands for. The kinds of solid come before these.

    They are plain integers, since numpy compares an array with an enum several times slower.
    """

    LINE = solids.KINDS
    SPRITE = LINE + 1
    LABEL = LINE + 2
    GRID = LINE + 3
    PLACED = LINE + 4
    MAP = LINE + 5
    NOTHING = LINE + 6


BLENDS = 0xFE000000
"""The colour of a row that contains translucent parts, and perhaps opaque ones."""


class Rows(NamedTuple):
    """Elements of a shape as a scene's table holds them. All but `box` broadcast."""

    kind: Array | int
    box: Array
    """(n, 6) world bounds"""
    color: Array | int
    """Packed, as `cells.pack_colors` does it"""
    assets: Sequence[Any] = (None,)
    """Hashable things that rows share, such as a shading or a picture"""
    asset: Array | int = 0
    """Indices into `assets`"""
    detail: Array | None = None
    """(n, up to 12) numbers, whose meaning the shape's module gives"""


class Field(Generic[Value]):
    """A field of a shape: `parse(value, name)` checks what the user gave and returns a copy."""

    def __init__(self, parse: Callable[[Any, str], Value]) -> None:
        self.parse = parse

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, shape: "Shape", owner: type) -> Value:
        return self if shape is None else shape.stored[self.name]


class Column(Field[Any]):
    """A field of a batch with a value for each element: an array of `item_shape`."""

    def __init__(self, parse: Callable[[Any, str], Array], *item_shape: int) -> None:
        super().__init__(parse)
        self.item_shape = item_shape

    def __get__(self, shape: "Shape", owner: type) -> Any:
        column = super().__get__(shape, owner)
        if isinstance(shape, Batch) and shape.is_single:
            return column[0] if self.item_shape else column.item(0)
        return column


class Shape:
    """An immutable value. Its fields are its constructor's arguments, checked and copied."""

    field_types: ClassVar[dict[str, Field[Any]]] = {}
    stored: dict[str, Any]
    """The parsed fields. A batch's columns always have an axis for the elements here."""

    def __init_subclass__(cls) -> None:
        own = {name: f for name, f in vars(cls).items() if isinstance(f, Field)}
        cls.field_types = cls.field_types | own

    def __init__(self, **fields: Any) -> None:
        self.__dict__["stored"] = {name: self.parse(name, value) for name, value in fields.items()}
        self._settle()
        for value in self.stored.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        self.check(...)

    def _settle(self) -> None:
        """Finish `stored` where one field depends on another."""

    def check(self, index: Any, assigned: Collection[str] = ()) -> None:
        """Refuse fields that are right alone but not together.

        Unless `index` is `...`, only that part of the `assigned` fields has changed.
        """

    def parse(self, name: str, value: Any) -> Any:
        """A whole field, checked."""
        if name not in self.field_types:
            known = ", ".join(self.field_types)
            raise IsoglError(f"{type(self).__name__} has no field {name!r}; it has {known}")
        return self.field_types[name].parse(value, f"{type(self).__name__}.{name}")

    def parse_part(self, name: str, value: Any, index: Any) -> Array | None:
        """What to assign to `field[index]`, or None if the field is to be replaced whole."""
        return None

    def with_stored(self, fields: dict[str, Any]) -> Self:
        """A copy that holds these parsed fields, unchecked, and shares the rest."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, stored=self.stored | fields)
        return twin

    def __len__(self) -> int:
        """The number of elements."""
        return 1

    def __bool__(self) -> bool:
        return True

    @property
    def rows_each(self) -> int:
        """The table rows that one element takes."""
        return 1

    def rows(self, elements: slice | Array) -> Rows:
        """The table rows of some elements."""
        raise NotImplementedError

    def fields(self) -> dict[str, Any]:
        """The arguments that make this shape again."""
        return {name: getattr(self, name) for name in self.stored}

    def replace(self, **fields: Any) -> Self:
        """A copy with some fields changed."""
        return type(self)(**self.fields() | fields)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable; use replace or Scene.update")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self.fields()), ()

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Shape)
            and type(other) is type(self)
            and all(_same(value, other.stored[name]) for name, value in self.stored.items())
        )

    def __hash__(self) -> int:
        arrays = [value for value in self.stored.values() if isinstance(value, np.ndarray)]
        samples = ((a.shape, *(v for v in a.flat[:4].tolist() if v == v)) for a in arrays)
        return hash((type(self), *samples))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={_brief(value)}" for name, value in self.fields().items())
        return f"{type(self).__name__}({fields})"


class Batch(Shape):
    """A shape whose columns broadcast to any number of elements."""

    is_single: bool
    """Whether it was made from one value for each column, and so reads back without their axis."""
    _count: int

    def _settle(self) -> None:
        columns = {n: f for n, f in self.field_types.items() if isinstance(f, Column)}
        leads = {
            name: self.stored[name].shape[: self.stored[name].ndim - len(column.item_shape)]
            for name, column in columns.items()
        }
        if not any(leads.values()):
            self.stored.update({name: self.stored[name][None] for name in columns})
            self.__dict__.update(is_single=True, _count=1)
            return
        try:
            lead = np.broadcast_shapes(*leads.values())
        except ValueError:
            counts = (f"{name} has {'x'.join(map(str, n))}" for name, n in leads.items() if n)
            problem = f"arrays of unlike lengths: {', '.join(counts)}"
            raise IsoglError(f"{type(self).__name__} was given {problem}") from None
        limits.check_limit("elements", math.prod(lead), limits.ELEMENTS)
        for name, column in columns.items():
            spread = np.broadcast_to(self.stored[name], lead + column.item_shape)
            self.stored[name] = spread.reshape(-1, *column.item_shape)
        self.__dict__.update(is_single=False, _count=math.prod(lead))

    def __len__(self) -> int:
        return self._count

    def parse_part(self, name: str, value: Any, index: Any) -> Array | None:
        column = self.field_types.get(name)
        if not isinstance(column, Column):
            return None
        if len(column.item_shape) == 1 and is_piecemeal(value, index, 2):
            label = f"{type(self).__name__}.{name}"
            return parse_each(column.parse, value, label, *column.item_shape)
        return self.parse(name, value)

    def columns(self, elements: slice | Array, *names: str) -> list[Array]:
        return [self.stored[name][elements] for name in names]

    def per_element(self, values: Array) -> Any:
        """A result for each element, in the form in which the shape's fields read."""
        return values.item(0) if self.is_single else values


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray):
        return np.array_equal(first, second, equal_nan=first.dtype.kind == "f")
    return not isinstance(second, np.ndarray) and bool(first == second)


def _brief(value: object) -> str:
    if not isinstance(value, np.ndarray):
        return repr(value)
    if value.ndim == 1 and len(value) <= 4:
        return repr(tuple(value.tolist()))
    return f"<{'x'.join(map(str, value.shape))} {value.dtype}>"
