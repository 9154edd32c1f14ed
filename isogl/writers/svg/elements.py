"""The text of SVG's elements. Each is named once here."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape

import numpy as np
import shapely

from isogl.geometry.billboards import Billboards, Picture
from isogl.geometry.cells import pack_colors, unpack_colors
from isogl.geometry.painting import Region
from isogl.geometry.polygons import Polygons
from isogl.geometry.strokes import Strokes
from isogl.shapes.text import FONT_FAMILIES, Lettering
from isogl.space.arrays import Array
from isogl.writers.png import png_bytes

_WHITE = (255, 255, 255)
_UNSEALED = 'shape-rendering="crispEdges"'


def _numbers(values: Iterable[float], digits: int = 2) -> str:
    return " ".join(f"{round(value, digits):.12g}" for value in values)


def _pairs(points: Array) -> list[str]:
    """Faces share most of their coordinates, so each is spelt once."""
    distinct, which = np.unique(points.round(2).ravel(), return_inverse=True)
    spelt = np.array([f"{number:.9g}" for number in distinct.tolist()], object)[which]
    return (spelt[::2] + "," + spelt[1::2]).tolist()


def paint(kind: str, color: Sequence[int]) -> str:
    """The attributes that give a "fill" or a "stroke" an RGBA colour."""
    opacity = "" if color[3] == 255 else f' {kind}-opacity="{color[3] / 255:.4g}"'
    return f'{kind}="#{bytes(color[:3]).hex()}"{opacity}'


def corner_lists(polygons: Polygons) -> list[str]:
    """Each polygon's `points` attribute."""
    pairs, spans = _pairs(polygons.points), np.column_stack([polygons.starts, polygons.counts])
    return [" ".join(pairs[start : start + count]) for start, count in spans.tolist()]


def _path(region: Region) -> str:
    rings = shapely.get_rings(shapely.get_parts(region))
    return "".join(f"M{' '.join(_pairs(shapely.get_coordinates(r)[:-1]))}Z" for r in rings)


def face_paints(colors: Array) -> list[str]:
    """The attributes that paint faces of (n, 4) colours.

    Where two faces meet, an anti-aliasing viewer would let the background through. A thin stroke
    seals that for opaque faces; translucent ones would show it, and are drawn crisp.
    """
    distinct, which = np.unique(pack_colors(colors), return_inverse=True)
    paints = [
        f"{paint('fill', color)} {paint('stroke', color) if color[3] == 255 else _UNSEALED}"
        for color in unpack_colors(distinct).tolist()
    ]
    return [paints[number] for number in which.tolist()]


def face(outline: str | Region, paints: str) -> str:
    """A face, from its corner list or its region."""
    if isinstance(outline, str):
        return f'<polygon points="{outline}" {paints}/>'
    return f'<path d="{_path(outline)}" {paints}/>'


def lines(strokes: Strokes, colors: Array) -> Iterator[str]:
    ends = np.column_stack([strokes.start[:, :2], strokes.end[:, :2]]).round(2).tolist()
    widths = (2 * strokes.radius).tolist()
    for (x1, y1, x2, y2), width, color in zip(ends, widths, colors.tolist(), strict=True):
        stroke = f'{paint("stroke", color)} stroke-width="{width:g}" stroke-linecap="round"'
        yield f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" {stroke}/>'


def clipped(element: str, region: Region, name: str) -> str:
    clip = f'<clipPath id="{name}"><path d="{_path(region)}" clip-rule="evenodd"/></clipPath>'
    return f'{clip}<g clip-path="url(#{name})">{element}</g>'


def image(pixels: Array, attributes: str) -> str:
    height, width, _ = pixels.shape
    data = f"data:image/png;base64,{b64encode(png_bytes(pixels)).decode()}"
    return f'<image {attributes} width="{width}" height="{height}" xlink:href="{data}"/>'


class Gallery:
    """Pictures, each defined where it is first used, once for each tint."""

    def __init__(self) -> None:
        self._names: dict[tuple[Picture, tuple[int, ...]], str] = {}

    def use(self, boards: Billboards, number: int) -> str:
        """One of some billboards."""
        picture = boards.pictures[boards.picture[number]]
        *tint, alpha = boards.tint[number].tolist()
        definition = ""
        if (name := self._names.get((picture, tuple(tint)))) is None:
            name = self._names[picture, tuple(tint)] = f"picture{len(self._names)}"
            pixels = picture.pixels
            if tuple(tint) != _WHITE:
                pixels = (pixels * (np.array([*tint, 255]) / 255) + 0.5).astype(np.uint8)
            sharp = 'image-rendering="optimizeSpeed" style="image-rendering:pixelated"'
            definition = "<defs>{}</defs>".format(image(pixels, f'id="{name}" {sharp}'))
        axes = (boards.zoom[:, None] * boards.axes[number]).T.ravel().tolist()
        corner = (boards.origin + boards.zoom * boards.corner[number]).tolist()
        matrix = f"matrix({_numbers(axes, 7)} {_numbers(corner, 3)})"
        opacity = "" if alpha == 255 else f' opacity="{alpha / 255:.4g}"'
        return f'{definition}<use xlink:href="#{name}" transform="{matrix}"{opacity}/>'


def label(lettering: Lettering, corner: Sequence[float], alpha: int, name: str) -> str:
    """Text that stays text. Its halo is a stroked copy behind it."""
    text = "".join(
        f'<text x="{x}" y="{y}" xml:space="preserve">{escape(line)}</text>'
        for line, x, y in lettering.placed_lines()
    )
    halo = ""
    if lettering.halo:
        stroke = f'{paint("stroke", lettering.halo)} stroke-width="{2 * lettering.rim:g}"'
        halo = f'<use xlink:href="#{name}" {stroke}/>'
    font = f'font-family="{FONT_FAMILIES}" font-size="{lettering.size:g}"'
    opacity = "" if alpha == 255 else f' opacity="{alpha / 255:.4g}"'
    return (
        f'<g transform="translate({_numbers(corner)})" {font} {paint("fill", lettering.color)}'
        f'{opacity}>{halo}<g id="{name}">{text}</g></g>'
    )
