"""`export_sheet`: a sprite sheet of directions by animation frames."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.source import naming
from isogl.offscreen import render
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size, as_size
from isogl.space.projection import Projection
from isogl.style import Style, as_style
from isogl.writers.atlas import Atlas
from isogl.writers.motion import MOST_FRAMES, own_motion
from isogl.writers.output import Writer, as_count, as_path, suffix_of, write_together
from isogl.writers.passes import (
    PASSES,
    depth_range,
    normal_pixels,
    number_pixels,
    styled_passes,
    write_depth,
)
from isogl.writers.png import write_png
from isogl.writers.progress import tracked
from isogl.writers.raster import STILLS, Encoding
from isogl.writers.rig import Rig, Shot
from isogl.writers.subject import Subject

VIEWS = 8
LARGEST_CELL = (256, 256)
"""What a model is scaled to fit when nothing else gives its scale."""


def export_sheet(
    source: Any,
    path: PathLike,
    size: Size | None = None,
    projection: Projection | None = None,
    style: Style | str | None = None,
    *,
    views: int | None = None,
    fps: float | None = None,
    passes: Collection[str] = (),
    tileset: bool = False,
) -> list[Path]:
    """Write a sheet, and a .json of its frames beside it. Returns the files' paths.

    size: that of one cell. projection: the scale, and the yaw of the first view.
    views: the number of directions, evenly spaced; by default 8, or 1 for a tile map.
    passes: any of "depth", "normal", "id" and "index"; each is a sheet NAME.PASS.png.
    tileset: also write a Tiled tileset, NAME.tsx.
    """
    path, style = as_path(path), as_style(style)
    encoding = Encoding(suffix_of(path, STILLS, "sheets"))
    beside = {name: path.with_suffix(f".{name}.png") for name in _as_passes(passes)}
    json_path, tsx_path = path.with_suffix(".json"), path.with_suffix(".tsx")
    paths = [path, json_path, *beside.values(), *([tsx_path] if tileset else [])]
    subject = Subject.of(source)
    subject.check_outputs(*paths)
    with naming(path):
        usual = VIEWS if subject.can_turn else 1
        views = usual if views is None else as_count(views, "views", MOST_FRAMES)
        rig = _rig(subject, views)
        cell, projection = _frame(rig, subject, size, projection, style.pixel)
        x, y = projection.project(rig.pivot).round().astype(int).tolist()
        turned = [rig.turned(projection, shot.turn) for shot in rig.shots[:views]]
        milliseconds = rig.motion.milliseconds(rig.motion.poses, fps)
        atlas = Atlas(path.stem, path.name, cell, (x, y), turned, milliseconds)
        encoding.check(as_size(atlas.size))
        limits.check_limit("pixels in a sheet", atlas.size[0] * atlas.size[1], limits.IMAGE_PIXELS)
        sheets = _draw(rig, atlas, style, beside)

    extras: dict[str, Any] = {"passes": {name: each.name for name, each in beside.items()}}
    files: dict[Path, Writer] = {
        path: partial(encoding.write, size=atlas.size, bands=[sheets["color"]])
    }
    for name, each in beside.items():
        if name == "depth":
            files[each] = partial(write_depth, depth=sheets[name])
            extras["depthRange"] = depth_range(sheets[name])
        else:
            files[each] = partial(write_png, size=atlas.size, bands=[sheets[name]])
    files[json_path] = lambda file: file.write(atlas.as_json(extras))
    if tileset:
        footprint = float(np.ptp(rig.bounds, axis=0)[:2].max())
        files[tsx_path] = lambda file: file.write(atlas.as_tileset(footprint))
    write_together(files)
    return paths


def _as_passes(passes: Collection[str]) -> list[str]:
    names = list(passes) if isinstance(passes, list | tuple | set | frozenset) else [passes]
    for name in names:
        if name not in PASSES:
            raise IsoglError(f"unknown pass {brief(name)}; the passes are {', '.join(PASSES)}")
    return [name for name in PASSES if name in names]


def _rig(subject: Subject, views: int) -> Rig:
    if views > 1:
        subject.check_turning("its sheet has 1 view")
    motion = own_motion(subject)
    limits.check_limit("cells in a sheet", views * motion.poses, MOST_FRAMES)
    turns = [360 * view / views for view in range(views)]
    return Rig(motion, [Shot(pose, turn) for pose in range(motion.poses) for turn in turns])


def _frame(
    rig: Rig, subject: Subject, size: Size | None, projection: Projection | None, margin: int
) -> tuple[Size, Projection]:
    """A cell's size and the first view. A clear margin keeps filtered neighbours apart."""
    view = subject.lens if projection is None else subject.scene.view_for(projection)
    if size is not None:
        size = as_size(size)
        view = view if projection else rig.fitted(size, view, margin)
        return size, rig.centred(size, rig.anchored(view), margin)
    if not (projection or subject.scene.projection):
        view = rig.fitted(LARGEST_CELL, view, margin)
    return rig.holding(rig.anchored(view), margin)


def _draw(rig: Rig, atlas: Atlas, style: Style, passes: Collection[str]) -> dict[str, Array]:
    """The sheet of the colour, and that of each pass."""
    sheets: dict[str, Array] = {}
    for number, take in enumerate(tracked(rig.takes(atlas.views[0]), atlas.cells, "cells")):
        frame, view = divmod(number, len(atlas.views))
        left, top, right, bottom = atlas.rect(view, frame)
        for name, cell in _cells(*take, atlas.cell, style, passes).items():
            if name not in sheets:
                sheets[name] = np.empty(atlas.size[::-1] + cell.shape[2:], cell.dtype)
            sheets[name][top:bottom, left:right] = cell
    return sheets


def _cells(
    scene: Scene, projection: Projection, size: Size, style: Style, passes: Collection[str]
) -> dict[str, Array]:
    if not passes:
        return {"color": render(scene, size, projection, style)}
    drawn = styled_passes(scene, size, projection, style)
    cells = {"color": drawn.color}
    for name in passes:
        if name == "normal":
            cells[name] = normal_pixels(drawn, projection)
        else:
            cells[name] = drawn.depth if name == "depth" else number_pixels(getattr(drawn, name))
    return cells
