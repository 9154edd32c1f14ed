"""Text anchored in the world.

A label's table detail is its picture's offset in pixels, and how far from its point it paints.
"""

import numpy as np

from isogl.geometry.billboards import Billboards
from isogl.geometry.cells import unpack_colors
from isogl.shapes.base import Rows
from isogl.space.arrays import Array
from isogl.space.view import View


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
