"""isogl: a fast, pixel-exact isometric viewer and renderer.

Names are imported when first used, so that a program pays only for what it needs.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "errors": ["DriverError", "IsoglError"],
    "space.projection": ["Projection"],
    "space.basis": ["Basis"],
    "space.grids": ["DiamondGrid", "StaggeredGrid"],
    "geometry.light": ["Shading"],
    "shapes.faces": ["Face"],
    "shapes.solids": ["Brick", "Cube", "Pyramid", "Side", "Slope"],
    "shapes.line": ["Line"],
    "shapes.voxels": ["Voxels"],
    "shapes.volume": ["Volume"],
    "shapes.heightmap": ["Heightmap"],
    "shapes.sprite": ["Sprite"],
    "shapes.images": ["cut_frames"],
    "shapes.label": ["Label"],
    "shapes.tilemap": ["TileMap"],
    "shapes.tiles": ["ImageLayer", "MapObject", "ObjectLayer", "PlacedTile", "Tile", "TileLayer"],
    "style": ["Style"],
    "scene.scene": ["Scene"],
    "scene.picking": ["Hit"],
    "scene.instances": ["Instances"],
    "formats.load": ["load"],
    "offscreen": ["Passes", "Renderer", "render", "render_passes"],
    "writers.export": ["export"],
    "writers.sheet": ["export_sheet"],
    "writers.tiles": ["export_tiles"],
    "writers.animation": ["export_animation"],
    "viewer.viewer": ["Viewer", "show"],
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'isogl' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"isogl.{_MODULES[name]}"), name))
