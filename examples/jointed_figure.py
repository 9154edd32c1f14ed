"""A jointed figure walks round a pond. Each bone is a Basis inside its parent's."""

import math

import isogl as iso

SKIN, SHIRT, JEANS, HAIR, SHOES = "#f2c29b", "#e4572e", "#3b6ea5", "#5b3a29", "#f4f1ea"
RADIUS, SPEED, STRIDE = 3.4, 2.2, 3.3


def block(size, color, z, x=0.0):
    """A brick on the z axis of its bone, which faces +x."""
    return iso.Brick((x - size[0] / 2, -size[1] / 2, z), size, color)


MODELS = {
    "trunk": [block((0.48, 0.82, 0.25), JEANS, -0.1), block((0.5, 0.86, 0.9), SHIRT, 0.15)],
    "head": [
        block((0.6, 0.6, 0.6), SKIN, 0),
        block((0.68, 0.68, 0.2), HAIR, 0.5),
        block((0.3, 0.68, 0.4), HAIR, 0.1, x=-0.19),
        iso.Brick([(0.3, -0.2, 0.26), (0.3, 0.1, 0.26)], (0.02, 0.1, 0.12), "#222"),
    ],
    "arms": block((0.27, 0.24, 0.56), SHIRT, -0.46),
    "forearms": block((0.21, 0.2, 0.55), SKIN, -0.52),
    "thighs": block((0.36, 0.34, 0.7), JEANS, -0.66),
    "shins": [block((0.31, 0.3, 0.58), JEANS, -0.54), block((0.5, 0.33, 0.16), SHOES, -0.68, 0.08)],
}


def pose(seconds):
    """The frames in the world of each model's copies."""
    phase = 2 * math.pi * seconds * SPEED / STRIDE
    on_path = iso.Basis().turned(math.degrees(seconds * SPEED / RADIUS)).moved((0, -RADIUS, 0))
    hips = on_path.moved((0, 0, 1.3 + 0.04 * math.cos(2 * phase)))
    trunk = hips.turned(4, "y").turned(7 * math.sin(phase))
    bones = {name: [] for name in MODELS} | {"trunk": [trunk], "head": [trunk.moved((0, 0, 1.08))]}
    for side in (-1, 1):
        swing, lift = side * math.sin(phase), max(-side * math.cos(phase), 0)
        arm = trunk.moved((0, 0.56 * side, 0.92)).turned(-35 * swing, "y")
        thigh = hips.moved((0, 0.22 * side, 0)).turned(30 * swing, "y")
        bones["arms"].append(arm)
        bones["forearms"].append(arm.moved((0, 0, -0.42)).turned(-30 - 15 * swing, "y"))
        bones["thighs"].append(thigh)
        bones["shins"].append(thigh.moved((0, 0, -0.62)).turned(5 + 55 * lift, "y"))
    return bones


class Walk:
    def __init__(self):
        stones = [iso.Basis().turned(20 * n).moved((0, RADIUS, 0)) for n in range(18)]
        self.scene = iso.Scene(
            [
                iso.Brick((-5, -5, -0.7), (10, 10, 0.5), "#8a6240"),
                iso.Brick((-5, -5, -0.2), (10, 10, 0.14), "#7fb069"),
                iso.Instances(block((0.9, 1.2, 0.06), "#ddd3bd", -0.06), stones),
                block((3, 3, 0.3), "#b9b4a8", -0.06),
                block((2.4, 2.4, 0.3), "#58b4d9", -0.06),
            ]
        )
        self.seconds = 1.9
        self.ids = {
            name: self.scene.add(iso.Instances(MODELS[name], frames))
            for name, frames in pose(self.seconds).items()
        }

    def advance(self, dt):
        self.seconds += dt
        for name, frames in pose(self.seconds).items():
            self.scene.update(self.ids[name], transforms=frames)


if __name__ == "__main__":
    walk = Walk()
    view = iso.Projection(origin=(480, 350), tile_w=88, tile_h=44, z_scale=54)
    iso.show(walk.scene, view, size=(960, 640), on_frame=walk.advance)
