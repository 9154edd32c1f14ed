"""The last passes of a picture: translucent things, labels, and the pixels with straight alpha."""

import moderngl

from isogl.gl.batches import Shot
from isogl.gl.device import Inputs
from isogl.gl.director import Director, hull_of
from isogl.gl.map_tiles import MapTiles
from isogl.gl.painter import Painter
from isogl.gl.target import Target
from isogl.scene.layers import Layers, extents_of
from isogl.scene.scene import Scene
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import View


class Finisher:
    """Makes the sheets that finish.frag lays over a base. Each comes as that shader's inputs."""

    def __init__(self, painter: Painter) -> None:
        self._painter = painter
        self._label_director = Director()

    def film(self, shot: Shot, layers: Layers, tiles: MapTiles, is_first: bool = True) -> Inputs:
        """Add a stage's translucent things to the target's film, maps' soft pixels among them."""
        painter, target = self._painter, shot.target
        if not (len(layers.blended) or (layers.has_opaque and tiles.veils)):
            return Inputs()
        if is_first:
            painter.clear(target, shot.rect, "film")
        else:
            painter.erase_film(shot)
        if tiles.veils:
            self._veil(shot, layers, tiles)
        if len(layers.blended):
            painter.blended(shot, layers.blended)
        return Inputs(("FILM",), {"film": target["film"]})

    def labels(self, scene: Scene, view: View, scratch: Target, rect: Rect, rows: Array) -> Inputs:
        """Paint a rectangle's labels at the top left of a sheet of their own."""
        if not len(rows):
            return Inputs()
        area, moved = Rect(0, 0, *rect.size), view.moved(-rect.left, -rect.top)
        stage = self._label_director.stage(hull_of(scene), moved, scratch.size, area, (0, 1))
        self._painter.labels(Shot(scene, stage, scratch, area), rows)
        return Inputs(("LABELS",), {"labels": scratch["layer"], "label_origin": rect[:2]})

    def finish(self, out: moderngl.Framebuffer, rect: Rect, *sheets: Inputs) -> None:
        """Lay sheets over each other. One of them is a `base`."""
        features = [feature for sheet in sheets for feature in sheet.features]
        uniforms = {name: value for sheet in sheets for name, value in sheet.uniforms.items()}
        self._painter.device.aim(out, rect)
        self._painter.device.cover("finish", features, **uniforms)

    def _veil(self, shot: Shot, layers: Layers, tiles: MapTiles) -> None:
        """Blend what is behind maps' soft pixels, and those over it. They then hide all that."""
        painter, (scene, stage, target, rect) = self._painter, shot
        rows = layers.blended[tiles.veiled(extents_of(scene.table, layers.blended, stage.view))]
        if len(rows):
            painter.clear(target, rect, "veil_depth")
            tiles.draw_veil_depths(shot, "veil_depth")
            behind = Inputs(("BEHIND",), {"veil_depth": target["veil_depth"]})
            painter.blended(shot, rows, behind)
            painter.stamp(shot, rows, (), behind)
            tiles.veil_film(shot, layers.has_opaque)
        if layers.has_opaque:
            tiles.veil_opaque(shot, "film")
        if len(rows):
            tiles.draw_veil_depths(shot, "depth")


def base(
    texture: moderngl.Texture, is_straight: bool, origin: tuple[float, ...] = (0, 0), pixel: int = 1
) -> Inputs:
    """The bottom sheet, with its corner at `origin`, enlarged `pixel` times."""
    uniforms = {"base": texture, "origin": origin, "density": 1 / pixel}
    return Inputs(("STRAIGHT",) * is_straight, uniforms)
