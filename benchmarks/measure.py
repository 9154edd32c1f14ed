"""Timing and reporting."""

import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path


def milliseconds(step: Callable[[int], object], most: int = 30, seconds: float = 2) -> list[float]:
    """The times of `step(0)`, `step(1)` and so on: at least 3, and until either limit is met."""
    times: list[float] = []
    while len(times) < most and (len(times) < 3 or sum(times) < seconds * 1000):
        start = time.perf_counter()
        step(len(times))
        times.append((time.perf_counter() - start) * 1000)
    return times


def peak_megabytes() -> float:
    """This process's peak memory. Unlike `getrusage`, it leaves out the parent's."""
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def figure(value: float) -> str:
    """Three digits, or all that are before the point."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}" if value >= 1 else f"{value:.2f}"


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """Markdown, row by row as they come."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (figure(cell) if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
