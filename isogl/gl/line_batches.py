"""Draw calls for lines."""

from collections.abc import Iterator

import numpy as np

from isogl.gl.device import Batch, Layout
from isogl.gl.stage import Stage
from isogl.gl.vertices import per_corner
from isogl.scene.table import Table
from isogl.shapes.line import line_strokes
from isogl.space.arrays import Array
from isogl.space.boxes import Rect

_LINES = Layout("3f 3f f f u u", "start end radius lift color order")
_LINES_AT_ONCE = 16384


def line_batches(table: Table, rows: Array, stage: Stage, rect: Rect) -> Iterator[Batch]:
    """Rows of lines in the order given."""
    for first in range(0, len(rows), _LINES_AT_ONCE):
        some = rows[first : first + _LINES_AT_ONCE]
        strokes, kept = line_strokes(table.detail[some], stage.sampled).clipped(rect)
        for end in (strokes.start, strokes.end):
            end[:, 2] = stage.lattice.snap(end[:, 2] - stage.anchor[2])
        records = np.empty((len(kept), 10), np.float32)
        records[:, :8] = np.column_stack(strokes)
        bits = records.view(np.uint32)
        bits[:, 8], bits[:, 9] = table.color[some[kept]], some[kept] + 1
        yield Batch("line", len(kept), [(_LINES, per_corner(records))], uniforms={"lifted": 1.0})
