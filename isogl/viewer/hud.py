"""All that is laid over the picture: what is switched on, and where it goes."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from isogl.scene.picking import Hit
from isogl.shapes.text import Rgba
from isogl.space.arrays import Array, Size
from isogl.space.projection import Projection
from isogl.style import Style
from isogl.viewer import cards, ground
from isogl.viewer.controls import BINDINGS, MOUSE
from isogl.viewer.inspection import facts, outline
from isogl.viewer.minimap import Minimap
from isogl.viewer.overlay import Mark, Panel, Ruling, Strokes, haloed
from isogl.viewer.picture import Picture

SWITCHES = "grid", "minimap", "legend", "statistics", "help"
_EM, _SMALLEST_EM = 14, 11
_EMS_ACROSS = 48
"""Letters shrink until a window is this many of them wide, which the status line needs."""
_NOTICE_SECONDS = 2.5
_STATISTICS_SECONDS = 0.25
_KEY_LABELS = {"up": "↑", "left": "←", "down": "↓", "right": "→", "escape": "Esc"} | {
    "page_up": "PgUp",
    "page_down": "PgDn",
    "home": "Home",
    "kp_add": "+",
    "kp_subtract": "-",
}

Kept = TypeVar("Kept")


class Hud:
    """key_label: what a key is called on the user's keyboard, if that is known."""

    def __init__(self, key_label: Callable[[str], str | None]) -> None:
        self._key_label = key_label
        self.switches: frozenset[str] = frozenset()
        self.hovered: Hit | None = None
        self.selected: Hit | None = None
        self.problem: str | None = None
        """Shown until it is taken away."""
        self.loading: tuple[str, float] | None = None
        """A file's name, and the seconds so far."""
        self.minimap: Minimap | None = None
        self.frame_seconds: deque[float] = deque(maxlen=120)
        self._notice: tuple[str, Rgba] | None = None
        self._notice_ends = 0.0
        self._legend_version = 0
        self._kept: dict[str, tuple[Any, Any]] = {}

    def toggle(self, switch: str) -> None:
        self.switches ^= {switch}

    def say(self, text: str, is_problem: bool = False) -> None:
        """Show a message for a moment."""
        self._notice = text, cards.ALARM if is_problem else cards.INK
        self._notice_ends = time.monotonic() + _NOTICE_SECONDS * (3 if is_problem else 1)

    def state(self, picture: Picture) -> tuple[Any, ...]:
        """A value that changes whenever the overlays must be drawn again over the same picture."""
        if time.monotonic() > self._notice_ends:
            self._notice = None
        # Limits may change with any edit, but painting them for each would slow an animation.
        tick = time.monotonic() // _STATISTICS_SECONDS
        if "legend" in self.switches:
            self._legend_version = self._keep("version", tick, lambda: picture.version)
        overview = picture.overview if "minimap" in self.switches else None
        said = self._notice, self.problem, self.loading
        return self.switches, self.hovered, self.selected, overview, said, self._legend_version

    def ruling(self, projection: Projection, scale: float) -> Ruling | None:
        return ground.ruling(projection, scale) if "grid" in self.switches else None

    def marks(self, picture: Picture, projection: Projection, scale: float) -> list[Mark]:
        """From the bottom up. The picture's context must be current."""
        scene, size = picture.scene, picture.size
        em = round(min(max(size[0] / _EMS_ACROSS, _SMALLEST_EM * scale), _EM * scale))
        marks: list[Mark] = []
        if "grid" in self.switches:
            marks += ground.axes(projection, size, scale)
        for hit, color, width in (
            (self.hovered, cards.INK, 1.6),
            (self.selected, cards.ACCENT, 2.2),
        ):
            if hit:
                marks += haloed(outline(scene, hit, projection.view), color, width * scale)
        if "grid" in self.switches:
            marks += ground.compass(projection, size, em, scale)
        if "legend" in self.switches:
            marks += self._legend(picture, em)
        self.minimap = self._minimap(picture, em) if "minimap" in self.switches else None
        if self.minimap:
            marks += self.minimap.marks(projection)
        if "statistics" in self.switches:
            marks.append(Panel(self._statistics(picture, projection, em), em, em))
        if (hit := self.hovered or self.selected) and hit.id in scene:
            said = (*facts(scene, hit), ("help", self._label("h")))
            line = cards.status_line(said, em, size[0] - 2 * em)
            marks.append(Panel(line, em, size[1] - em - len(line)))
        marks += self._messages(size, em)
        if "help" in self.switches:
            marks.append(_centred(self._help(size, em), size))
        return marks

    def _messages(self, size: Size, em: int) -> list[Mark]:
        room = min(size[0] - 2 * em, 56 * em)
        if self.loading:
            name, seconds = self.loading
            text = cards.notice(
                f"Loading {name}\N{HORIZONTAL ELLIPSIS} {seconds:.0f} s", cards.INK, em, room
            )
            panel = _centred(text, size)
            return [panel, *_progress_bar(panel, seconds, em)]
        said = self._notice or (self.problem and (self.problem, cards.ALARM))
        if not said:
            return []
        pixels = cards.notice(*said, em, room)
        return [Panel(pixels, (size[0] - pixels.shape[1]) // 2, size[1] - 4 * em - len(pixels))]

    def _keep(self, name: str, key: Any, make: Callable[[], Kept]) -> Kept:
        """What `make` gave the last time, if the key is the same."""
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, make()
        return self._kept[name][1]

    def _legend(self, picture: Picture, em: int) -> list[Mark]:
        from isogl.writers.legend import legend_image

        def paint() -> Array | None:
            bars = legend_image(
                scene, min(height * 3 // 4, 44 * em), Style(background=cards.PAPER[:3])
            )
            if bars is None:
                self.switches -= {"legend"}
                self.say("This scene has no data on a colormap")
                return None
            inked = np.flatnonzero((bars != bars[0, 0]).any((1, 2)))
            bars = bars[max(inked[0] - em // 2, 0) : inked[-1] + em // 2 + 1].copy()
            bars[(bars == bars[0, 0]).all(2)] = 0
            return cards.framed(bars, em, em // 4)

        scene, height = picture.scene, picture.size[1]
        pixels = self._keep("legend", (scene, self._legend_version, height, em), paint)
        if pixels is None:
            del self._kept["legend"]
            return []
        return [Panel(pixels, em, (height - len(pixels)) // 2)]

    def _minimap(self, picture: Picture, em: int) -> Minimap | None:
        if not (overview := picture.overview):
            return None
        return self._keep(
            "minimap",
            (overview, picture.size, em),
            lambda: Minimap(
                overview.pixels(),
                overview.projection,
                float(picture.scene.bounds[:, 2].mean()),
                picture.size,
                em,
            ),
        )

    def _statistics(self, picture: Picture, projection: Projection, em: int) -> Array:
        def timing() -> cards.Pairs:
            recent = np.array(self.frame_seconds or [0.0]) * 1000
            return ("frame", f"{np.median(recent):.1f} ms"), ("slowest", f"{recent.max():.1f} ms")

        table = picture.scene.table
        rows = (
            *self._keep("timing", time.monotonic() // _STATISTICS_SECONDS, timing),
            ("sharp", f"{math.floor(picture.sharpness * 100)}%"),
            ("elements", f"{len(table) - table.erased:,}"),
            ("tile", f"{projection.tile_w:.4g} px"),
            ("yaw", f"{projection.yaw % 360:.0f}\N{DEGREE SIGN}"),
        )
        return cards.table(rows, em)

    def _help(self, size: Size, em: int) -> Array:
        gestures = (((gesture,), summary) for gesture, summary in MOUSE.items())
        keys = ((tuple(dict.fromkeys(map(self._label, row.keys))), row.summary) for row in BINDINGS)
        return cards.key_chart((*gestures, *keys), em, (size[0] - em, size[1] - em))

    def _label(self, key: str) -> str:
        return _KEY_LABELS.get(key) or (self._key_label(key) or key).upper()


def _centred(pixels: Array, size: Size) -> Panel:
    return Panel(pixels, (size[0] - pixels.shape[1]) // 2, (size[1] - len(pixels)) // 2)


def _progress_bar(panel: Panel, seconds: float, em: int) -> list[Mark]:
    """A shuttle under a panel: readers cannot tell how much is left."""
    left, _, right, bottom = panel.rect
    track = np.array([[(left + em, bottom + em), (right - em, bottom + em)]], float)
    start = 0.35 * (1 - math.cos(3 * seconds))
    shuttle = track[:, :1] + np.array([[start], [start + 0.3]]) * (track[:, 1:] - track[:, :1])
    return [Strokes(track, (*cards.DIM[:3], 90), em / 4), Strokes(shuttle, cards.ACCENT, em / 4)]
