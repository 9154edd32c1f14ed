"""`isogl doctor`: what was tried to reach OpenGL, and what was found."""

import platform
from argparse import Namespace
from importlib.metadata import PackageNotFoundError, version

import isogl
from isogl.cli.messages import say
from isogl.errors import DriverError
from isogl.gl.context import diagnose
from isogl.viewer.window import has_display

_LIBRARIES = ("numpy", "moderngl", "glcontext", "glfw", "pyrr", "pillow", "isal")


def run(args: Namespace) -> int:
    say(f"isogl {isogl.__version__}, Python {platform.python_version()}, {platform.platform()}")
    say(", ".join(map(_described, _LIBRARIES)))
    works, lines = diagnose()
    say(*lines)
    say("Display: found" if has_display() else "Display: none, which only a window needs")
    if not works:
        raise DriverError("OpenGL does not work here; the report tells what was tried")
    return 0


def _described(library: str) -> str:
    try:
        return f"{library} {version(library)}"
    except PackageNotFoundError:
        return f"{library} is missing"
