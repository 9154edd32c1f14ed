"""A block editor. Click to place a block, right-click to remove one; Space changes the colour."""

import numpy as np

import isogl as iso

PALETTE = ["black", "#7fb069", "#d95f02", "#e6c229", "#3b6ea5", "#f4f1ea"]
GRASS, SIZE = 1, (16, 16, 12)


class Editor:
    def __init__(self):
        grid = np.zeros(SIZE, np.uint8)
        grid[:, :, 0] = GRASS
        grid[7:9, 7:9, 1:4] = self.paint = 2
        self.scene = iso.Scene()
        self.blocks = self.scene.add(iso.Voxels(grid, PALETTE))
        self.viewer = iso.Viewer(
            self.scene, on_click=self.click, on_key=self.press, style="outline"
        )

    def click(self, hit):
        if hit is None:
            return
        if self.viewer.button == "right":
            self.scene.update(self.blocks, hit.index, grid=0)
            return
        beside = np.add(hit.index, hit.normal).astype(int)
        if ((beside >= 0) & (beside < SIZE)).all():
            self.scene.update(self.blocks, tuple(beside), grid=self.paint)

    def press(self, key):
        if key == "space":
            self.paint = self.paint % (len(PALETTE) - 1) + 1


if __name__ == "__main__":
    Editor().viewer.run()
