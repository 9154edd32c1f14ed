"""`isogl sheet`: a sprite sheet."""

from argparse import Namespace

from isogl.cli.messages import say
from isogl.cli.request import check_flags, loaded
from isogl.writers.sheet import export_sheet


def run(args: Namespace) -> int:
    check_flags(args)
    with loaded(args.file, args) as request:
        paths = export_sheet(
            path=args.output,
            **request,
            views=args.views,
            fps=args.fps,
            passes=args.passes,
            tileset=args.tileset,
        )
    say(*paths)
    return 0
