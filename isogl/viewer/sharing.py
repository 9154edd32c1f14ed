"""Taking a view out of the window: as a screenshot, or as the command that draws it."""

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from subprocess import list2cmdline
from typing import Any

from isogl.errors import IsoglError
from isogl.formats.options import OPTIONS
from isogl.space.arrays import Array, Size
from isogl.space.projection import Projection
from isogl.style import PRESETS, Style

_LONGEST_STEM = 48


def _unused_names(source: Path | None) -> Iterator[Path]:
    stem = source.stem[:_LONGEST_STEM].lstrip("-") if source else ""
    names = (Path(f"{stem or 'isogl'}-{number:03}.png") for number in count(1))
    return (name for name in names if not os.path.lexists(name))


def save_screenshot(pixels: Array, source: Path | None) -> Path:
    """Write a PNG in the current folder, under a name that nothing has."""
    from isogl.writers.png import png_bytes

    data, path = png_bytes(pixels), next(_unused_names(source))
    try:
        file = path.open("xb")
        try:
            with file:
                file.write(data)
        except OSError:
            path.unlink()
            raise
    except OSError as error:
        raise IsoglError(f"{path}: cannot write: {error.strerror}") from error
    return path


def preset_of(style: Style) -> str | None:
    """The name of the preset that a style is, but for its background and pixel size."""
    plain = style.replace(background=None, pixel=1)
    return next((name for name, preset in PRESETS.items() if preset == plain), None)


def render_command(
    source: Path | None, options: dict[str, Any], size: Size, projection: Projection, style: Style
) -> str:
    """A shell command that draws this very picture; or a line of Python, where no flags can."""
    output, flags = str(next(_unused_names(source))), _option_flags(options)
    if source and flags is not None and (preset := preset_of(style)):
        view = {
            "size": "{}x{}".format(*size),
            "origin": projection.origin,
            "tile": projection.tile_w,
            "tile-height": projection.tile_h,
            "z-scale": projection.z_scale,
            "yaw": projection.yaw or None,
            "cut": projection.cut,
            "style": preset,
            "background": "#" + bytes(style.rgba[:3]).hex(),
            "pixel": style.pixel if style.pixel > 1 else None,
        }
        flags += [f"--{name}={_text(value)}" for name, value in view.items() if value is not None]
        words = ["isogl", "render", str(source), "-o", output, *flags]
        command = list2cmdline(words) if os.name == "nt" else shlex.join(words)
        if command.isprintable():
            return command
    return f"iso.export(scene, {output!r}, {size}, iso.{projection}, iso.{style})"


def _option_flags(options: dict[str, Any]) -> list[str] | None:
    """The flags for `load`'s options, or None if one has a value that no text stands for."""
    flags = []
    for name, parse, *_ in OPTIONS:
        if (value := options.get(name)) is None:
            continue
        if parse is None and value:
            flags.append(f"--{name}")
        elif parse and (text := _spelling(value, parse)) is not None:
            flags.append(f"--{name}={text}")
        else:
            return None
    return flags


def _spelling(value: Any, parse: Callable[[str], Any]) -> str | None:
    """The text from which `parse` gives the value back, if there is one."""
    value = tuple(value) if isinstance(value, list) else value
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    with suppress(IsoglError):
        if isinstance(value, str | float | int | tuple):
            text = _text(value)
            return text if parse(text) in (value, (value,)) else None
    return None


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_text, value))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)
