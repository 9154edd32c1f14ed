"""What all drawing in one context shares: programs, streaming buffers and the GL state."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import moderngl
import numpy as np

from isogl.gl.context import Context, headless
from isogl.gl.programs import Program
from isogl.gl.stage import Stage
from isogl.space.arrays import Array
from isogl.space.boxes import Rect

OVER = (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA)
UNDER = (moderngl.ONE_MINUS_DST_ALPHA, moderngl.ONE)
ATOP = (moderngl.DST_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA)
_POINTS_AT_ONCE = 10240
_PASTED_AT_ONCE = 170
"""Mesa splits a longer draw between the triangles of a quad, and then sees no rectangles."""
# Both triangles end in the fourth corner, and so take their flat attributes from the same one.
_QUAD = np.array([0, 1, 3, 1, 2, 3], np.uint32)


class Layout(NamedTuple):
    """How the GPU reads one buffer: a moderngl format, and the attributes' names."""

    format: str
    names: str

    def read_by(self, program: Program) -> list[str]:
        """The format and the names, with padding for attributes that the compiler has dropped."""
        formats, slash, usage = self.format.partition("/")
        pairs = list(zip(formats.split(), self.names.split(), strict=True))
        padded = (form if name in program else f"{form[:-1]}x4" for form, name in pairs)
        return [" ".join(padded) + slash + usage, *(name for _, name in pairs if name in program)]


Vertices = Sequence[tuple[Layout, Array]]


class Mesh:
    """Vertex buffers, and their bindings to each program that has drawn them."""

    def __init__(self, gl: moderngl.Context, layouts: Iterable[Layout]) -> None:
        self._gl = gl
        self._buffers = {layout: gl.buffer(reserve=4, dynamic=True) for layout in layouts}
        self._bindings: dict[Program, moderngl.VertexArray] = {}
        self._constants: dict[Layout, Array | None] = {}
        """The read-only arrays that buffers hold, which need not be sent again"""

    def fill(self, vertices: Vertices) -> "Mesh":
        for layout, data in vertices:
            if data is self._constants.get(layout):
                continue
            buffer = self._buffers[layout]
            # Fresh storage, so that a GPU need not finish with the old contents first.
            buffer.orphan(data.nbytes)
            buffer.write(np.ascontiguousarray(data))
            self._constants[layout] = None if data.flags.writeable else data
        return self

    def bound_to(self, program: Program, indices: moderngl.Buffer | None) -> moderngl.VertexArray:
        if program not in self._bindings:
            content = [
                (buffer, *layout.read_by(program)) for layout, buffer in self._buffers.items()
            ]
            used = [entry for entry in content if len(entry) > 2]
            self._bindings[program] = self._gl.vertex_array(program.gl, used, indices)
        return self._bindings[program]

    def release(self) -> None:
        for binding in self._bindings.values():
            binding.release()
        for buffer in self._buffers.values():
            buffer.release()


class Batch(NamedTuple):
    """One draw call: points for the "speck" and "cluster" programs, and quads for the others."""

    program: str
    size: int
    vertices: Vertices
    """Uploaded for each draw"""
    features: frozenset[str] = frozenset()
    uniforms: dict[str, Any] = {}  # noqa: RUF012 - never changed
    mesh: Mesh | None = None
    """Buffers that are on the GPU already; `vertices` go into it"""
    instances: int = 1
    is_loose: bool = False
    """Whether faces in one plane may differ in depth by a rounding error"""


class Inputs(NamedTuple):
    """The features and the uniforms with which a program is to run."""

    features: tuple[str, ...] = ()
    uniforms: dict[str, Any] = {}  # noqa: RUF012 - never changed


