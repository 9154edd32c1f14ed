"""Where the cells of a sprite sheet lie, told in the forms that engines and Tiled import."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any
from xml.etree import ElementTree

import isogl
from isogl.space.arrays import Size
from isogl.space.boxes import Rect
from isogl.space.projection import Projection


@dataclass(frozen=True)
class Atlas:
    """A row of frames for each view; or, if there is just one frame, a row of views."""

    name: str
    image: str
    """The name of the picture's file."""
    cell: Size
    pivot: tuple[int, int]
    """Pixels from the top left of every cell."""
    views: Sequence[Projection]
    milliseconds: Sequence[int]
    """How long each frame lasts."""

    @property
    def frames(self) -> int:
        return len(self.milliseconds)

    @property
    def cells(self) -> int:
        return self.frames * len(self.views)

    @property
    def columns(self) -> int:
        return self.frames if self.frames > 1 else len(self.views)

    @property
    def size(self) -> Size:
        return self.cell[0] * self.columns, self.cell[1] * (self.cells // self.columns)

    def rect(self, view: int, frame: int) -> Rect:
        row, column = divmod(view * self.frames + frame, self.columns)
        return Rect(0, 0, *self.cell).moved(column * self.cell[0], row * self.cell[1])

    def as_json(self, extras: dict[str, Any]) -> bytes:
        """The "JSON hash" of TexturePacker and Aseprite, with `extras` among its meta data."""
        (width, height), (x, y) = self.cell, self.pivot
        whole = _box(Rect(0, 0, width, height))
        tags = [f"{self.name}_{view}" for view in range(len(self.views))]
        frames = {
            f"{tag}_{frame}": {
                "frame": _box(self.rect(view, frame)),
                "rotated": False,
                "trimmed": False,
                "spriteSourceSize": whole,
                "sourceSize": {"w": width, "h": height},
                "pivot": {"x": x / width, "y": y / height},
                "duration": duration,
            }
            for view, tag in enumerate(tags)
            for frame, duration in enumerate(self.milliseconds)
        }
        starts = range(0, self.cells, self.frames)
        meta = {
            "app": "isogl",
            "version": isogl.__version__,
            "image": self.image,
            "format": "RGBA8888",
            "size": dict(zip("wh", self.size, strict=True)),
            "scale": "1",
            "frameTags": [
                {"name": tag, "from": start, "to": start + self.frames - 1, "direction": "forward"}
                for tag, start in zip(tags, starts, strict=True)
            ],
            "slices": [
                {
                    "name": "pivot",
                    "keys": [{"frame": 0, "bounds": whole, "pivot": {"x": x, "y": y}}],
                }
            ],
            "projections": [asdict(view) for view in self.views],
        }
        return json.dumps({"frames": frames, "meta": meta | extras}, indent=1).encode() + b"\n"

    def as_tileset(self, footprint: float) -> bytes:
        """A Tiled .tsx for a map whose cell is `footprint` world units a side."""
        lens = self.views[0]
        grid = [2 * max(round(footprint * side / 2), 1) for side in (lens.tile_w, lens.tile_h)]
        root = _element(
            "tileset",
            version="1.8",
            name=self.name,
            tilewidth=self.cell[0],
            tileheight=self.cell[1],
            tilecount=self.cells,
            columns=self.columns,
        )
        # Tiled puts a tile's bottom left corner at its cell's; this moves the pivot to the middle.
        x, y = grid[0] // 2 - self.pivot[0], self.cell[1] - self.pivot[1] - grid[1] // 2
        root.append(_element("tileoffset", x=x, y=y))
        root.append(_element("grid", orientation="isometric", width=grid[0], height=grid[1]))
        root.append(_element("image", source=self.image, width=self.size[0], height=self.size[1]))
        for start in range(0, self.cells if self.frames > 1 else 0, self.frames):
            root.append(tile := _element("tile", id=start))
            ElementTree.SubElement(tile, "animation").extend(
                _element("frame", tileid=start + frame, duration=duration)
                for frame, duration in enumerate(self.milliseconds)
            )
        ElementTree.indent(root)
        return ElementTree.tostring(root, "UTF-8", xml_declaration=True) + b"\n"


def _box(rect: Rect) -> dict[str, int]:
    return dict(zip("xywh", rect.viewport, strict=True))


def _element(tag: str, **attributes: object) -> ElementTree.Element:
    return ElementTree.Element(tag, {name: str(value) for name, value in attributes.items()})
