"""A native window with a GL context. No other module knows of glfw."""

import os
import threading
from typing import Any

import glfw

from isogl.errors import DriverError, IsoglError
from isogl.gl.context import Context, refuse_fork
from isogl.space.arrays import Size
from isogl.viewer.events import Button, Drop, Event, Key, Move, Point, Scroll, to_framebuffer
from isogl.writers.interrupts import interrupts_deferred

LONGEST_SIDE = 16_000
_USUAL_SIZE = (1280, 800)
_HINTS = {
    glfw.CONTEXT_VERSION_MAJOR: 3,
    glfw.CONTEXT_VERSION_MINOR: 3,
    glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
    glfw.OPENGL_FORWARD_COMPAT: True,
    glfw.DEPTH_BITS: 0,
    glfw.STENCIL_BITS: 0,
    glfw.VISIBLE: False,
}
_MODIFIERS = {
    "shift": (glfw.MOD_SHIFT, glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT),
    "ctrl": (glfw.MOD_CONTROL, glfw.KEY_LEFT_CONTROL, glfw.KEY_RIGHT_CONTROL),
    "alt": (glfw.MOD_ALT, glfw.KEY_LEFT_ALT, glfw.KEY_RIGHT_ALT),
    "super": (glfw.MOD_SUPER, glfw.KEY_LEFT_SUPER, glfw.KEY_RIGHT_SUPER),
}
_KEYS = {
    code: name.removeprefix("KEY_").lower()
    for name, code in vars(glfw).items()
    if name.startswith("KEY_") and name not in ("KEY_LAST", "KEY_UNKNOWN")
} | {code: name for name, (_, *codes) in _MODIFIERS.items() for code in codes}
_BUTTONS = {
    glfw.MOUSE_BUTTON_LEFT: "left",
    glfw.MOUSE_BUTTON_MIDDLE: "middle",
    glfw.MOUSE_BUTTON_RIGHT: "right",
}

_windows: set["Window"] = set()


def has_display() -> bool:
    """Whether there is a screen on which a window could open."""
    found = _connect()
    _disconnect()
    return found


