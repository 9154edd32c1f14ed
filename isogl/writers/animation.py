"""`export_animation`: a turntable, a file's own animation, or frames from a callback."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

from isogl.files import PathLike, replacing
from isogl.formats.source import naming, recording
from isogl.offscreen import Renderer
from isogl.scene.framing import DEFAULT_SIZE
from isogl.space.arrays import Array, Size, as_size
from isogl.space.projection import Projection
from isogl.style import Style, as_style
from isogl.writers.motion import MOST_FRAMES, called_motion, own_motion
from isogl.writers.output import as_count, as_path, suffix_of
from isogl.writers.png import write_apng
from isogl.writers.progress import tracked
from isogl.writers.raster import Encoding, save_image
from isogl.writers.rig import Rig, Shot
from isogl.writers.sidebar import Sidebar
from isogl.writers.subject import Subject

SUFFIXES = (".gif", ".apng", ".png", ".webp")
FRAMES = 36
"""The usual length of a turn, and of a callback's animation."""


def export_animation(
    source: Any,
    path: PathLike,
    size: Size | None = None,
    projection: Projection | None = None,
    style: Style | str | None = None,
    *,
    frames: int | None = None,
    fps: float | None = None,
    turntable: bool | None = None,
    on_frame: Callable[[int], Any] | None = None,
    colorbar: bool = False,
    quality: int | None = None,
) -> None:
    """Write a looping GIF, APNG or WebP. It is framed as by `render`, to hold all of its frames.

    frames: how many; by default one loop of the source's own animation, or 36.
    fps: frames a second; by default a map's own timing, or 12.5.
    turntable: turn once around during the loop; by default only if nothing else moves.
    on_frame: called once with each frame's number, in order. It changes the scene, or returns
        anything that `load` takes to show that instead.
    """
    path, style = as_path(path), as_style(style)
    suffix = suffix_of(path, SUFFIXES, "animations")
    subject = Subject.of(source)
    subject.check_outputs(path)
    with naming(path), recording() as read_by_callback:
        encoding = Encoding(".apng" if suffix == ".png" else suffix, quality)
        is_framed = size is not None and projection is not None
        rig = _rig(subject, frames, turntable, on_frame, is_framed)
        milliseconds = rig.motion.milliseconds(len(rig.shots), fps)
        size, projection = _frame(rig, subject, size, projection, style.margin)
        sidebar = Sidebar(subject.scene, size, style, colorbar)
        encoding.check(sidebar.size, len(rig.shots))
        with Renderer(size, style) as renderer, replacing(path) as file:
            pictures = (sidebar.join(renderer.render(*take)) for take in rig.takes(projection))
            counted = tracked(pictures, len(rig.shots), "frames")
            _write(file, encoding, sidebar.size, counted, milliseconds)
            replace(subject, inputs=frozenset(read_by_callback)).check_outputs(path)


def _rig(
    subject: Subject,
    frames: int | None,
    turntable: bool | None,
    on_frame: Callable[[int], Any] | None,
    is_framed: bool,
) -> Rig:
    if turntable:
        subject.check_turning("leave out the turntable")
    if on_frame is None:
        motion = own_motion(subject)
        if turntable is None:
            turntable = motion.poses == 1 and subject.can_turn
        loops = math.ceil(FRAMES / motion.poses) if turntable else 1
        frames = as_count(motion.poses * loops if frames is None else frames, "frames", MOST_FRAMES)
    else:
        frames = as_count(FRAMES if frames is None else frames, "frames", MOST_FRAMES)
        motion = called_motion(subject.scene, on_frame, frames)
        if turntable or not is_framed:  # the poses are measured before they are drawn
            motion = motion.recorded()
    turn = 360 if turntable else 0
    return Rig(motion, [Shot(n % motion.poses, turn * n / frames) for n in range(frames)])


def _frame(
    rig: Rig, subject: Subject, size: Size | None, projection: Projection | None, margin: int
) -> tuple[Size, Projection]:
    view = subject.lens if projection is None else subject.scene.view_for(projection)
    if size is None and (projection or subject.scene.projection):
        return rig.holding(view, margin)
    size = as_size(DEFAULT_SIZE if size is None else size)
    return size, projection or rig.fitted(size, view, margin)


def _write(
    file: BinaryIO,
    encoding: Encoding,
    size: Size,
    frames: Iterable[Array],
    milliseconds: Sequence[int],
) -> None:
    if encoding.suffix == ".apng":
        write_apng(file, size, frames, milliseconds)
    elif encoding.suffix == ".gif":
        from isogl.writers.gif import write_gif

        write_gif(file, list(frames), milliseconds)
    else:
        from PIL import Image

        first, *rest = map(Image.fromarray, frames)
        options = encoding.webp_options | {"append_images": rest, "duration": milliseconds}
        save_image(first, file, "WEBP", save_all=True, **options)
