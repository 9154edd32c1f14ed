"""`isogl render`: one picture or animation for each file."""

import os
import unicodedata
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from isogl.cli.arguments import load_options
from isogl.cli.messages import FAILED, UsageError, complain, say
from isogl.cli.request import check_flags, loaded
from isogl.errors import DriverError, IsoglError
from isogl.formats.source import recording
from isogl.writers.export import SUFFIXES, export
from isogl.writers.output import as_path, make_folder, suffix_of
from isogl.writers.progress import tracked
from isogl.writers.subject import Subject, identity

_REFERRING = (".tmx", ".tmj", ".json")
"""The kinds of file that name other files."""


def run(args: Namespace) -> int:
    check_flags(args)
    output = as_path(args.output)
    if args.output.endswith(("/", os.sep)) or os.path.isdir(output):  # noqa: PTH112
        return _render_batch(args, output)
    if len(args.files) > 1 or args.format:
        if output.suffix.lower() in SUFFIXES:
            reason = "--format" if args.format else f"{len(args.files)} files"
            raise UsageError(f"{output}: with {reason}, the output must be a folder, such as out/")
        return _render_batch(args, output)
    suffix_of(output, SUFFIXES, "pictures")
    _render(args, args.files[0], output, set())
    return 0


def _render(args: Namespace, file: str, path: Path, other_inputs: set[Path]) -> None:
    options = {"path": path, "colorbar": args.colorbar, "quality": args.quality}
    with loaded(file, args) as request:
        request["source"].inputs |= other_inputs
        if args.animate or args.turntable or (args.frames, args.fps) != (None, None):
            from isogl.writers.animation import export_animation

            options.update(frames=args.frames, fps=args.fps, turntable=args.turntable or None)
            export_animation(**request, **options)
        else:
            export(**request, **options)


def _render_batch(args: Namespace, folder: Path) -> int:
    """Goes on past a file that fails."""
    suffix = f".{(args.format or 'png').lower().lstrip('.')}"
    if suffix not in SUFFIXES:
        raise UsageError(f"--format {args.format} is unknown; isogl writes {', '.join(SUFFIXES)}")
    make_folder(folder)
    paths = [folder / f"{stem}{suffix}" for stem in _distinct_stems(args.files)]
    inputs = _inputs_at_risk(args, paths)
    status = 0
    for file, path in tracked(zip(args.files, paths, strict=True), len(paths), "files"):
        try:
            _render(args, file, path, inputs)
        except DriverError as error:
            raise IsoglError(f"{file}: {error}") from error
        except IsoglError as error:
            complain(error)
            status = FAILED
        else:
            say(f"{file} -> {path}")
    return status


def _distinct_stems(files: Sequence[str]) -> list[str]:
    """Each file's name without its suffix; a second `tree` is `tree-2`, on any file system."""

    def folded(stem: str) -> str:
        return unicodedata.normalize("NFC", stem).casefold()

    stems = [Path(file).stem for file in files]
    taken, seen = set(map(folded, stems)), set()
    for place, stem in enumerate(stems):
        if folded(stem) in seen:
            numbered = (f"{stem}-{number}" for number in count(2))
            stems[place] = next(name for name in numbered if folded(name) not in taken)
            taken.add(folded(stems[place]))
        seen.add(folded(stem))
    return stems


def _inputs_at_risk(args: Namespace, outputs: Sequence[Path]) -> set[Path]:
    """The inputs of the whole batch that one file's output could replace before they are read."""
    existing = set(map(identity, outputs)) - {None}
    if not existing or len(outputs) == 1:
        return set()
    with recording() as named:
        for file in args.files:
            if Path(file).suffix.lower() in _REFERRING:
                with suppress(IsoglError):  # it is reported in its turn
                    Subject.of(file, **load_options(args))
    return {path for path in chain(map(Path, args.files), named) if identity(path) in existing}
