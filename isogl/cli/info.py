"""`isogl info`: what a file holds. It needs no OpenGL."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from isogl.cli.arguments import load_options
from isogl.cli.messages import say
from isogl.formats.source import naming
from isogl.shapes.base import Shape
from isogl.shapes.grid import Grid
from isogl.shapes.heightmap import Heightmap
from isogl.shapes.tilemap import TileMap
from isogl.shapes.volume import Volume
from isogl.style import Style
from isogl.writers.motion import own_motion
from isogl.writers.subject import Subject

_MOST_DETAILED = 8


def run(args: Namespace) -> int:
    with naming(args.file):
        facts = list(_facts(Subject.of(args.file, **load_options(args))))
    say(args.file, *(f"  {name + ':':<11}{value}" for name, value in facts))
    return 0


def _facts(subject: Subject) -> Iterator[tuple[str, object]]:
    shapes = subject.scene.shapes()
    kinds = Counter[str]()
    for shape in shapes:
        kinds[type(shape).__name__] += len(shape)
    yield "shapes", ", ".join(f"{count:,} {kind}" for kind, count in kinds.items()) or "none"
    if grids := [shape for shape in shapes if isinstance(shape, Grid) and shape.IS_LATTICE]:
        yield "filled", f"{sum(map(_filled_cells, grids)):,} cells"
    for shape in islice((s for s in shapes if isinstance(s, Grid | TileMap)), _MOST_DETAILED):
        yield from _details(shape)
    low, high = subject.scene.bounds
    yield "bounds", f"({_joined(low)}) to ({_joined(high)})"
    yield "size", _joined(high - low, " x ")
    yield "frames", own_motion(subject).poses
    (width, height), projection = subject.frame(None, None, Style())
    yield "picture", f"{width}x{height} px at a tile width of {projection.tile_w:g}"


def _details(shape: Shape) -> Iterator[tuple[str, str]]:
    if isinstance(shape, TileMap):
        grid = f"{type(shape.grid).__name__} of {shape.grid.tile_w:g}x{shape.grid.tile_h:g} px"
        yield "map", f"{grid}, {np.count_nonzero(shape.tiles):,} tiles placed"
        yield "layers", ", ".join(layer.name for layer in shape.layers)
    elif isinstance(shape, Volume | Heightmap):
        array = shape.stored[shape.CELLS]
        yield "array", f"{_joined(array.shape, ' x ')} {array.dtype}"
        if legend := shape.legend:
            yield "colours", f"from {_joined(legend[1:], ' to ')}"


def _filled_cells(grid: Grid) -> int:
    rows = len(grid.in_world_order(grid.CELLS))
    return sum(int(np.count_nonzero(grid.filled(slice(x, x + 8)))) for x in range(0, rows, 8))


def _joined(numbers: ArrayLike, separator: str = ", ") -> str:
    return separator.join(f"{number + 0:.10g}" for number in np.asarray(numbers).tolist())
