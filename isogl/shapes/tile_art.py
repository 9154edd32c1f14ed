"""A tileset as arrays: how each tile looks at each time and with each flip, and how tall it is.

A look is one frame of one tile, and a form is a look with one of the eight flips.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.geometry.billboards import Billboards, Picture
from isogl.shapes.tiles import FLIP_SHIFT, GID_MASK, Tile
from isogl.space.arrays import Array, ramp
from isogl.space.grids import DiamondGrid

MOST_LOOKS = 200_000
"""Tiles and frames of animation in one map."""
MOST_CHANGES = 100_000
"""Frames in one loop of all of a map's animations together."""

_FLIPS = np.array(
    [
        np.diag([1 - 2 * (flags >> 2), 1 - (flags & 2)]) @ np.roll(np.identity(2), flags & 1, 0)
        for flags in range(8)
    ]
)
_LEAN = 1 / 256
_TICKS = 1000
"""Animations are timed in whole milliseconds, so that their loops line up exactly."""


class TileArt:
    """Tiles in the order of their gids, drawn for one grid."""

    def __init__(self, tileset: Sequence[Tile], grid: DiamondGrid) -> None:
        self.grid = grid
        self.cell = np.array([grid.tile_w, grid.tile_h])
        gids = np.array([tile.gid or place for place, tile in enumerate(tileset, 1)], np.uint32)
        order = np.argsort(gids)
        self.gids, self.tiles = gids[order], [tileset[place] for place in order]
        for gid in self.gids[1:][self.gids[1:] == self.gids[:-1]][:1]:
            raise IsoglError(f"two tiles have the gid {gid}")
        self.pictures = [tile.image for tile in self.tiles]
        self._index_looks()
        self._image_size = np.array([p.size for p in self.pictures], float).reshape(-1, 2)
        self.size = np.array([t.size or t.image.size for t in self.tiles], float).reshape(-1, 2)
        self._offset = np.array([tile.offset for tile in self.tiles]).reshape(-1, 2)
        self._keeps_aspect = np.array([tile.keep_aspect for tile in self.tiles], bool)
        self.is_blank = np.array([p.painted[2] == 0 for p in self.pictures], bool)[self._shows]
        self._derive_forms()

    def _index_looks(self) -> None:
        loops = [
            _loop(tile.frames) or [(gid, 1)]
            for tile, gid in zip(self.tiles, self.gids.tolist(), strict=True)
        ]
        self.look_counts = np.array([len(loop) for loop in loops], int)
        limits.check_limit("tiles and frames", self.look_counts.sum(), MOST_LOOKS)
        self.first_look = np.cumsum(self.look_counts) - self.look_counts
        gids, ticks = np.array([frame for loop in loops for frame in loop], int).reshape(-1, 2).T
        self._shows = self.find(gids, "an animation")
        self._owner = np.repeat(np.arange(len(loops)), self.look_counts)
        # All loops lie end to end on one line of time.
        self._starts = np.cumsum(ticks) - ticks
        self._periods = np.add.reduceat(ticks, self.first_look)

    def _derive_forms(self) -> None:
        """Each form, placed from the top corner of cell (0, 0); and each flipped tile's most."""
        look, flips = np.divmod(np.arange(8 * len(self._owner)), 8)
        size = self.size[self._owner[look]]
        forms = self.place(look, flips, size)
        self.forms = replace(forms, corner=forms.corner + self.cell * (-0.5, 1))
        self.extents = self.forms.extents()
        left, top, right, _ = self.extents.T
        tile_w, tile_h = self.cell
        # Blades of grass that overhang a full cell do not make a wall of it.
        fringed = (right - left >= 0.9 * tile_w) & (top < -1) & (-top < tile_h / 2)
        ragged = [n for n in np.unique(forms.picture[fringed]) if _is_ragged(self.pictures[n])]
        fringed &= np.isin(forms.picture, ragged)
        blank = self.is_blank[look]
        self.forms.box[:, 3:5] = 1
        self.forms.box[:, 5] = np.where(fringed | blank, 0, self.heights(size[:, 1], -top))
        lean = leaning(forms.axes)
        self.forms.corner[:] += lean
        self.extents += np.tile(lean, 2)
        self.extents[blank] = np.inf, np.inf, -np.inf, -np.inf
        signed = np.column_stack([self.extents * (-1, -1, 1, 1), self.forms.box[:, 5]])
        self.most = np.maximum.reduceat(signed.reshape(-1, 8, 5), self.first_look).reshape(-1, 5)
        """How far each `8 * tile + flips` ever paints left, up, right and down; and its height."""

    def heights(self, drawn: Array, rise: Array) -> Array:
        """World heights of tiles `drawn` pixels tall, which paint `rise` above their footprints."""
        return np.where((drawn > self.cell[1]) & (rise > 1), rise / self.cell[1], 0)

    def find(self, entries: Array, user: str = "the map") -> Array:
        """The places in `tiles` of entries that are not 0."""
        gids = entries & GID_MASK
        places = self.gids.searchsorted(gids)
        strays = gids[self.gids.take(places, mode="clip") != gids] if len(self.gids) else gids
        if len(strays):
            raise IsoglError(f"{user} uses the tile {strays[0]}, which is in no tileset")
        return places

    def looks_at(self, seconds: float) -> Array:
        """Each tile's look at a time."""
        ticks = math.floor(seconds * _TICKS + 1e-3)
        moments = self._starts[self.first_look] + ticks % self._periods
        return self._starts.searchsorted(moments, "right") - 1

    def frame_times(self, tiles: Array) -> tuple[list[float], float]:
        """The seconds at which any of some tiles changes, and after which all start again."""
        rhythms = set()
        for tile in tiles[self.look_counts[tiles] > 1]:
            starts = self._starts[self.first_look[tile] :][: self.look_counts[tile]]
            rhythms.add((int(self._periods[tile]), tuple((starts - starts[0]).tolist())))
        if not rhythms:
            return [0.0], 0.0
        (total, firsts), *others = sorted(rhythms)
        changes = np.array(firsts)
        for period, offsets in others:
            longer = math.lcm(total, period)
            count = max(longer // total * len(changes), longer // period * len(offsets))
            limits.check_limit("frames in one loop of the map's animations", count, MOST_CHANGES)
            changes = np.union1d(
                np.add.outer(np.arange(0, longer, total), changes),
                np.add.outer(np.arange(0, longer, period), offsets),
            )
            total = longer
        return (changes / _TICKS).tolist(), total / _TICKS

    def every_look(self, entries: Array) -> tuple[Array, Array, Array, Array]:
        """For each look of each entry that is not 0: the entry's place, tile, look and flips."""
        tile = self.find(entries)
        counts = self.look_counts[tile]
        limits.check_limit("frames of placed objects", counts.sum(), 10 * MOST_LOOKS)
        place = np.repeat(np.arange(len(entries)), counts)
        look = self.first_look[tile[place]] + ramp(counts)
        return place, tile[place], look, entries[place] >> FLIP_SHIFT

    def place(self, look: Array, flips: Array, size: Array) -> Billboards:
        """Looks stretched over rectangles of (n, 2) sizes whose bottom left corners are at 0."""
        shown = self._shows[look]
        image = self._image_size[shown]
        scale = size / image
        scale = np.where(self._keeps_aspect[shown, None], scale.min(1, keepdims=True), scale)
        axes = _FLIPS[flips] * scale[:, None]
        turned = np.where(flips[:, None] & 1, size[:, ::-1], size)
        centre = turned * (0.5, -0.5) + self._offset[shown] * scale
        return Billboards(
            pictures=self.pictures,
            picture=shown,
            corner=centre - (axes * image[:, None]).sum(2) / 2,
            axes=axes,
            tint=np.zeros((len(look), 4), np.uint8),
            box=np.zeros((len(look), 6)),
            tag=look,
            origin=np.zeros(2),
            zoom=np.ones(2),
        )


def leaning(axes: Array) -> Array:
    """(n, 2) slight moves that settle as Tiled does a pixel's centre on the edge of two texels.

    It takes the earlier texel, which in a mirrored picture is the later one on the screen. Along a
    row it falls behind, mirrored or not, unless its step is exact: that is, a power of two.
    """
    along = axes[..., 0] + axes[..., 1]
    mirrored = along < 0
    mirrored[:, 0] &= np.abs(np.frexp(along[:, 0])[0]) == 0.5
    return np.where(mirrored, -_LEAN, _LEAN)


def _is_ragged(picture: Picture) -> bool:
    """Whether its paint ends in blades under clear rows. A block's top rises and falls once."""
    painted = picture.pixels[..., 3] > 0
    tops = painted.argmax(0)[painted.any(0)]
    return bool(picture.painted[1] > 0 and np.abs(np.diff(tops)).sum() > 3 * np.ptp(tops))


def _loop(frames: tuple[tuple[int, float], ...]) -> list[tuple[int, int]]:
    """The gids and ticks of the frames that last; if none does, the first stays."""
    timed = [(gid, ticks) for gid, seconds in frames if (ticks := round(seconds * _TICKS))]
    return timed or [(gid, 1) for gid, _ in frames[:1]]
