"""From the flags that commands share to a style, a size and a projection."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypedDict

import numpy as np

from isogl.cli.arguments import load_options
from isogl.cli.messages import UsageError
from isogl.errors import IsoglError
from isogl.formats.source import naming
from isogl.scene.framing import screen_extent
from isogl.space.arrays import Size
from isogl.space.projection import Projection
from isogl.style import Style, as_style
from isogl.writers.subject import Subject


class Request(TypedDict):
    """What every exporter takes, apart from the path."""

    source: Subject
    size: Size | None
    projection: Projection | None
    style: Style


@contextmanager
def loaded(file: str, args: Namespace) -> Iterator[Request]:
    """The request for a file. Errors in the block name that file."""
    with naming(file):
        yield requested(Subject.of(file, **load_options(args)), args)


def requested(subject: Subject, args: Namespace) -> Request:
    """With no flag that sets a scale or an origin, the exporter frames the scene by itself."""
    lens = adjusted(subject.lens, args)
    if args.origin:
        projection = lens
    elif args.tile or args.tile_height or args.z_scale:
        projection = _centred(subject, lens, args.size) if args.size else lens
    else:
        projection = None
    source = replace(subject, lens=lens)
    return Request(source=source, size=args.size, projection=projection, style=style_of(args))


def check_flags(args: Namespace) -> None:
    """Refuse flags that would be wrong for any file, before one is read."""
    if args.origin and not args.size:
        raise UsageError("--origin needs --size; without both, the picture just holds the scene")
    style_of(args)


def style_of(args: Namespace) -> Style:
    changes = {"background": args.background, "pixel": args.pixel}
    try:
        return as_style(args.style).replace(**{k: v for k, v in changes.items() if v is not None})
    except IsoglError as error:
        raise UsageError(str(error).removeprefix("Style.")) from error


def adjusted(projection: Projection, args: Namespace) -> Projection:
    """The projection with each field that a flag sets."""
    scaled = projection.with_tile(args.tile) if args.tile else projection
    fields = {
        "origin": args.origin,
        "tile_h": args.tile_height,
        "z_scale": args.z_scale,
        "yaw": args.yaw,
        "cut": args.cut,
    }
    return scaled.replace(**{name: value for name, value in fields.items() if value is not None})


def _centred(subject: Subject, projection: Projection, size: Size) -> Projection:
    extent = screen_extent(subject.scene, projection.view, tight=False)
    if extent is None:
        return projection
    return projection.panned(*np.round((size - extent[:2] - extent[2:]) / 2))
