"""From a scene to an SVG document."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from isogl.geometry.cells import unpack_colors
from isogl.geometry.painting import outlines, plan
from isogl.geometry.sheets import without_hidden
from isogl.scene.scene import Scene
from isogl.shapes.base import Kind
from isogl.shapes.label import label_billboards
from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect
from isogl.space.projection import Projection
from isogl.space.view import View
from isogl.style import Style
from isogl.writers.legend import legend_image
from isogl.writers.progress import tracked
from isogl.writers.svg import elements
from isogl.writers.svg.marks import Marks

_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
_STEPS = 4
"""Those that a progress bar counts: gather, cull, order and write."""
_SMOOTH = 'stroke-width="1"'
_CRISP = 'stroke-width="0.4" shape-rendering="crispEdges"'
"""A 2:1 edge between whole pixels passes 0.22 px from the nearest centre, so this changes none."""
_SEALS_STAY_THIN = "<style>.isogl polygon,.isogl path{vector-effect:non-scaling-stroke}</style>"


def write_svg(
    scene: Scene,
    file: BinaryIO,
    size: Size,
    projection: Projection,
    style: Style,
    colorbar: bool = False,
) -> None:
    """Write what `render` shows. Of the style, only the background and anti-aliasing apply."""
    file.writelines(f"{line}\n".encode() for line in _svg(scene, size, projection, style, colorbar))


def _svg(
    scene: Scene, size: Size, projection: Projection, style: Style, colorbar: bool
) -> Iterator[str]:
    view, frame, (width, height) = projection.view, Rect(0, 0, *size), size
    panel = legend_image(scene, height, style) if colorbar else None
    whole = width if panel is None else width + panel.shape[1]
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<svg {_NAMESPACES} width="{whole}" height="{height}" viewBox="0 0 {whole} {height}">'
    yield _SEALS_STAY_THIN
    if style.rgba[3]:
        yield f'<rect width="{width}" height="{height}" {elements.paint("fill", style.rgba)}/>'
    if panel is not None:
        yield elements.image(panel, f'x="{width}"')
        yield f'<clipPath id="frame"><rect width="{width}" height="{height}"/></clipPath>'
    clip = "" if panel is None else ' clip-path="url(#frame)"'
    edges = _SMOOTH if style.antialias else _CRISP
    yield f'<g class="isogl" fill-rule="evenodd" stroke-linejoin="round" {edges}{clip}>'
    rows = scene.table.select(view.beam_of(frame, scene.table.reach(view) + 1), view.cut)
    steps = tracked(range(_STEPS), _STEPS, "steps")
    next(steps)
    yield from _painting(Marks(scene, rows, view, frame), view, steps)
    yield from _labels(scene, rows[scene.table.kind[rows] == Kind.LABEL], view)
    yield "</g>\n</svg>"


def _painting(marks: Marks, view: View, steps: Iterator[int]) -> Iterator[str]:
    if not len(marks.sheets.mark):
        return
    next(steps)
    sheets = without_hidden(marks.sheets)
    next(steps)
    coats = plan(sheets, marks.family)
    next(steps)
    faces = sheets.take(sheets.mark < len(marks.colors))
    corners = dict(zip(faces.mark.tolist(), elements.corner_lists(faces.polygons), strict=True))
    paints = dict(zip(corners, elements.face_paints(marks.colors[faces.mark]), strict=True))
    lines = list(elements.lines(marks.lines.strokes, unpack_colors(marks.lines.color)))
    first_line, first_picture = len(marks.colors), len(marks.colors) + len(lines)
    cut_lines = outlines(
        sheets, first_line + np.flatnonzero(marks.lines.strokes.start[:, 2] > view.cut)
    )
    pictures = [(boards, number) for boards in marks.boards for number in range(len(boards))]
    gallery = elements.Gallery()
    for serial, (_, mark, region) in enumerate(coats):
        if mark < first_line:
            outline = corners[mark] if region is None else region
            yield elements.face(outline, paints[mark])
            continue
        if mark < first_picture:
            element = lines[mark - first_line]
        else:
            element = gallery.use(*pictures[mark - first_picture])
        region = cut_lines.get(mark) if region is None else region
        yield element if region is None else elements.clipped(element, region, f"part{serial}")


def _labels(scene: Scene, rows: Array, view: View) -> Iterator[str]:
    if not len(rows):
        return
    own = scene.table.take(rows)
    boards = label_billboards(own, rows, view)
    for number, (corner, tint) in enumerate(zip(boards.corner.tolist(), boards.tint, strict=True)):
        lettering = own.assets[boards.picture[number]].lettering
        yield elements.label(lettering, corner, int(tint[3]), f"label{number}")
