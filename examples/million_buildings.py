"""A flight over a million buildings. Space stops and starts it; the usual controls work too."""

import math

import numpy as np

import isogl as iso

SIDE, SPEED, RADIUS = 1000, 14, 400


def city():
    """Blocks of five by five lots, with districts of towers."""
    random = np.random.default_rng(0)
    lots = np.indices((SIDE, SIDE)).reshape(2, -1).T
    x, y = (lots * 1.25 + lots // 5).T
    downtown = ((1 + np.sin(x / 23) * np.cos(y / 29)) / 2) ** 4
    height = 0.4 + random.exponential(0.3 + 2.2 * downtown)
    glass = (height / 7).clip(max=1)[:, None]
    color = (1 - glass) * (0.93, 0.76, 0.6) + glass * (0.45, 0.7, 0.95)
    color *= random.uniform(0.8, 1, (len(x), 1))
    pos, size = np.column_stack([x, y, 0 * x]), np.column_stack([np.ones((len(x), 2)), height])
    ground = iso.Brick((-1, -1, -1), (x.max() + 3, y.max() + 3, 1), "#4a5059")
    return iso.Scene([ground, iso.Brick(pos, size, color)])


class Flight:
    def __init__(self, scene):
        self.middle, self.angle, self.is_flying = scene.bounds.mean(0), 0.0, True
        view = iso.Projection(tile_w=20, tile_h=10, z_scale=10)
        self.viewer = iso.Viewer(scene, view, on_frame=self.advance, on_key=self.press)

    def press(self, key):
        self.is_flying ^= key == "space"

    def advance(self, dt):
        if self.is_flying:
            self.angle += dt * SPEED / RADIUS
            below = self.middle + RADIUS * np.array([math.cos(self.angle), math.sin(self.angle), 0])
            centre = np.divide(self.viewer.size, 2)
            self.viewer.projection = self.viewer.projection.looking_at(below, centre)


if __name__ == "__main__":
    Flight(city()).viewer.run()
