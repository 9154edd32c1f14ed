"""Click a tile, and the hero walks there round the walls and trees. The code draws all the art."""

from collections import deque

import numpy as np
from PIL import Image, ImageDraw

import isogl as iso

PLAN = """
T..T...T..~~~.
.#####....~~~~
.#:::#..T..~~~
.#:::::::...~.
.#:::#..:....T
.##:##..:..T..
...:....:.....
T..:::::::::::
...:....:.....
.T.:..T.:..##.
...:....:...#.
T..:.T..:.T...
"""
CELLS = np.array([list(row) for row in PLAN.split()])  # [y, x]
SPEED = 3.5  # tiles a second


def drawn(*shapes):
    """A 64x96 picture of (method, points, colour), drawn at half size for chunky pixels."""
    image = Image.new("RGBA", (32, 48))
    for method, points, color in shapes:
        getattr(ImageDraw.Draw(image), method)(points, fill=color)
    return image.resize((64, 96), Image.Resampling.NEAREST)


def ground(color, speckle):
    y, x = np.mgrid[:16, :32] + 0.5
    specks = np.random.default_rng(1).random((16, 32, 1)) < 0.07
    inside = abs(x - 16) / 16 + abs(y - 8) / 8 <= 1
    pixels = np.dstack([np.where(specks, speckle, color), 255 * inside])
    return pixels.repeat(2, 0).repeat(2, 1)


def wall():
    bricks = iso.Brick(
        [(0, 0, z) for z in (0, 0.5, 1)], (1, 1, 0.5), ["#b9ac98", "#a89b88", "#d3c8b4"]
    )
    return iso.render(bricks, projection=iso.Projection())


def tree():
    return drawn(
        ("ellipse", (6, 36, 25, 44), "#00000038"),
        ("rectangle", (14, 26, 17, 40), "#6f4a2d"),
        ("ellipse", (2, 8, 29, 31), "#24603c"),
        ("ellipse", (4, 2, 26, 24), "#33804a"),
        ("ellipse", (7, 3, 19, 14), "#55a55a"),
    )


def hero(step):
    return drawn(
        ("ellipse", (10, 42, 21, 47), "#00000040"),
        ("rectangle", (13, 38, 14, 45 - 2 * (step == 1)), "#30364f"),
        ("rectangle", (17, 38, 18, 45 - 2 * (step == 3)), "#30364f"),
        ("polygon", [(12, 30), (19, 30), (21, 39), (10, 39)], "#d8432f"),
        ("ellipse", (12, 22, 19, 30), "#f5c9a0"),
        ("polygon", [(9, 24), (22, 24), (14, 14)], "#4a52a8"),
        ("point", [(15, 26), (18, 26)], "#222222"),
    )


class Game:
    def __init__(self):
        grass, road = (
            ground((112, 172, 84), (92, 152, 72)),
            ground((214, 190, 140), (188, 162, 116)),
        )
        water = [ground((70, 150, 205), glint) for glint in ((80, 160, 212), (150, 205, 235))]
        tileset = [grass, road, iso.Tile(water[0], frames=[(3, 0.6), (4, 0.6)]), water[1]]
        floor = 1 + (CELLS == ":") + 2 * (CELLS == "~")
        things = 5 * (CELLS == "#") + 6 * (CELLS == "T")
        land = iso.TileMap([floor, things], [*tileset, wall(), tree()], layers=["floor", "things"])
        self.scene = iso.Scene(projection=land.projection)
        self.scene.add(land)
        self.at, self.path, self.seconds = np.array([8.0, 7.0]), deque(), 0.0
        self.hero = self.scene.add(
            iso.Sprite([hero(n) for n in range(4)], (0, 0, 0), (0.4, 0.4, 2))
        )
        self.advance(0)

    def walk_to(self, hit):
        """Search outward from the clicked cell, so that each cell knows its next step there."""
        if hit is None:
            return
        free = {(x, y) for y, x in np.argwhere(np.isin(CELLS, [".", ":"])).tolist()}
        onward = dict.fromkeys(free & {hit.cell[:2]})
        queue = deque(onward)
        while queue:
            x, y = queue.popleft()
            for cell in free & {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} - onward.keys():
                onward[cell] = x, y
                queue.append(cell)
        cell = self.path[0] if self.path else tuple(self.at.astype(int).tolist())
        if cell in onward:
            self.path = deque([cell])
            while cell := onward[cell]:
                self.path.append(cell)

    def advance(self, dt):
        self.seconds += dt
        reach = SPEED * dt
        while self.path and reach > 0:
            ahead = self.path[0] - self.at
            distance = np.abs(ahead).sum()
            if distance:
                self.scene.update(self.hero, flip_x=ahead[0] < ahead[1])
            self.at = (
                self.at + ahead * reach / distance
                if distance > reach
                else np.array(self.path.popleft())
            )
            reach -= distance
        step = int(self.seconds * 10) % 4 if self.path else 0
        self.scene.update(self.hero, pos=(*self.at + 0.3, 0), frame=step)


if __name__ == "__main__":
    game = Game()
    view = iso.Projection(origin=(448, 110))
    iso.show(game.scene, view, size=(960, 580), on_click=game.walk_to, on_frame=game.advance)
