"""How a scene is drawn: the look, as opposed to the shapes and the view."""

import operator
from dataclasses import dataclass, replace
from reprlib import repr as brief
from typing import Any

from isogl.errors import IsoglError
from isogl.shapes.colors import Color, as_color
from isogl.space.arrays import as_float


@dataclass(frozen=True, kw_only=True)
class Style:
    """A look. The default is flat: exact pixels on a clear background.

    background: the colour behind everything.
    outline: how much darker silhouettes and creases are, from 0 to 1.
    occlusion: how much darker corners and hollows are, from 0 to 1.
    shadows: how much darker what the sun does not reach is, from 0 to 1.
    antialias: average four samples for each pixel.
    pixel: draw with pixels this many times as large, as in enlarged pixel art. Sizes and
        projections still describe the finished picture.
    """

    background: Color = (0, 0, 0, 0)
    outline: float = 0.0
    occlusion: float = 0.0
    shadows: float = 0.0
    antialias: bool = False
    pixel: int = 1

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {"antialias": bool(self.antialias)}
        background = (0, 0, 0, 0) if self.background is None else self.background
        rgba = as_color(background, "Style.background")
        checked["background"] = rgba if rgba[3] else (0, 0, 0, 0)
        for name in ("outline", "occlusion", "shadows"):
            value = getattr(self, name)
            strength = _USUAL[name] if value is True else as_float(value, f"Style.{name}")
            if not 0 <= strength <= 1:
                raise IsoglError(f"Style.{name} is {strength:g}; it must be from 0 to 1")
            checked[name] = strength
        if not hasattr(self.pixel, "__index__") or not 1 <= operator.index(self.pixel) <= 256:
            raise IsoglError(f"Style.pixel is {brief(self.pixel)}; it must be whole, from 1 to 256")
        self.__dict__.update(checked, pixel=operator.index(self.pixel))

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Style":
        """The style called "flat", "outline" or "soft", with any fields changed."""
        if name not in PRESETS:
            raise IsoglError(f"unknown style {brief(name)}; the styles are {', '.join(PRESETS)}")
        return PRESETS[name].replace(**changes)

    def replace(self, **changes: Any) -> "Style":
        """A copy with some fields changed."""
        return replace(self, **changes)

    @property
    def rgba(self) -> tuple[int, int, int, int]:
        """The background's channels."""
        return self.background  # type: ignore[return-value]

    @property
    def is_lit(self) -> bool:
        """Whether a pixel's colour depends on more than the face that it shows."""
        return bool(self.outline or self.occlusion or self.shadows)

    @property
    def margin(self) -> int:
        """The pixels beyond the scene's silhouette that may be painted."""
        return self.pixel if self.pixel > 1 else 0


_USUAL = {"outline": 0.6, "occlusion": 0.6, "shadows": 0.34}
PRESETS = {
    "flat": Style(),
    "outline": Style(outline=True),
    "soft": Style(occlusion=True, shadows=True, antialias=True),
}


def as_style(style: Style | str | None) -> Style:
    """A Style from itself, a preset's name or None."""
    if isinstance(style, Style):
        return style
    if style is not None and not isinstance(style, str):
        raise IsoglError(f"style must be a Style or a preset's name, not {brief(style)}")
    return Style.preset("flat" if style is None else style)
