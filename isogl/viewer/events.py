"""What a window reports. Points are in framebuffer pixels from the top left."""

from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]

MODIFIERS = frozenset({"shift", "ctrl", "alt", "super"})


class Key(NamedTuple):
    """A key, named for its place on a US keyboard: "w", "1", "page_up", "shift"."""

    name: str
    is_down: bool
    modifiers: frozenset[str] = frozenset()
    is_repeat: bool = False


class Button(NamedTuple):
    """The "left", "middle" or "right" mouse button."""

    name: str
    is_down: bool
    point: Point
    modifiers: frozenset[str] = frozenset()


class Move(NamedTuple):
    """The cursor has moved to a point, or with None has left the window."""

    point: Point | None


class Scroll(NamedTuple):
    """Notches of the wheel, away from the user. A trackpad gives fractions."""

    notches: float
    point: Point


class Drop(NamedTuple):
    """A file was dropped on the window."""

    path: str


Event: TypeAlias = Key | Button | Move | Scroll | Drop


def to_framebuffer(cursor: Point, window: tuple[int, int], framebuffer: tuple[int, int]) -> Point:
    """A cursor's place from window units, which on a HiDPI screen are several pixels each."""
    x, y = (
        at * pixels / max(units, 1)
        for at, units, pixels in zip(cursor, window, framebuffer, strict=True)
    )
    return x, y
