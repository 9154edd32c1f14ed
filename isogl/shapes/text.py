"""Text as pixels, in a font that covers Latin, Greek and Cyrillic."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np

from isogl.geometry.billboards import Picture
from isogl.space.arrays import Array

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

FONT_FAMILIES = "Arimo, 'Liberation Sans', Arial, Helvetica, sans-serif"
"""Our font, then those with the same letter widths, as CSS names them."""

_LINE_HEIGHT, _BASELINE = 1.25, 0.97  # in font sizes
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

Rgba = tuple[int, int, int, int]


@lru_cache(maxsize=32)
def font(size: float) -> "FreeTypeFont":
    """Arimo, `size` pixels to the em."""
    from PIL import ImageFont

    path = files("fontpkg_arimo") / "files" / "Arimo[wght].ttf"
    # The other layout engine is not on every machine, and would make pictures differ.
    return ImageFont.truetype(str(path), size, layout_engine=ImageFont.Layout.BASIC)


def contrasting(color: Rgba, dark: Rgba, light: Rgba) -> Rgba:
    """Whichever of two colours stands out against `color`."""
    red, green, blue, _ = color
    return light if 0.299 * red + 0.587 * green + 0.114 * blue < 140 else dark


@dataclass(frozen=True)
class Lettering:
    """Lines of text, laid out in a box.

    halo: the colour of a rim around the letters, or None.
    align: where shorter lines lie, from 0 at the left to 1 at the right.
    """

    text: str
    size: float
    color: Rgba
    halo: Rgba | None = None
    align: float = 0.0

    @cached_property
    def lines(self) -> list[str]:
        """What is shown. Control characters, which neither a font nor XML has, are marked."""
        lines = unicodedata.normalize("NFC", self.text).expandtabs(4).splitlines()
        return [_UNPRINTABLE.sub("\ufffd", line) for line in lines] or [""]

    @property
    def rim(self) -> float:
        """The halo's thickness in pixels."""
        return max(self.size / 8, 1.5) if self.halo else 0

    @property
    def _padding(self) -> int:
        """Room for the halo, and for letters such as j and f that lean out of their places."""
        return math.ceil(self.rim + self.size / 10)

    @cached_property
    def box(self) -> tuple[int, int]:
        """The width and height in pixels."""
        width = max(map(font(self.size).getlength, self.lines))
        height = len(self.lines) * self.size * _LINE_HEIGHT
        return math.ceil(width) + 2 * self._padding, math.ceil(height) + 2 * self._padding

    def placed_lines(self) -> list[tuple[str, int, int]]:
        """Each line, with the left end of its baseline in the box."""
        room = self.box[0] - 2 * self._padding
        return [
            (
                line,
                self._padding + round((room - font(self.size).getlength(line)) * self.align),
                self._padding + round((number * _LINE_HEIGHT + _BASELINE) * self.size),
            )
            for number, line in enumerate(self.lines)
        ]

    def paint(self) -> Array:
        """(h, w, 4) uint8 straight RGBA."""
        from PIL import Image, ImageDraw

        picture = Image.new("RGBA", self.box)
        for color, rim in ((self.halo, self.rim), (self.color, 0)):
            if color:
                cover = Image.new("L", self.box)
                pen = ImageDraw.Draw(cover)
                for line, x, y in self.placed_lines():
                    pen.text((x, y), line, color[3], font(self.size), "ls", stroke_width=rim)
                coat = Image.new("RGB", self.box, color[:3])
                coat.putalpha(cover)
                picture.alpha_composite(coat)
        return np.array(picture)


class Caption(Picture):
    """A picture that knows its text, and keeps no pixels: a renderer's atlas does that."""

    _by_lettering: ClassVar["WeakValueDictionary[Lettering, Caption]"] = WeakValueDictionary()
    lettering: Lettering

    def __new__(cls, lettering: Lettering) -> "Caption":
        caption = object.__new__(cls)
        caption.lettering = lettering
        return cls._by_lettering.setdefault(lettering, caption)

    def __reduce__(self) -> tuple[Any, ...]:
        return Caption, (self.lettering,)

    @property
    def pixels(self) -> Array:  # type: ignore[override]
        return self.lettering.paint()

    @property
    def size(self) -> tuple[int, int]:
        return self.lettering.box

    @cached_property
    def painted(self) -> tuple[int, int, int, int]:
        return 0, 0, *self.size
