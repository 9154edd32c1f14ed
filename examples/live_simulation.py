"""Waves in a pool, simulated as you watch. Click to drop a stone in."""

import numpy as np

import isogl as iso

SIDE, DEPTH, TICK = 48, 3.0, 1 / 60
TROUGH, CREST = np.array([0.1, 0.35, 0.7]), np.array([0.75, 0.95, 1.0])


class Pool:
    def __init__(self):
        self.x, self.y = np.indices((SIDE, SIDE))
        self.height, self.speed = np.zeros((2, SIDE, SIDE))
        self.unspent = 0.0
        corners = np.stack([self.x, self.y, 0 * self.x], -1).reshape(-1, 3)
        self.scene = iso.Scene([iso.Brick((-1, -1, -1), (SIDE + 2, SIDE + 2, 1), "#ddd3bd")])
        self.water = self.scene.add(iso.Brick(corners, (1, 1, DEPTH), TROUGH))
        self.splash(SIDE / 3, SIDE / 2)

    def splash(self, x, y):
        bump = 6 * np.exp(-((self.x - x) ** 2 + (self.y - y) ** 2) / 10)
        self.height += bump - bump.mean()

    def click(self, hit):
        if hit and hit.id == self.water:
            self.splash(*hit.cell[:2])

    def advance(self, dt):
        ticks, self.unspent = divmod(self.unspent + min(dt, 0.1), TICK)
        for _ in range(int(ticks)):
            rim = np.pad(self.height, 1, "edge")
            around = rim[2:, 1:-1] + rim[:-2, 1:-1] + rim[1:-1, 2:] + rim[1:-1, :-2]
            self.speed = 0.998 * self.speed + 0.03 * (around - 4 * self.height)
            self.height += self.speed
        level = self.height.reshape(-1, 1)
        self.scene.update(
            self.water,
            size=(1, 1, 0) + (DEPTH + level).clip(min=0.1) * (0, 0, 1),
            color=TROUGH + (CREST - TROUGH) * (0.35 + level / 3).clip(0, 1),
        )


if __name__ == "__main__":
    pool = Pool()
    iso.show(pool.scene, size=(960, 600), on_click=pool.click, on_frame=pool.advance)
