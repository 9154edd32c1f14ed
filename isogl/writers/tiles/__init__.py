"""`export_tiles`: a zoomable map, as a pyramid of PNG tiles and a page that shows them."""

import pickle
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import Any

import isogl
from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.source import naming
from isogl.scene.framing import fit
from isogl.space.arrays import Size
from isogl.space.projection import Projection
from isogl.style import Style, as_style
from isogl.writers.output import as_count, as_path
from isogl.writers.png import png_bytes
from isogl.writers.progress import tracked
from isogl.writers.subject import Subject
from isogl.writers.tiles import jobs
from isogl.writers.tiles.page import PAGE, write_page
from isogl.writers.tiles.pyramid import Pyramid, Tile
from isogl.writers.tiles.store import TileStore

USUAL_SIZE = (16_384, 16_384)
"""What a large scene is scaled down to fit when nothing else gives its scale."""


def export_tiles(
    source: Any,
    folder: PathLike,
    size: Size | None = None,
    projection: Projection | None = None,
    style: Style | str | None = None,
    *,
    workers: int | None = 1,
    scheduler: str | None = None,
) -> Path:
    """Write `z/x/y.png` tiles whose deepest level is what `render` draws. Returns the page's path.

    An interrupted export of the same scene, view and style goes on where it stopped.

    workers: how many processes draw; 1 is this one alone, and None suits the machine and the work.
    scheduler: the address of a Dask scheduler, whose workers draw instead.
    """
    folder, style = as_path(folder), as_style(style)
    subject = Subject.of(source)
    with naming(folder):
        if style.rgba[3] not in (0, 255):
            raise IsoglError("the background of a zoomable map must be clear or opaque")
        workers = None if workers is None else as_count(workers, "workers", jobs.MOST_WORKERS)
        pyramid = Pyramid(subject.scene, *_frame(subject, size, projection, style), style)
    pickled = pickle.dumps(pyramid, pickle.HIGHEST_PROTOCOL)
    fingerprint = f"{isogl.__version__}-{blake2b(pickled, digest_size=16).hexdigest()}"
    store = TileStore(folder, fingerprint)
    subject.check_outputs(*store.files())
    blocks = list(pyramid.blocks())
    missing = [block for block in blocks if not store.is_done(block)]
    with closing(jobs.run(pyramid, pickled, missing, workers, scheduler)) as results:
        for block, tiles in tracked(results, len(missing), "blocks"):
            store.add(block, tiles)
    _add_overviews(pyramid, blocks, store)
    store.begin()
    write_page(folder, pyramid, subject.path.name if subject.path else "isogl", fingerprint)
    return folder / PAGE


def _frame(
    subject: Subject, size: Size | None, projection: Projection | None, style: Style
) -> tuple[Size, Projection]:
    if size is None and projection is None and subject.scene.projection is None:
        fitted = fit(subject.scene, USUAL_SIZE, subject.lens, style.margin)
        projection = fitted if fitted.tile_w < subject.lens.tile_w else subject.lens
    return subject.frame(size, projection, style)


def _add_overviews(pyramid: Pyramid, level: list[Tile], store: TileStore) -> None:
    """Shrink the levels above the blocks from the tiles that are stored."""
    while level := sorted({tile.parent for tile in level if tile.z}):
        for tile in level:
            if not store.is_done(tile):
                pixels = pyramid.shrunk([store.read(child) for child in tile.children])
                store.add(tile, {} if pixels is None else {tile: png_bytes(pixels)})