class Device:
    """Draws batches in a context, which must be current."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.gl = context.gl
        self._programs: dict[tuple[str, frozenset[str]], Program] = {}
        self._streams: dict[tuple[Layout, ...], Mesh] = {}
        self._stage: Stage | None = None
        self._unsent = 0
        with context:
            self._stage_buffer = self.gl.buffer(reserve=Stage.BYTES, dynamic=True)
            self._stage_buffer.bind_to_uniform_block(0)
            self._quads = self.gl.buffer(_QUAD)
            self.counter = self.gl.query(samples=True)

    def aim(
        self,
        framebuffer: moderngl.Framebuffer,
        rect: Rect,
        *,
        depth: str | None = None,
        write_depth: bool = True,
        blend: tuple[int, int] | None = None,
    ) -> None:
        """Send the draws that follow to a rectangle, with a depth test such as "<=" or none."""
        framebuffer.scissor = rect.viewport
        framebuffer.depth_mask = write_depth
        framebuffer.use()
        flags = moderngl.PROGRAM_POINT_SIZE
        if depth:
            flags |= moderngl.DEPTH_TEST
            self.gl.depth_func = depth
        if blend:
            flags |= moderngl.BLEND
            self.gl.blend_func = blend
        self.gl.enable_only(flags)

    def test_depth(self, test: str) -> None:
        """Change the depth test, and nothing else that `aim` has set."""
        self.gl.enable(moderngl.DEPTH_TEST)
        self.gl.depth_func = test

    def draw(
        self, stage: Stage, batch: Batch, features: Iterable[str] = (), **uniforms: Any
    ) -> None:
        if not batch.size:
            return
        if stage is not self._stage:
            self._stage = stage
            self._stage_buffer.write(stage.uniforms)
        features = batch.features.union(features, ["SLAB"] if stage.is_slab else [])
        program = self._program(batch.program, features, covers=False)
        program.set(batch.uniforms | uniforms)
        mesh = batch.mesh or self._stream(tuple([layout for layout, _ in batch.vertices]))
        mesh.fill(batch.vertices)
        if batch.program in ("speck", "cluster"):
            points = mesh.bound_to(program, None)
            step = batch.size // -(-batch.size // _POINTS_AT_ONCE) + 1
            for first in range(0, batch.size, step):
                count = min(step, batch.size - first)
                points.render(moderngl.POINTS, count, first, batch.instances)
                self._submitted(count * batch.instances * (2 if batch.program == "cluster" else 1))
        else:
            self._index_quads(batch.size)
            triangles = mesh.bound_to(program, self._quads)
            step = _PASTED_AT_ONCE if batch.program == "paste" else batch.size
            for first in range(0, batch.size, step):
                count = min(step, batch.size - first)
                triangles.render(moderngl.TRIANGLES, count * 6, first * 6, batch.instances)
                self._submitted(2 * count * batch.instances)

    def blit(self, source: moderngl.Framebuffer, to: moderngl.Framebuffer, rect: Rect) -> None:
        """Copy a rectangle to the same place in another framebuffer."""
        self.aim(to, rect)
        self.context.settle()
        self.gl.copy_framebuffer(to, source)

    def cover(self, name: str, features: Iterable[str] = (), **uniforms: Any) -> None:
        """Run `name.frag` on every pixel of the rectangle that is aimed at."""
        program = self._program(name, frozenset(features), covers=True)
        program.set(uniforms)
        self._stream(()).bound_to(program, None).render(moderngl.TRIANGLES, 3)

    def _submitted(self, primitives: int) -> None:
        self._unsent += primitives
        if self._unsent >= _POINTS_AT_ONCE * 3 // 4:
            self._unsent = 0
            self.context.hand_over()

    def _program(self, name: str, features: frozenset[str], covers: bool) -> Program:
        if (name, features) not in self._programs:
            self._programs[name, features] = Program(self.gl, name, features, covers)
        return self._programs[name, features]

    def _stream(self, layouts: tuple[Layout, ...]) -> Mesh:
        if layouts not in self._streams:
            self._streams[layouts] = Mesh(self.gl, layouts)
        return self._streams[layouts]

    def _index_quads(self, count: int) -> None:
        if count * _QUAD.nbytes > self._quads.size:
            indices = np.arange(0, 8 * count, 4, dtype=np.uint32)[:, None] + _QUAD
            self._quads.orphan(indices.nbytes)
            self._quads.write(indices)


_device_of = cache(Device)


def headless_device() -> Device:
    context = headless()
    with context:
        return _device_of(context)
