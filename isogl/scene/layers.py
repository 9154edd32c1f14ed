"""Which rows go into which pass of a picture, and in what order the translucent ones do."""

from typing import NamedTuple

import numpy as np

from isogl.geometry.billboards import Billboards
from isogl.geometry.cells import OPAQUE
from isogl.geometry.order import Order, alike_order, paint_order
from isogl.scene.table import Table
from isogl.shapes.base import Kind
from isogl.shapes.sprite import sprite_billboards
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import View


class Layers(NamedTuple):
    """Ascending rows. A grid or a model with translucent parts is both solid and blended."""

    lines: Array
    solid: Array
    blended: Array
    labels: Array

    @property
    def has_opaque(self) -> bool:
        return bool(len(self.lines) or len(self.solid))

    @classmethod
    def of(cls, table: Table, rows: Array) -> "Layers":
        none = rows[:0]
        if table.is_plain:
            return cls(none, rows, none, none)
        kind, opaque = table.kind.take(rows), table.color.take(rows) >= OPAQUE
        label = kind == Kind.LABEL
        return cls(
            lines=rows[opaque & (kind == Kind.LINE)],
            solid=rows[(opaque & (kind < Kind.LINE)) | (kind >= Kind.GRID)],
            blended=rows[(~opaque | (kind == Kind.SPRITE)) & ~label],
            labels=rows[label],
        )

    @classmethod
    def in_view(cls, table: Table, view: View, rect: Rect) -> "Layers":
        """Visible rows, among which are all that paint in a rectangle."""
        return cls.of(table, table.select(view.beam_of(rect, table.reach(view) + 0.1), view.cut))


def billboards_of(table: Table, rows: Array, view: View) -> Billboards:
    """Some sprites, or some labels, on the screen."""
    if table.kind[rows[0]] == Kind.SPRITE:
        return sprite_billboards(table.take(rows), rows, view)
    from isogl.shapes.label import label_billboards

    return label_billboards(table.take(rows), rows, view)


def extents_of(table: Table, rows: Array, view: View) -> Array:
    """The (n, 4) rectangles within which rows paint, labels aside."""
    kind, extents = table.kind.take(rows), view.extents(table.box.take(rows, 0))
    if (sprite := kind == Kind.SPRITE).any():
        extents[sprite] = billboards_of(table, rows[sprite], view).extents()
    extents[kind == Kind.LINE] += np.array([-1, -1, 1, 1]) * table.reach(view)
    return extents


def may_tie(table: Table, blended: Array) -> bool:
    """Whether a face of some translucent rows may share a plane with an opaque one."""
    kinds = table.kind.take(blended)
    return len(kinds) > 0 and bool(((kinds != Kind.SPRITE) & (kinds != Kind.LINE)).any())


def blend_order(table: Table, rows: Array, view: View) -> Order:
    """Ascending blended rows, far to near. Those in the tangle must be sorted pixel by pixel."""
    kind, box = table.kind.take(rows), table.box.take(rows, 0)
    line, sprite = kind == Kind.LINE, kind == Kind.SPRITE
    if line.all():
        return Order(
            rows[np.argsort((box[:, :3] + box[:, 3:]) @ (*view.turn.sum(0), 1), kind="stable")],
            slice(0),
        )
    # A box says little about where a line runs, or in what order a turned model's faces lie.
    if line.any() or (kind == Kind.PLACED).any():
        return Order(rows, slice(0, len(rows)))
    if sprite.all() and (order := alike_order(box, view)):
        return order._replace(sequence=rows[order.sequence])
    sequence, tangle = paint_order(box, view, extents_of(table, rows, view), whole=sprite)
    return Order(rows[sequence], tangle)
