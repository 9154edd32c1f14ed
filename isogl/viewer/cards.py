"""Painting the overlays that hold text. Each is an RGBA array, cached by what it says."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageDraw

from isogl.shapes.text import Lettering, Rgba, font
from isogl.space.arrays import Array

Pairs: TypeAlias = tuple[tuple[str, str], ...]

INK, DIM = (238, 241, 246, 255), (150, 160, 178, 255)
ACCENT, ALARM = (255, 200, 61, 255), (255, 128, 116, 255)
PAPER, _RIM, _KEY = (17, 20, 27, 232), (74, 82, 99, 232), (58, 65, 80, 255)
_SMOOTHING = 4
_LONGEST_TEXT = 600


@lru_cache(maxsize=512)
def _words(text: str, em: int, color: Rgba) -> Image.Image:
    return Image.fromarray(Lettering(" ".join(text[:_LONGEST_TEXT].split()), em, color).paint())


@lru_cache(maxsize=16)
def _rounded_square(radius: int, fill: Rgba, rim: Rgba) -> Array:
    side = (2 * radius + 1) * _SMOOTHING
    image = Image.new("RGBA", (side, side))
    ImageDraw.Draw(image).rounded_rectangle(
        (0, 0, side - 1, side - 1), radius * _SMOOTHING, fill, rim, _SMOOTHING
    )
    return np.array(image.reduce(_SMOOTHING))


def card(width: int, height: int, em: int, fill: Rgba = PAPER, rim: Rgba = _RIM) -> Image.Image:
    """A blank with round corners."""
    radius = max(min(em // 2, (width - 1) // 2, (height - 1) // 2), 0)
    pixels = _rounded_square(radius, fill, rim)
    for axis, side in enumerate((height, width)):
        pixels = pixels.repeat([1] * radius + [side - 2 * radius] + [1] * radius, axis)
    return Image.fromarray(pixels)


def _put(image: Image.Image, part: Image.Image, left: int, middle: int) -> None:
    image.alpha_composite(part, (left, max(middle - part.height // 2, 0)))


@lru_cache(maxsize=4)
def status_line(facts: Pairs, em: int, room: int) -> Array:
    """Names and values in a row, as many as there is room for."""
    parts: list[tuple[Image.Image, int]] = []
    right = em * 2 // 3
    for name, value in facts:
        label, text = _words(name, em, DIM), _words(value, em, INK)
        if parts and right + label.width + text.width + em > room:
            break
        parts += [(label, right), (text, right + label.width + em // 8)]
        right += label.width + text.width + em
    image = card(right - em // 4, 2 * em, em)
    for part, left in parts:
        _put(image, part, left, em)
    return np.array(image)


@lru_cache(maxsize=4)
def notice(text: str, color: Rgba, em: int, room: int) -> Array:
    """A message, wrapped to the room."""
    lines = [_words(line, em, color) for line in _wrapped(text[:_LONGEST_TEXT], em, room - 3 * em)]
    pitch = em * 7 // 5
    image = card(max(line.width for line in lines) + 2 * em, len(lines) * pitch + em, em)
    for number, line in enumerate(lines):
        _put(image, line, em, (em + pitch) // 2 + number * pitch)
    return np.array(image)


def _wrapped(text: str, em: int, room: int) -> list[str]:
    from textwrap import wrap

    letters = len(text) * room / max(font(em).getlength(text), 1)
    return wrap(text, max(int(letters if letters >= len(text) else 0.92 * letters), 8)) or [""]


@lru_cache(maxsize=2)
def table(rows: Pairs, em: int) -> Array:
    """Names at the left and values at the right."""
    cells = [(_words(name, em, DIM), _words(value, em, INK)) for name, value in rows]
    width = max(12 * em, *(name.width + value.width + 3 * em for name, value in cells))
    pitch = em * 3 // 2
    image = card(width, len(rows) * pitch + em, em)
    for number, (name, value) in enumerate(cells):
        middle = (em + pitch) // 2 + number * pitch
        _put(image, name, em * 3 // 4, middle)
        _put(image, value, width - em * 3 // 4 - value.width, middle)
    return np.array(image)


@lru_cache(maxsize=2)
def key_chart(
    rows: tuple[tuple[tuple[str, ...], str], ...], em: int, room: tuple[int, int]
) -> Array:
    """Keys and what they do, in two columns, or in one or smaller letters if that fits better."""
    for size in range(em, 6, -1):
        for columns in (2, 1):
            image = _chart(rows, size, columns)
            if image.width <= room[0] and image.height <= room[1]:
                return np.array(image)
    return np.array(image)


def _chart(rows: Sequence[tuple[tuple[str, ...], str]], em: int, columns: int) -> Image.Image:
    pitch, count = em * 2, math.ceil(len(rows) / columns)
    parts, left = [], em * 3 // 2
    for start in range(0, len(rows), count):
        column = [(_caps(keys, em), _words(text, em, INK)) for keys, text in rows[start:][:count]]
        split = left + max(caps.width for caps, _ in column)
        for number, (caps, text) in enumerate(column):
            middle = em + pitch // 2 + number * pitch
            parts += [(caps, split - caps.width, middle), (text, split + em * 2 // 3, middle)]
        left = split + max(text.width for _, text in column) + 2 * em
    image = card(left, count * pitch + 2 * em, 2 * em, (*PAPER[:3], 255))
    for part in parts:
        _put(image, *part)
    return image


def _caps(keys: tuple[str, ...], em: int) -> Image.Image:
    height, gap = em * 8 // 5, max(em // 5, 1)
    labels = [_words(key, em - 1, INK) for key in keys]
    widths = [max(label.width + em // 2, height) for label in labels]
    image, left = Image.new("RGBA", (sum(widths) + gap * (len(keys) - 1), height)), 0
    for label, width in zip(labels, widths, strict=True):
        image.paste(card(width, height, em * 2 // 3, _KEY, (92, 101, 120, 255)), (left, 0))
        _put(image, label, left + (width - label.width) // 2, height // 2)
        left += width + gap
    return image


@lru_cache(maxsize=8)
def tag(text: str, color: Rgba, em: int) -> Array:
    """Letters with a dark rim and no card."""
    return Lettering(text, em, color, PAPER).paint()


@lru_cache(maxsize=1)
def blank(width: int, height: int, em: int) -> Array:
    return np.array(card(width, height, em))


def framed(pixels: Array, em: int, padding: int) -> Array:
    """A picture on a card."""
    image = card(pixels.shape[1] + 2 * padding, pixels.shape[0] + 2 * padding, em)
    image.alpha_composite(Image.fromarray(pixels), (padding, padding))
    return np.array(image)
