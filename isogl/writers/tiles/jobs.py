"""Drawing the blocks of a pyramid: here, in local processes or on a Dask cluster."""

import multiprocessing
import os
import pickle
import re
import shutil
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from reprlib import repr as brief
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from isogl.errors import IsoglError
from isogl.writers.tiles.pyramid import Pyramid, Tile

MOST_WORKERS = 61
"""What a process pool allows on Windows."""
CONNECT_SECONDS = 10
_USUAL_WORKERS = 4
"""Each holds a copy of the scene, and a software driver uses several cores by itself."""
_BLOCKS_WORTH_A_WORKER = 16
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\w:]+\]):(?P<port>[0-9]{1,5})")

Result: TypeAlias = tuple[Tile, dict[Tile, bytes]]


def run(
    pyramid: Pyramid,
    pickled: bytes,
    blocks: Sequence[Tile],
    workers: int | None,
    scheduler: str | None,
) -> Generator[Result, None, None]:
    """Each block with its tiles, in any order. `pickled` is the pyramid, for other processes."""
    workers = workers or min(
        os.cpu_count() or 1, _USUAL_WORKERS, len(blocks) // _BLOCKS_WORTH_A_WORKER
    )
    if scheduler is not None:
        yield from _on_cluster(scheduler, pickled, blocks)
    elif workers > 1:
        yield from _in_processes(workers, pickled, blocks)
    else:
        yield from ((block, pyramid.draw(block)) for block in blocks)


def _completed(
    submit: Callable[[Tile], "futures.Future[Result]"], blocks: Sequence[Tile], workers: int
) -> Iterator[Result]:
    """Only a few jobs are under way at a time, so that results do not pile up."""
    waiting = iter(blocks)
    running = set(map(submit, islice(waiting, 2 * workers)))
    while running:
        done, running = futures.wait(running, return_when=futures.FIRST_COMPLETED)
        running.update(map(submit, islice(waiting, len(done))))
        yield from (job.result() for job in done)


def _in_processes(workers: int, pickled: bytes, blocks: Sequence[Tile]) -> Iterator[Result]:
    spawn = multiprocessing.get_context("spawn")  # OpenGL hangs in a forked child
    try:
        with (
            TemporaryDirectory(prefix="isogl-") as scratch,
            futures.ProcessPoolExecutor(workers, spawn, _start_worker, (scratch,)) as pool,
        ):
            (path := Path(scratch, "pyramid")).write_bytes(pickled)

            def submit(block: Tile) -> "futures.Future[Result]":
                with _children_spared_ctrl_c():
                    return pool.submit(_draw, path, block)

            yield from _completed(submit, blocks, workers)
    except futures.BrokenExecutor as error:
        raise IsoglError(
            "a worker process died: memory ran out, or the script that started it has no "
            "`if __name__ == '__main__':` guard"
        ) from error
    except OSError as error:
        raise IsoglError(f"cannot start worker processes: {error.strerror or error}") from error


@contextmanager
def _children_spared_ctrl_c() -> Iterator[None]:
    """A process started in the block inherits the mask, so Ctrl-C cannot reach it as it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start_worker(scratch: str) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _on_cluster(address: str, pickled: bytes, blocks: Sequence[Tile]) -> Iterator[Result]:
    # A Client that is given a malformed address hangs the process as it exits.
    parts = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if not parts or int(parts["port"]) >= 2**16:
        raise IsoglError(f"scheduler {brief(address)} is not an address such as tcp://HOST:8786")
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise IsoglError("a scheduler needs Dask: pip install distributed") from None
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        with client:
            shared = client.scatter(pickled, broadcast=True, hash=False)
            with client.get_executor(pure=False) as cluster:
                submit = partial(cluster.submit, _draw, shared)
                for block, tiles in _completed(submit, blocks, len(client.nthreads()) + 1):
                    # Dask hands back plain tuples.
                    yield Tile(*block), {Tile(*tile): png for tile, png in tiles.items()}
    except (OSError, ValueError, ImportError, KilledWorker, futures.CancelledError) as error:
        raise IsoglError(f"{address}: the Dask cluster failed: {error}") from error


_one_at_a_time = threading.Lock()
"""A Dask worker runs jobs on several threads, which would share the scene."""


def _draw(pickled: bytes | Path, block: Tile) -> Result:
    with _one_at_a_time:
        return block, _unpickled(pickled).draw(block)


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes | Path) -> Pyramid:
    return pickle.loads(pickled.read_bytes() if isinstance(pickled, Path) else pickled)
