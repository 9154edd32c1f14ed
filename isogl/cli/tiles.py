"""`isogl tiles`: a zoomable map."""

from argparse import Namespace

from isogl.cli.messages import say
from isogl.cli.request import check_flags, loaded
from isogl.writers.tiles import export_tiles


def run(args: Namespace) -> int:
    check_flags(args)
    with loaded(args.file, args) as request:
        page = export_tiles(
            folder=args.output, **request, workers=args.workers, scheduler=args.scheduler
        )
    say(page)
    return 0
