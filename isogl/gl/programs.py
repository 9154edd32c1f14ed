"""Shader programs, compiled from the files in `shaders/` when first used."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import moderngl

from isogl.errors import DriverError

_INCLUDE = re.compile(r'#include "(.+)"')


@cache
def _source(name: str) -> str:
    """A file with its includes, and `#line`s that keep a compiler's messages true."""
    path = Path(import_module("isogl_shaders").__path__[0], name)
    lines = path.read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines):
        if included := _INCLUDE.fullmatch(line):
            lines[number] = f"#line 1\n{_source(included[1])}\n#line {number + 2}"
    return "\n".join(lines)


class Program:
    """`name.frag` with `name.vert`, or else with `cover.vert`, and some features defined."""

    def __init__(self, gl: moderngl.Context, name: str, features: frozenset[str], covers: bool):
        defines = "".join(f"\n#define {feature}" for feature in sorted(features))
        files = {"VERTEX": "cover.vert" if covers else f"{name}.vert", "FRAGMENT": f"{name}.frag"}
        vertex, fragment = (
            _source(file).replace("\n", f"{defines}\n#define {stage}\n#line 2\n", 1)
            for stage, file in files.items()
        )
        try:
            self.gl = gl.program(vertex_shader=vertex, fragment_shader=fragment)
        except moderngl.Error as error:
            raise DriverError(f"the driver refused the {name} shader: {error}") from error
        self._members: dict[str, Any] = {name: self.gl[name] for name in self.gl}
        self._values: dict[str, Any] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def set(self, uniforms: dict[str, Any]) -> None:
        """Set numbers, tuples and textures. Those that the compiler has dropped are passed over."""
        unit = 0
        for name, value in uniforms.items():
            if name not in self._members:
                continue
            if isinstance(value, moderngl.Texture):
                value.use(unit)
                value, unit = unit, unit + 1
            if self._values.get(name) != value:
                self._members[name].value = self._values[name] = value
