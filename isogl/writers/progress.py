"""A progress bar for long work, on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

Item = TypeVar("Item")

PATIENCE = 0.7
"""Seconds of work before a bar appears. Quicker work does not even import the library."""


def bars_lifted() -> AbstractContextManager[object]:
    """What the block prints gets lines of its own, above any bar."""
    tqdm = sys.modules.get("tqdm")
    return tqdm.tqdm.external_write_mode(sys.stderr) if tqdm else nullcontext()


def tracked(
    items: Iterable[Item], total: int, unit: str, weight: Callable[[Item], int] = lambda _: 1
) -> Iterator[Item]:
    """The items, which add up to `total` units by their weights."""
    rest, done = iter(items), 0
    has_terminal = sys.stderr is not None and sys.stderr.isatty()
    deadline = time.monotonic() + PATIENCE
    for item in rest:
        yield item
        done += weight(item)
        if has_terminal and done < total and time.monotonic() >= deadline:
            break
    else:
        return
    from tqdm import tqdm

    with tqdm(total=total, initial=done, unit=f" {unit}", leave=False) as bar:
        for item in rest:
            yield item
            bar.update(weight(item))
