"""Sprites. A sprite's table detail is its anchor, its two flips and its art's tile width."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isogl.errors import IsoglError
from isogl.geometry.billboards import Billboards, Picture
from isogl.geometry.cells import pack_colors, unpack_colors
from isogl.geometry.order import far_to_near
from isogl.shapes import fields
from isogl.shapes.base import Batch, Column, Field, Kind, Rows
from isogl.shapes.colors import Color, as_colors
from isogl.shapes.faces import Face, farthest_keys
from isogl.shapes.images import as_picture
from isogl.space.arrays import Array, as_array, as_float, as_numbers, numbered
from isogl.space.beam import times
from isogl.space.boxes import boxes_at
from isogl.space.projection import Projection, as_projection
from isogl.space.view import View

DEFAULT_TILE_W = Projection.tile_w


def _frames(image: Any, name: str) -> tuple[Picture, ...]:
    if isinstance(image, list | tuple):
        several = not image or not isinstance(image[0], list | tuple) or np.ndim(image[0]) == 3
    else:
        several = getattr(image, "ndim", 0) == 4
    frames = tuple(as_picture(frame, name) for frame in (image if several else [image]))
    if not frames:
        raise IsoglError(f"{name} has no frames")
    return frames


def _anchors(value: Any, name: str) -> Array:
    """NaN stands for None, so that it can be any frame's bottom centre."""
    given = as_array((np.nan, np.nan) if value is None else value, name)
    unset = np.isnan(given).all(-1, keepdims=True) if given.dtype.kind == "f" else False
    numbers = as_numbers(np.where(unset, 0, given) if np.any(unset) else given, name, 2, most=1e6)
    return np.where(unset, np.nan, numbers)


def _frame_numbers(value: Any, name: str) -> Array:
    numbers = as_array(value, name)
    if numbers.size and numbers.dtype.kind not in "iu":
        raise IsoglError(f"{name} must be whole numbers, not {numbers.dtype}")
    return numbers.astype(np.int64)


def _tile_width(value: Any, name: str) -> float | None:
    return None if value is None else as_float(value, name, positive=True)


class Sprite(Batch):
    """A picture that stands for a box, and hides and is hidden as that box would be.

    image: a path, a Pillow image or an (h, w, 3 or 4) array; or a list of such frames.
    size: the box. One of height 0 lies flat.
    anchor: the image point, in pixels from its top left, that sits on the footprint's nearest
        corner; by default its bottom centre.
    flip_x, flip_y: mirror the image about its anchor, and turn it upside down where it is.
    frame: which of the frames is shown.
    tint: a colour by which the image, and its alpha, is multiplied.
    tile_w: the tile width at which one image pixel is one screen pixel. By default it is that of
        a map already in the scene, or else 64.
    """

    image = Field(_frames)
    pos = Column(fields.points, 3)
    size = Column(fields.sizes, 3)
    anchor = Column(_anchors, 2)
    frame = Column(_frame_numbers)
    flip_x = Column(fields.flags)
    flip_y = Column(fields.flags)
    tint = Column(as_colors, 4)
    tile_w = Field(_tile_width)

    def __init__(
        self,
        image: Any,
        pos: ArrayLike,
        size: ArrayLike = (1, 1, 1),
        anchor: ArrayLike | None = None,
        *,
        frame: ArrayLike = 0,
        flip_x: ArrayLike = False,
        flip_y: ArrayLike = False,
        tint: Color = (255, 255, 255),
        tile_w: float | None = None,
    ) -> None:
        look = {"frame": frame, "flip_x": flip_x, "flip_y": flip_y, "tint": tint, "tile_w": tile_w}
        super().__init__(image=image, pos=pos, size=size, anchor=anchor, **look)

    def check(self, index: Any, assigned: Collection[str] = ()) -> None:
        if index is not ... and "frame" not in assigned:
            return
        frame = np.atleast_1d(self.stored["frame"][index])
        for stray in frame[(frame < 0) | (frame >= len(self.image))][:1]:
            raise IsoglError(f"Sprite.frame is {stray}, but there are {len(self.image)} frames")

    def rows(self, elements: slice | Array) -> Rows:
        pos, size, anchor, frame, flip_x, flip_y, tint = self.columns(
            elements, "pos", "size", "anchor", "frame", "flip_x", "flip_y", "tint"
        )
        used, asset = numbered(frame)
        pictures = [self.image[number] for number in used]
        extent = np.array([picture.size for picture in pictures]).reshape(-1, 2)[asset]
        detail = np.empty((len(pos), 5))
        detail[:, :2] = np.where(np.isnan(anchor), extent * (0.5, 1), anchor)
        detail[:, 2], detail[:, 3], detail[:, 4] = flip_x, flip_y, self.tile_w or DEFAULT_TILE_W
        detail[:, 1] = np.where(flip_y, extent[:, 1] - detail[:, 1], detail[:, 1])
        return Rows(Kind.SPRITE, boxes_at(pos, size), pack_colors(tint), pictures, asset, detail)

    def faces(self, projection: Projection) -> list[Face]:
        """The rectangle that each picture paints, in its tint, from far to near."""
        view = as_projection(projection).view
        if not len(self):
            return []
        boards = sprite_billboards(self.rows(slice(None)), np.arange(len(self)), view)
        boards = boards.take(far_to_near(boards.box, view, boards.extents()))
        return [
            Face(tuple(map(tuple, outline)), tuple(tint))
            for outline, tint in zip(boards.outlines().tolist(), boards.tint.tolist(), strict=True)
        ]

    def depth(self, projection: Projection) -> Any:
        """The sort key of the box's farthest corner: a float, or an array for many sprites."""
        return self.per_element(farthest_keys(self.rows(slice(None)).box, projection))


def sprite_reach(pictures: Sequence[Any], detail: Array) -> float:
    """A bound, in tile widths, on how far sprites are painted from their boxes."""
    largest = max(max(picture.size) for picture in pictures if isinstance(picture, Picture))
    x, y = detail[:, :2].T
    return float((np.maximum(np.maximum(x, y), largest - np.minimum(x, y)) / detail[:, 4]).max())


def sprite_billboards(rows: Rows, tag: Array, view: View) -> Billboards:
    """Table rows of sprites, of which there is at least one, on the screen."""
    box, detail = rows.box, np.asarray(rows.detail)
    zoom = view.tile_w / detail[0, 4]
    # At 45 degrees two corners are as near, and the point between them stands in.
    nearest = np.append((np.sign(view.turn.sum(0).round(9)) + 1) / 2, 0)
    to_screen = np.concatenate([view.linear * (1 - nearest), view.linear * nearest], axis=1)
    corner, axes = times(box, to_screen.T) / zoom, np.zeros((len(box), 2, 2))
    for axis in range(2):
        axes[:, axis, axis] = steps = (1 - 2 * detail[:, 2 + axis]) * (detail[0, 4] / detail[:, 4])
        corner[:, axis] -= detail[:, axis] * steps
    return Billboards(
        pictures=rows.assets,
        picture=np.asarray(rows.asset),
        corner=corner,
        axes=axes,
        tint=unpack_colors(np.asarray(rows.color)),
        box=box,
        tag=tag,
        origin=view.origin,
        zoom=np.full(2, zoom),
    )
