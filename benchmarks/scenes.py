"""Scenes as plain arrays, so that every engine gets the same work."""

import numpy as np

Bricks = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Positions, sizes and RGB colours."""
Grid = tuple[np.ndarray, np.ndarray]
"""Palette indices, and the palette."""


def city(count: int, seed: int = 0) -> Bricks:
    """One building on each lot of 2x2 tiles."""
    rng = np.random.default_rng(seed)
    row, column = np.divmod(np.arange(count), int(np.ceil(count**0.5)))
    pos = np.column_stack([2 * row, 2 * column, 0 * row]).astype(np.float32)
    size = rng.integers((4, 4, 1), (8, 8, 17), (count, 3), np.uint8) / np.float32(4)
    return pos, size, rng.integers(60, 256, (count, 3), np.uint8)


def shuffled(count: int, seed: int = 0) -> Bricks:
    """A city whose buildings come in no order."""
    order = np.random.default_rng(seed).permutation(count)
    pos, size, color = (column[order] for column in city(count, seed))
    return pos, size, color


def giants(count: int, seed: int = 0) -> Bricks:
    """A city with a few buildings that are a tenth as large as the whole."""
    pos, size, color = city(count, seed)
    size[np.random.default_rng(seed).choice(count, 12)] = count**0.5 / 5
    return pos, size, color


def heap(count: int, seed: int = 0) -> Bricks:
    """Crossing bricks that fill a cube, so that nearly all are hidden."""
    rng = np.random.default_rng(seed)
    pos = rng.uniform(0, count ** (1 / 3), (count, 3)).astype(np.float32)
    size = rng.uniform(0.5, 2, (count, 3)).astype(np.float32)
    return pos, size, rng.integers(60, 256, (count, 3), np.uint8)


def _waves(rng: np.random.Generator, axes: list[np.ndarray], longest: float) -> np.ndarray:
    """Smooth noise from 0 to 1 over a grid with these sparse axes."""
    total = np.float32(0)
    for octave in 1.35 ** np.arange(12):
        heading = rng.normal(size=len(axes))
        heading *= 2 * np.pi * octave / longest / np.linalg.norm(heading)
        phase = sum(axis * np.float32(step) for axis, step in zip(axes, heading, strict=True))
        total = total + np.sin(phase + np.float32(rng.uniform(0, 7))) / np.float32(octave)
    return (total - total.min()) / np.ptp(total)


def terrain(side: int = 512, height: int = 64, seed: int = 0) -> Grid:
    """Filled hills, in speckled bands of colour."""
    rng = np.random.default_rng(seed)
    axes = list(np.indices((side, side), np.float32, sparse=True))
    tops = (1 + _waves(rng, axes, 256) * (height - 1)).astype(np.int16)
    levels = np.arange(height, dtype=np.int16)
    grid = (1 + levels * 8 // height * 4).astype(np.uint8) + rng.integers(
        0, 4, (side, side, 1), np.uint8
    )
    grid *= levels < tops[..., None]
    return grid, rng.integers(60, 256, (256, 3), np.uint8)


def caves(side: int = 256, seed: int = 0) -> Grid:
    """A cube of rock that is hollowed out all through."""
    rng = np.random.default_rng(seed)
    density = _waves(rng, list(np.indices((side,) * 3, np.float32, sparse=True)), 48)
    bands = (1 + np.arange(side) * 32 // side).astype(np.uint8)
    return (density > 0.47) * bands, rng.integers(60, 256, (256, 3), np.uint8)
