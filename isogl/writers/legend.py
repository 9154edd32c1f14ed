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
    legends = list(_legends(scene).values())[:_MOST_BARS]
    return (
        np.hstack([_panel(legend, height, style.rgba) for legend in legends]) if legends else None
    )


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


def _panel(legend: Legend, height: int, background: Rgba) -> Array:
    colors, low, high = legend
    em = min(max(round(height / 48), 11), 256)
    length, thickness, line = (
        max(round(height * _SHARE_OF_HEIGHT), 1),
        round(1.3 * em),
        em // 20 + 1,
    )
    left, top = em, (height - length) // 2
    # A clear panel may be shown on anything, so there the numbers get a halo.
    is_clear = background[3] < 128
    ink = _DARK_INK if is_clear else contrasting(background, _DARK_INK, _LIGHT_INK)
    halo = (255, 255, 255, 200) if is_clear else None
    marks = ticks(low, high, min(max(length // (2 * em), 4), 8))
    numbers = [Lettering(text, em, ink, halo).paint() for _, text in marks]
    column, right = max(number.shape[1] for number in numbers), left + thickness + em // 3
    panel = Image.new("RGBA", (right + column + em + em // 4, height), background)
    steps = ((np.arange(length)[::-1] + 0.5) / length * len(colors)).astype(int)
    panel.alpha_composite(Image.fromarray(colors[steps, None].repeat(thickness, 1)), (left, top))
    panel.paste(ink, (left + thickness, top, left + thickness + line, top + length))
    for (value, _), number in zip(marks, numbers, strict=True):
        share = (value / 2 - low / 2) / (high / 2 - low / 2) if high / 2 != low / 2 else 0.5
        y = top + round((1 - share) * (length - line))
        panel.paste(ink, (left + thickness, y, right + line, y + line))
        corner = right + em // 4 + column - number.shape[1], y - number.shape[0] // 2 + line // 2
        panel.alpha_composite(Image.fromarray(number), corner)
    return np.array(panel)
