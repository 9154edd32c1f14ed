"""`isogl demo`: a generated town, in a window or in a PNG."""

import os
from argparse import Namespace
from functools import partial
from itertools import chain, count

from isogl.cli.messages import say
from isogl.cli.request import adjusted, check_flags, requested, style_of
from isogl.demo import town
from isogl.viewer.viewer import show
from isogl.viewer.window import has_display
from isogl.writers.export import export
from isogl.writers.subject import Subject


def run(args: Namespace) -> int:
    check_flags(args)
    if args.output is None and has_display():
        show(town(), size=args.size, style=style_of(args), adjust=partial(adjusted, args=args))
        return 0
    path = _unused_name() if args.output is None else args.output
    export(path=path, **requested(Subject.of(town()), args))
    say(f"Wrote {path}" if args.output else f"There is no display, so the town is in {path}")
    return 0


def _unused_name() -> str:
    names = chain(["isogl-demo.png"], (f"isogl-demo-{number}.png" for number in count(2)))
    return next(name for name in names if not os.path.lexists(name))
