"""`export`: a picture of a scene, in a file of the kind that its suffix names."""

from typing import Any

from isogl.errors import IsoglError
from isogl.files import PathLike, replacing
from isogl.formats.source import naming
from isogl.space.arrays import Size
from isogl.space.projection import Projection
from isogl.style import Style, as_style
from isogl.writers.output import as_path, suffix_of
from isogl.writers.progress import tracked
from isogl.writers.raster import STILLS, Encoding
from isogl.writers.sidebar import Sidebar
from isogl.writers.subject import Subject

ALWAYS_ANIMATED = (".gif", ".apng")
SUFFIXES = (*STILLS, ".svg", *ALWAYS_ANIMATED, ".npz")


def export(
    source: Any,
    path: PathLike,
    size: Size | None = None,
    projection: Projection | None = None,
    style: Style | str | None = None,
    *,
    colorbar: bool = False,
    quality: int | None = None,
) -> None:
    """Write what `render` draws to a file, whole or not at all.

    path: .png, .webp, .jpg or .svg for a picture; .gif or .apng for the source's own animation,
        or else a turntable; .npz for the arrays of `render_passes`.
    colorbar: widen the picture by a colour bar, if the scene has data on a colormap.
    quality: from 1 to 100, for .jpg and .webp. Without it a WebP is lossless.
    """
    path, style = as_path(path), as_style(style)
    suffix = suffix_of(path, SUFFIXES, "pictures")
    if suffix in ALWAYS_ANIMATED:
        from isogl.writers.animation import export_animation

        export_animation(source, path, size, projection, style, colorbar=colorbar, quality=quality)
        return
    subject = Subject.of(source)
    subject.check_outputs(path)
    with naming(path), replacing(path) as file:
        encoding = Encoding(suffix, quality)
        size, projection = subject.frame(size, projection, style)
        if suffix == ".svg":
            from isogl.writers.svg import write_svg

            write_svg(subject.scene, file, size, projection, style, colorbar=colorbar)
        elif suffix == ".npz":
            if colorbar:
                raise IsoglError("a colour bar applies to pictures, not to the arrays in .npz")
            from isogl.writers.passes import styled_passes, write_npz

            write_npz(file, styled_passes(subject.scene, size, projection, style))
        else:
            from isogl.offscreen import render_bands

            sidebar = Sidebar(subject.scene, size, style, colorbar)
            encoding.check(sidebar.size)
            bands = sidebar.join_bands(render_bands(subject.scene, size, projection, style))
            encoding.write(file, sidebar.size, tracked(bands, size[1], "rows", len))
