"""The commands and their flags."""

import math
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import isogl
from isogl.cli.messages import UsageError, say
from isogl.errors import IsoglError
from isogl.formats.options import OPTIONS

_NEGATIVE = re.compile(r"-\.?\d")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see '{self.prog} --help'")

    def print_help(self, file: object = None) -> None:
        say(*self.format_help().splitlines())


def parse(argv: Sequence[str]) -> Namespace:
    parser = _Parser(prog="isogl", description="View and render isometric scenes.")
    parser.add_argument("--version", action="version", version=f"isogl {isogl.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, *parts in (
        ("view", "open a file in a window", _file, _view, _look, _loading),
        ("render", "write pictures or animations", _render, _view, _look, _animation, _loading),
        (
            "sheet",
            "write a sprite sheet",
            _file,
            _sheet,
            _view_of_cells,
            _look,
            _loading,
        ),
        ("tiles", "write a zoomable map", _file, _tiles, _view, _look, _loading),
        ("info", "tell what a file holds", _file, _loading),
        ("demo", "show a generated town", _demo, _view, _look),
        ("doctor", "check that OpenGL works"),
    ):
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        for add_part in parts:
            add_part(command)
    return parser.parse_args(_with_negatives_attached(argv))


def _with_negatives_attached(argv: Sequence[str]) -> list[str]:
    """`--origin -5,8` as `--origin=-5,8`, because argparse takes -5,8 for a flag."""
    words: list[str] = []
    for word in argv:
        if words and re.fullmatch(r"--[\w-]+", words[-1]) and _NEGATIVE.match(word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _file(command: ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", help="a model, map, array, heightmap or scene")


def _render(command: ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="models, maps, arrays, heightmaps or scenes")
    add(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="a .png, .webp, .jpg, .svg, .gif, .apng or .npz file, or a folder/",
    )
    add("--format", metavar="SUFFIX", help="the kind of file to put in a folder (default: png)")
    add("--quality", type=int, metavar="Q", help="1 to 100, for JPEG and lossy WebP")
    add("--colorbar", action="store_true", help="add a colour bar for data")


def _animation(command: ArgumentParser) -> None:
    add = command.add_argument_group("animation").add_argument
    add("--animate", action="store_true", help="write an animation, even to .webp or .png")
    add("--turntable", action="store_true", help="turn once around, even if the file is animated")
    add("--frames", type=int, metavar="N", help="the number of frames")
    add("--fps", type=_number, metavar="RATE", help="frames a second")


def _sheet(command: ArgumentParser) -> None:
    add = command.add_argument
    add("-o", "--output", required=True, metavar="OUT", help="the sheet; OUT.json goes beside it")
    add("--views", type=int, metavar="N", help="directions (default: 8, or 1 for a tile map)")
    add("--fps", type=_number, metavar="RATE", help="frames a second")
    add("--passes", type=_words, default=(), metavar="A,B", help="depth, normal, id or index")
    add("--tileset", action="store_true", help="also write a Tiled tileset")


def _tiles(command: ArgumentParser) -> None:
    command.add_argument("-o", "--output", required=True, metavar="DIR", help="the map's folder")
    add = command.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="the number of local processes that draw")
    add("--scheduler", metavar="ADDRESS", help="draw on this Dask cluster")


def _demo(command: ArgumentParser) -> None:
    command.add_argument("-o", "--output", metavar="OUT", help="write a file; open no window")
    command.set_defaults(style="soft")


def _view(command: ArgumentParser, has_origin: bool = True) -> None:
    add = command.add_argument_group("view").add_argument
    add("--size", type=_size, metavar="WxH", help="pixels of the picture, window or sheet's cell")
    add("--tile", type=_positive, metavar="W", help="scale the view to this tile width in pixels")
    add("--yaw", type=_number, metavar="DEG", help="turn the world about its upright axis")
    add("--cut", type=_number, metavar="Z", help="hide all above this height")
    if has_origin:
        add("--origin", type=_point, metavar="X,Y", help="the world origin's pixel; needs --size")
    add("--tile-height", type=_positive, metavar="H", help="a tile's height in pixels")
    add("--z-scale", type=_positive, metavar="S", help="the pixels that a unit of height rises")


def _view_of_cells(command: ArgumentParser) -> None:
    """A sheet's cells are placed by their pivot."""
    _view(command, has_origin=False)
    command.set_defaults(origin=None)


def _look(command: ArgumentParser) -> None:
    usual = command.get_default("style") or "flat"
    add = command.add_argument_group("look").add_argument
    add("--style", metavar="NAME", help=f"flat, outline or soft (default: {usual})")
    add("--background", metavar="COLOR", help="a CSS name, #rgb, #rrggbb or #rrggbbaa")
    add("--pixel", type=int, metavar="N", help="draw with pixels N times as large")


def _loading(command: ArgumentParser) -> None:
    add = command.add_argument_group("reading the file").add_argument
    for name, read, metavar, summary in OPTIONS:
        if read is None:
            add(f"--{name}", action="store_const", const=True, help=summary)
        else:
            add(f"--{name}", type=_reported(read), metavar=metavar, help=summary)


def load_options(args: Namespace) -> dict[str, Any]:
    """The keywords for `load` that were given."""
    values = {option.name: getattr(args, option.name) for option in OPTIONS}
    return {name: value for name, value in values.items() if value is not None}


def _reported(read: Callable[[str], Any]) -> Callable[[str], Any]:
    def read_argument(text: str) -> Any:
        try:
            return read(text)
        except IsoglError as error:
            raise ArgumentTypeError(error) from error

    return read_argument


def _number(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise ArgumentTypeError(f"{text!r} is not a number such as 12 or -0.5")


def _positive(text: str) -> float:
    if (number := _number(text)) <= 0:
        raise ArgumentTypeError(f"{text!r} is not above 0")
    return number


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def _point(text: str) -> tuple[float, ...]:
    if len(words := _words(text)) != 2:
        raise ArgumentTypeError(f"{text!r} is not a point such as 640,-20")
    return tuple(map(_number, words))


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*([1-9]\d*)\s*[xX\N{MULTIPLICATION SIGN}]\s*([1-9]\d*)\s*", text)
    if not sides:
        raise ArgumentTypeError(f"{text!r} is not a size such as 1920x1080")
    return int(sides[1]), int(sides[2])
