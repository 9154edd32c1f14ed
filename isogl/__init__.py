"""isogl: a fast, pixel-exact isometric viewer and renderer."""

from isogl.errors import DriverError, IsoglError
from isogl.geometry.light import Shading
from isogl.scene.instances import Instances
from isogl.scene.picking import Hit
from isogl.scene.scene import Scene
from isogl.shapes.faces import Face
from isogl.shapes.images import cut_frames
from isogl.shapes.line import Line
from isogl.shapes.solids import Brick, Cube, Pyramid, Side, Slope
from isogl.shapes.sprite import Sprite
from isogl.shapes.voxels import Voxels
from isogl.space.projection import Projection
from isogl.style import Style

__version__ = "0.1.0"

__all__ = [
    "Brick",
    "Cube",
    "DriverError",
    "Face",
    "Hit",
    "Instances",
    "IsoglError",
    "Line",
    "Projection",
    "Pyramid",
    "Scene",
    "Shading",
    "Side",
    "Slope",
    "Sprite",
    "Style",
    "Voxels",
    "cut_frames",
]
