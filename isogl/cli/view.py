"""`isogl view`: a file in a window."""

from argparse import Namespace
from functools import partial

from isogl.cli.arguments import load_options
from isogl.cli.request import adjusted, check_flags, style_of
from isogl.viewer.viewer import show


def run(args: Namespace) -> int:
    check_flags(args)
    show(
        args.file,
        size=args.size,
        style=style_of(args),
        load_options=load_options(args),
        adjust=partial(adjusted, args=args),
    )
    return 0
