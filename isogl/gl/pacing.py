"""Keeping Mesa's software rasteriser fed, but not far ahead. moderngl has no call for either."""

import ctypes
from collections import deque
from functools import cache

MOST_WAITING = 2
_COMMANDS_COMPLETE, _FLUSH_COMMANDS = 0x9117, 1
_FOREVER = ctypes.c_uint64(2**64 - 1)


@cache
def libgl() -> ctypes.CDLL:
    return ctypes.CDLL("libGL.so.1")


class Pacer:
    """Hands work to the rasteriser's threads in portions.

    Without that they would idle until a frame is all submitted. Each portion that waits holds
    megabytes, which are never given back, so only a few may.
    """

    def __init__(self) -> None:
        self._gl = libgl()
        self._gl.glFenceSync.restype = ctypes.c_void_p
        self._fences: deque[ctypes.c_void_p] = deque()

    def hand_over(self) -> None:
        self._fences.append(ctypes.c_void_p(self._gl.glFenceSync(_COMMANDS_COMPLETE, 0)))
        self._gl.glFlush()
        if len(self._fences) > MOST_WAITING:
            fence = self._fences.popleft()
            self._gl.glClientWaitSync(fence, _FLUSH_COMMANDS, _FOREVER)
            self._gl.glDeleteSync(fence)
