"""Choosing, owning and switching GL contexts.

A context is current only inside its `with` block. Calls reach whichever context is current, and
opening a window while a headless one is current kills the process, so none is ever left so.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, ClassVar, Self

import moderngl

from isogl.errors import DriverError, IsoglError
from isogl.gl.pacing import MOST_WAITING, Pacer, libgl

_VERSION = 330
_MOST_DEVICES = 8
_ADVICE = {
    "linux": "On Debian or Ubuntu, run: sudo apt install libegl1 libgl1 libgl1-mesa-dri",
    "win32": "Install your graphics card's driver, or Mesa's opengl32.dll",
}


class Context:
    """A GL context, which any thread may enter, one at a time."""

    _lock: ClassVar = threading.RLock()
    _entered: ClassVar[list["Context"]] = []
    _owner: ClassVar[int | None] = None

    def __init__(self, gl: moderngl.Context, bind: Callable[[], Any], unbind: Callable[[], Any]):
        """Take over `gl`, which is current now."""
        Context._owner = os.getpid()
        self.gl = gl
        self.home = gl.simple_framebuffer((1, 1))
        """A framebuffer that lasts as long as the context does."""
        self._bind, self._unbind = bind, unbind
        self._chores: deque[Callable[[], Any]] = deque()
        self.renderer: str = gl.info["GL_RENDERER"]
        self.is_software = any(name in self.renderer for name in ("llvmpipe", "softpipe"))
        self.largest_side: int = min(
            gl.info["GL_MAX_TEXTURE_SIZE"], *gl.info["GL_MAX_VIEWPORT_DIMS"]
        )
        self.has_libgl = self.is_software and sys.platform == "linux"
        """Whether calls that moderngl lacks can go straight to a software rasteriser."""
        self._pacer = Pacer() if self.has_libgl else None
        gl.enable(moderngl.PROGRAM_POINT_SIZE)
        unbind()

    @classmethod
    def of_window(cls, bind: Callable[[], Any], unbind: Callable[[], Any]) -> "Context":
        """The context that `bind` makes current."""
        refuse_fork()
        with cls._lock:
            bind()
            moderngl.init_context()
            return cls(moderngl.get_context(), bind, unbind)

    def __enter__(self) -> Self:
        refuse_fork()
        self._lock.acquire()
        outer = self._entered[-1] if self._entered else None
        self._entered.append(self)
        if outer is not self:
            if outer:
                outer._unbind()
            self._bind()
            while self._chores:
                self._chores.popleft()()
        return self

    def __exit__(self, *exception: object) -> None:
        self._entered.pop()
        outer = self._entered[-1] if self._entered else None
        try:
            if outer is not self:
                self._unbind()
                if outer:
                    outer._bind()
        finally:
            self._lock.release()

    def later(self, chore: Callable[[], Any]) -> None:
        """Do something when next current. The garbage collector may call this at any time."""
        self._chores.append(chore)

    def hand_over(self) -> None:
        """Let a software rasteriser's threads start on what has been submitted so far."""
        if self._pacer:
            self._pacer.hand_over()

    def flush(self) -> None:
        """As `hand_over`, for work that is too little to need pacing."""
        if self.has_libgl:
            libgl().glFlush()

    def let_go(self, framebuffer: moderngl.Framebuffer) -> None:
        """Have a software rasteriser free a large framebuffer once it is released. This clears it.

        Mesa holds on to a portion's textures until it reuses the portion's slot, and reuses the
        later slots only while the earlier are busy. The first clear keeps them so.
        """
        if self.has_libgl:
            self.gl.finish()
            for cleared in (framebuffer, *[self.home] * (MOST_WAITING + 1)):
                cleared.scissor = (0, 0, *cleared.size)
                cleared.clear()
                self.flush()

    def settle(self) -> None:
        """Wait for a software rasteriser's threads, before one framebuffer is copied to another.

        Mesa does not wait for a draw into a source that an earlier draw still samples.
        """
        if self.is_software:
            self.gl.finish()

    def check(self) -> None:
        """Raise any GL error, which would otherwise pass as a wrong picture."""
        if (error := self.gl.error) != "GL_NO_ERROR":
            raise DriverError(f"OpenGL failed with {error} on {self.renderer}")


def refuse_fork() -> None:
    if Context._owner not in (None, os.getpid()):
        raise IsoglError(
            "OpenGL does not survive a fork, and the parent process has used it; "
            'start workers with multiprocessing.get_context("spawn")'
        )


def _attempts() -> Iterator[tuple[str, moderngl.Context | Exception]]:
    """Each way to a context without a window, and how it went."""
    ways: dict[str, dict[str, Any]] = {"the system's OpenGL": {}}
    if sys.platform == "linux":
        ways = {
            f"EGL device {i}": {"backend": "egl", "device_index": i} for i in range(_MOST_DEVICES)
        }
    for name, settings in ways.items():
        try:
            yield name, moderngl.create_context(_VERSION, standalone=True, **settings)
        except Exception as error:  # noqa: BLE001 - glcontext raises nothing narrower
            yield name, error
            if any(
                sign in str(error) for sign in ("requested device index", "not loaded", "not found")
            ):
                return


@cache
def _open_headless() -> tuple[Context, list[str]]:
    tried = []
    for name, gl in _attempts():
        if isinstance(gl, Exception):
            tried.append(f"{name}: {gl}")
            continue
        tried.append(f"{name}: {gl.info['GL_RENDERER']}, OpenGL {gl.info['GL_VERSION']}")
        return Context(gl, gl.__enter__, lambda gl=gl: gl.__exit__(None, None, None)), tried  # type: ignore[misc]
    advice = _ADVICE.get(sys.platform, "isogl needs OpenGL 3.3")
    raise DriverError(f"no OpenGL 3.3 driver was found ({'; '.join(tried)}). {advice}")


def headless() -> Context:
    """The process's one context without a window, which all offscreen renderers share."""
    refuse_fork()
    with Context._lock:
        return _open_headless()[0]


def diagnose() -> tuple[bool, list[str]]:
    """Whether offscreen rendering can work, and lines that say what was tried and found."""
    try:
        context, tried = headless(), _open_headless()[1]
    except DriverError as error:
        return False, [str(error)]
    kind = "a software rasteriser" if context.is_software else "a GPU"
    return True, [*tried, f"Drawing on {kind}, up to {context.largest_side} px a side at a time"]
