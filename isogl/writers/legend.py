"""The colour bar of a scene's data."""

import math

import numpy as np
from PIL import Image

from isogl.scene.instances import Instances
from isogl.scene.scene import Scene
from isogl.shapes.base import Shape
from isogl.shapes.text import Lettering, Rgba, contrasting
from isogl.space.arrays import Array
from isogl.style import Style

_MOST_BARS = 4
_SHARE_OF_HEIGHT = 0.6
_DARK_INK, _LIGHT_INK = (44, 50, 62, 255), (232, 235, 240, 255)

Legend = tuple[Array, float, float]
"""(n, 4) colours from the lowest value's to the highest's, and those two values"""


def legend_image(scene: Scene, height: int, style: Style) -> Array | None:
    """An RGBA panel of that height with a bar for each colour scale, or None if there is none."""
    panels = [bar.rows(0, height) for bar in color_bars(scene, height, style)]
    return np.hstack(panels) if panels else None


def color_bars(scene: Scene, height: int, style: Style) -> list["Bar"]:
    legends = list(_legends(scene).values())[:_MOST_BARS]
    return [Bar(legend, height, style.rgba) for legend in legends]


def _legends(scene: Scene) -> dict[object, Legend]:
    """The distinct colour scales, those in models too."""
    found: dict[object, Legend] = {}
    shapes: list[Shape] = scene.shapes()
    opened = set()
    for shape in shapes:
        if isinstance(shape, Instances) and id(shape.model) not in opened:
            opened.add(id(shape.model))
            shapes += shape.model if isinstance(shape.model, tuple) else [shape.model]
        elif legend := getattr(shape, "legend", None):
            found[legend[0].tobytes(), *legend[1:]] = legend
    return found


def ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """About `most` or fewer round numbers between two values, each with its text."""
    low, high = sorted((low, high))
    rough = high / most - low / most
    if rough <= max(abs(low), abs(high), 1e-280) * 1e-14:
        return [(low, _signed(f"{low:g}"))]
    power = math.floor(math.log10(rough))
    digit = next(digit for digit in (1, 2, 5, 10) if digit * 10.0**power >= rough * (1 - 1e-9))
    power += digit == 10
    step = (1 if digit == 10 else digit) * 10.0**power
    values = [
        n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
    largest = math.floor(math.log10(max(abs(low), abs(high))))
    form = f",.{max(-power, 0)}f" if -4 <= largest < 7 else f".{max(largest - power, 0)}e"
    return [
        (value, _signed(f"{value:{form}}" if value or "f" in form else "0")) for value in values
    ]


def _signed(number: str) -> str:
    return number.replace("-", "\N{MINUS SIGN}")


class Bar:
    """One colour scale and its numbers, on a panel that can be painted a few rows at a time."""

    def __init__(self, legend: Legend, height: int, background: Rgba) -> None:
        colors, low, high = legend
        em = min(max(round(height / 48), 11), 256)
        length, line = max(round(height * _SHARE_OF_HEIGHT), 1), em // 20 + 1
        top, edge = (height - length) // 2, em + round(1.3 * em)
        # A clear panel may be shown on anything, so there the numbers get a halo.
        is_clear = background[3] < 128
        ink = _DARK_INK if is_clear else contrasting(background, _DARK_INK, _LIGHT_INK)
        halo = (255, 255, 255, 200) if is_clear else None
        marks = ticks(low, high, min(max(length // (2 * em), 4), 8))
        numbers = [Lettering(text, em, ink, halo).paint() for _, text in marks]
        right = edge + em // 3 + em // 4 + max(number.shape[1] for number in numbers)
        self.width, self._background = right + em, background
        steps = ((np.arange(length)[::-1] + 0.5) / length * len(colors)).astype(int)
        self._parts = [
            (np.broadcast_to(colors[steps, None], (length, edge - em, 4)), em, top),
            (np.broadcast_to(np.array(ink, np.uint8), (length, line, 4)), edge, top),
        ]
        """Pictures from the bottom up, each with its left and top."""
        tick = np.full((line, em // 3 + line, 4), ink, np.uint8)
        for (value, _), number in zip(marks, numbers, strict=True):
            share = (value / 2 - low / 2) / (high / 2 - low / 2) if high / 2 != low / 2 else 0.5
            y = top + round((1 - share) * (length - line))
            corner = right - number.shape[1], y - len(number) // 2 + line // 2
            self._parts += [(tick, edge, y), (number, *corner)]

    def rows(self, first: int, count: int) -> Array:
        """(count, width, 4) uint8"""
        panel = Image.new("RGBA", (self.width, count), self._background)
        for pixels, left, top in self._parts:
            if len(shown := pixels[max(first - top, 0) : max(first + count - top, 0)]):
                panel.alpha_composite(Image.fromarray(shown), (left, max(top - first, 0)))
        return np.asarray(panel)
