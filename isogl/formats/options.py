"""The options of `load`, in one table, from which the command line builds its flags."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from isogl.errors import IsoglError


class Option(NamedTuple):
    """A keyword of `load`."""

    name: str
    parse: Callable[[str], Any] | None
    """From text to the value, raising IsoglError; None for a switch, whose value is True."""
    metavar: str
    help: str


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise IsoglError(f"{text!r} is not a number") from None


def _whole(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise IsoglError(f"{text!r} is not a whole number") from None


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(_number, text.split(",")))


def _interval(text: str) -> tuple[float | None, ...]:
    return tuple(_number(end) if end.strip() else None for end in text.split(","))


def _yes_or_no(text: str) -> bool:
    if text not in ("yes", "no"):
        raise IsoglError(f"{text!r} is neither yes nor no")
    return text == "yes"


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


OPTIONS = (
    Option("frame", _whole, "N", "the frame of an animated .vox file, from 0"),
    Option("objects", None, "", "outline a Tiled map's shape objects"),
    Option("hidden", _names, "NAME,NAME", "the layers or groups of a Tiled map to hide"),
    Option("shown", _names, "NAME,NAME", "the hidden layers or groups of a Tiled map to show"),
    Option("time", _number, "SECONDS", "the moment in a Tiled map's tile animations"),
    Option("key", str, "NAME", "the array to take from an .npz file"),
    Option("labels", None, "", "give each whole number in a 3-D array a colour of its own"),
    Option("threshold", _number, "LOW", "show only the values from this one up"),
    Option("range", _interval, "LOW,HIGH", "show only the values in this range"),
    Option("colormap", str, "NAME", "the colormap, such as viridis, magma or gray_r"),
    Option("limits", _interval, "LOW,HIGH", "the values at the two ends of the colormap"),
    Option("spacing", _numbers, "A,B[,C]", "the size of a cell along each axis of the array"),
    Option("scale", _number, "FACTOR", "a heightmap's world units for each unit of height"),
    Option("base", _number, "HEIGHT", "the height on which a heightmap's columns stand"),
    Option("nodata", _number, "VALUE", "a height that stands for a hole"),
    Option("colors", str, "IMAGE", "a picture to lay over a heightmap"),
    Option("decimal", str, "MARK", "a CSV file's decimal mark, . or , where it is ambiguous"),
    Option("header", _yes_or_no, "yes|no", "whether a CSV file's first row of numbers is a header"),
)


def check_options(given: Iterable[str], taken: Collection[str], subject: str) -> None:
    """Refuse an option that `subject`, such as "a heightmap", does not take."""
    for name in given:
        if name not in taken:
            takes = ", ".join(taken) or "none"
            raise IsoglError(f"{subject} has no option {name!r}; it takes {takes}")