class Window:
    """Hidden until `show`. `size` is in framebuffer pixels; None suits the screen."""

    def __init__(self, size: Size | None) -> None:
        if size and max(size) > LONGEST_SIDE:
            raise IsoglError(
                f"size is {size[0]}x{size[1]} px, but a window has at most {LONGEST_SIDE:,} a side"
            )
        refuse_fork()
        self._handle = _create(size)
        _windows.add(self)
        self._owner = os.getpid(), threading.get_ident()
        self._events: list[Event] = []
        self._cursor: Point | None = None
        self._swapped_size: Size | None = None
        self.is_damaged = True
        """Whether the screen has lost what was last shown."""
        self.context = Context.of_window(lambda: _bind(self._handle), lambda: _bind(None))
        with self.context:
            glfw.swap_interval(1)
        self.frame_seconds = 1 / max(_refresh_rate(), 60)
        self._listen()

    @property
    def size(self) -> Size:
        return glfw.get_framebuffer_size(self._handle)

    @property
    def scale(self) -> float:
        """How much larger than usual the user wants text: 2 on most HiDPI screens."""
        return max(glfw.get_window_content_scale(self._handle)[0], 1.0)

    @property
    def is_minimised(self) -> bool:
        return bool(glfw.get_window_attrib(self._handle, glfw.ICONIFIED)) or min(self.size) < 1

    @property
    def should_close(self) -> bool:
        return bool(glfw.window_should_close(self._handle))

    @property
    def is_ours(self) -> bool:
        """Whether this is the thread that made the window, which alone may use it."""
        return self._owner == (os.getpid(), threading.get_ident())

    def show(self, title: str) -> None:
        if not glfw.get_window_attrib(self._handle, glfw.VISIBLE):
            glfw.show_window(self._handle)
        glfw.set_window_title(self._handle, title.encode(errors="replace").decode())

    def events(self, patience: float = 0) -> list[Event]:
        """What has happened since the last call, after waiting up to that many seconds for any."""
        with interrupts_deferred():  # raised in a callback from C, Ctrl-C would be lost
            if patience > 0 and not self._events:
                glfw.wait_events_timeout(patience)
            else:
                glfw.poll_events()
        events, self._events = self._events, []
        return events

    def swap(self) -> None:
        glfw.swap_buffers(self._handle)
        # Drivers resize their buffer at a swap, so the first frame of a new size may be cut.
        self.is_damaged, self._swapped_size = self.size != self._swapped_size, self.size

    def close(self) -> None:
        """Everything that was made in the context goes with it."""
        glfw.destroy_window(self._handle)
        _windows.remove(self)
        _disconnect()

    @staticmethod
    def key_label(name: str) -> str | None:
        """What the user's keyboard prints on a key, if that is a character."""
        return glfw.get_key_name(getattr(glfw, f"KEY_{name.upper()}"), 0)

    def _listen(self) -> None:
        glfw.set_key_callback(self._handle, self._on_key)
        glfw.set_mouse_button_callback(self._handle, self._on_button)
        glfw.set_cursor_pos_callback(self._handle, self._on_move)
        glfw.set_cursor_enter_callback(self._handle, self._on_enter)
        glfw.set_scroll_callback(self._handle, self._on_scroll)
        glfw.set_drop_callback(self._handle, self._on_drop)  # type: ignore[arg-type]
        glfw.set_window_refresh_callback(self._handle, self._on_damage)

    def _on_key(self, _: Any, code: int, scancode: int, action: int, bits: int) -> None:
        if name := _KEYS.get(code):
            is_down, is_repeat = action != glfw.RELEASE, action == glfw.REPEAT
            self._events.append(Key(name, is_down, _modifiers(bits), is_repeat))

    def _on_button(self, _: Any, code: int, action: int, bits: int) -> None:
        if name := _BUTTONS.get(code):
            self._events.append(Button(name, action == glfw.PRESS, self._point(), _modifiers(bits)))

    def _on_move(self, _: Any, x: float, y: float) -> None:
        self._cursor = x, y
        self._events.append(Move(self._point()))

    def _on_enter(self, _: Any, is_inside: int) -> None:
        self._events.append(Move(self._point() if is_inside and self._cursor else None))

    def _on_scroll(self, _: Any, across: float, down: float) -> None:
        self._events.append(Scroll(down, self._point()))

    def _on_drop(self, _: Any, paths: list[str]) -> None:
        self._events += map(Drop, paths[:1])

    def _on_damage(self, _: Any) -> None:
        self.is_damaged = True

    def _point(self) -> Point:
        # Asking glfw gives where the cursor is now, which may be far from where a click was.
        cursor = self._cursor or glfw.get_cursor_pos(self._handle)
        return to_framebuffer(cursor, glfw.get_window_size(self._handle), self.size)


def _bind(handle: Any) -> None:
    glfw.make_context_current(handle)


def _connect() -> bool:
    glfw.ERROR_REPORTING = "ignore"  # results are checked, and some systems lack harmless features
    return bool(glfw.init())


def _disconnect() -> None:
    if not _windows:
        glfw.terminate()


def _create(size: Size | None) -> Any:
    if not _connect():
        raise DriverError(
            "there is no display to open a window on; "
            "`isogl render FILE -o picture.png` and isogl.export need none"
        )
    glfw.default_window_hints()
    for hint, value in (_HINTS | {glfw.SCALE_TO_MONITOR: size is None}).items():
        glfw.window_hint(hint, value)
    handle = glfw.create_window(*(size or _USUAL_SIZE), "", None, None)
    if not handle:
        cause = os.fsdecode(glfw.get_error()[1] or "")
        _disconnect()
        raise DriverError(
            f"this display gives no window with OpenGL 3.3 ({cause}); `isogl render` needs none"
        )
    units, pixels = glfw.get_window_size(handle), glfw.get_framebuffer_size(handle)
    if size and pixels != size:
        glfw.set_window_size(handle, *map(round, to_framebuffer(size, pixels, units)))
    elif not size and (monitor := glfw.get_primary_monitor()):
        room = glfw.get_monitor_workarea(monitor)[2:]
        sides = (min(side, most * 9 // 10) or side for side, most in zip(units, room, strict=True))
        glfw.set_window_size(handle, *sides)
    return handle


def _refresh_rate() -> int:
    monitor = glfw.get_primary_monitor()
    mode = glfw.get_video_mode(monitor) if monitor else None
    return mode.refresh_rate if mode else 0


def _modifiers(bits: int) -> frozenset[str]:
    return frozenset(name for name, (bit, *_) in _MODIFIERS.items() if bits & bit)
