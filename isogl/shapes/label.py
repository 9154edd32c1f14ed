"""Text anchored in the world.

A label's table detail is its picture's offset in pixels, and how far from its point it paints.
"""

from collections.abc import Collection
from functools import partial
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isogl import limits
from isogl.errors import IsoglError
from isogl.geometry.billboards import Billboards
from isogl.geometry.cells import CLEAR, unpack_colors
from isogl.shapes import fields
from isogl.shapes.base import Batch, Column, Kind, Rows
from isogl.shapes.colors import Color, as_colors
from isogl.shapes.images import LARGEST_PICTURE
from isogl.shapes.text import Caption, Lettering, Rgba, contrasting
from isogl.space.arrays import Array, as_numbers
from isogl.space.boxes import boxes_at
from isogl.space.view import View

LONGEST_TEXT = 2000
"""Characters in one label."""
LARGEST_SIZE = 512
"""Pixels to the em."""
LARGEST_AREA = 2**22
"""Pixels in one label."""

_LIGHT_HALO, _DARK_HALO = (255, 255, 255, 235), (16, 20, 28, 235)


def _texts(value: Any, name: str) -> Array:
    texts = np.array(value, object)
    for text in texts.flat:
        if not isinstance(text, str):
            raise IsoglError(f"{name} must be a string or strings, but holds {brief(text)}")
        limits.check_limit(f"characters in {name}", len(text), LONGEST_TEXT)
    return texts.astype(str)


class Label(Batch):
    """Text at a point of the world. It is drawn over everything, at the same size at any zoom.

    text: Latin, Greek or Cyrillic, in one line or several.
    size: the font's size in pixels.
    anchor: the point of the text's box that sits on `pos`, from (0, 0) at its top left to (1, 1)
        at its bottom right. By default the text stands centred above `pos`.
    offset: pixels by which it is then moved right and down.
    halo: a rim, light around dark text and dark around light, that keeps it readable on anything.
    """

    text = Column(_texts)
    pos = Column(fields.points, 3)
    color = Column(as_colors, 4)
    size = Column(partial(as_numbers, least=1, most=LARGEST_SIZE))
    anchor = Column(partial(as_numbers, width=2, least=0, most=1), 2)
    offset = Column(partial(as_numbers, width=2, most=LARGEST_PICTURE), 2)
    halo = Column(fields.flags)

    def __init__(
        self,
        text: ArrayLike,
        pos: ArrayLike,
        color: Color = "#1c2230",
        size: ArrayLike = 16,
        *,
        anchor: ArrayLike = (0.5, 1),
        offset: ArrayLike = (0, 0),
        halo: ArrayLike = True,
    ) -> None:
        super().__init__(
            text=text, pos=pos, color=color, size=size, anchor=anchor, offset=offset, halo=halo
        )

    def check(self, index: Any, assigned: Collection[str] = ()) -> None:
        if index is not ... and not {"text", "size"} & {*assigned}:
            return
        texts, sizes = (np.ravel(self.stored[name][index]).tolist() for name in ("text", "size"))
        for text, size in set(zip(texts, sizes, strict=True)):
            # No character or tab is twice as large as the font, so most labels need no measuring.
            if (len(text) + 1) * size * 2 > LARGEST_AREA**0.5:
                width, height = Lettering(text, size, _DARK_HALO, _DARK_HALO).box
                subject = f"the label {brief(text)}"
                limits.check_limit(f"pixels along {subject}", max(width, height), LARGEST_PICTURE)
                limits.check_limit(f"pixels in {subject}", width * height, LARGEST_AREA)

    def rows(self, elements: slice | Array) -> Rows:
        text, pos, color, size, anchor, offset, halo = self.columns(elements, *self.stored)
        opaque = color | np.array([0, 0, 0, 255], np.uint8)
        looks = text, size, opaque, halo, anchor[:, 0]
        numbers: dict[tuple[Any, ...], int] = {}
        asset = [
            numbers.setdefault((words, em, tuple(rgba), rimmed, align), len(numbers))
            for words, em, rgba, rimmed, align in zip(*(c.tolist() for c in looks), strict=True)
        ]
        captions = [_caption(*look) for look in numbers]
        extent = np.array([caption.size for caption in captions]).reshape(-1, 2)[asset]
        corner = np.round(offset - anchor * extent)
        reach = np.maximum(-corner, corner + extent).max(1)
        # A caption has its colour already, so the row's tint is white, with the label's alpha.
        tint = color[:, 3].astype(np.uint32) << 24 | CLEAR
        detail = np.column_stack([corner, reach])
        return Rows(Kind.LABEL, boxes_at(pos, 0 * pos), tint, captions, np.array(asset), detail)


def _caption(text: str, size: float, color: Rgba, halo: bool, align: float) -> Caption:
    rim = contrasting(color, _DARK_HALO, _LIGHT_HALO) if halo else None
    return Caption(Lettering(text, size, color, rim, align))


def label_billboards(rows: Rows, tag: Array, view: View) -> Billboards:
    """Table rows of labels on the screen, on whole pixels so that the text stays sharp."""
    points = view.project((rows.box[:, :3] + rows.box[:, 3:]) / 2)
    return Billboards(
        pictures=rows.assets,
        picture=np.asarray(rows.asset),
        corner=np.floor(points + 0.51) + np.asarray(rows.detail)[:, :2],
        axes=np.broadcast_to(np.identity(2), (len(tag), 2, 2)),
        tint=unpack_colors(np.asarray(rows.color)),
        box=rows.box,
        tag=tag,
        origin=np.zeros(2),
        zoom=np.ones(2),
    )
