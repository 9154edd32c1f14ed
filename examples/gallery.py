"""Write the pictures of the README's gallery: python examples/gallery.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np

import isogl as iso
from isogl.demo import town

PAPER = iso.Style.preset("soft", background="#f4f1ea")
BRIGHT, BRIGHTER = iso.Shading(1, 0.92, 0.72), iso.Shading(1, 0.95, 0.82)


def noise(shape, smoothness, seed):
    """Random hills with a mean of 0 and a spread of 1."""
    waves = np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij")
    spectrum = np.fft.fftn(np.random.default_rng(seed).normal(size=shape))
    field = np.fft.ifftn(spectrum / (np.linalg.norm(waves, axis=0) + 0.012) ** smoothness).real
    return (field - field.mean()) / field.std()


def island(side=136):
    """A heightmap in metres, under a translucent sea."""
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    dome = np.exp(-1.9 * ((x + 0.15) ** 2 + (y + 0.15) ** 2))
    ridges = np.exp(-np.abs(noise(dome.shape, 3.2, seed=8)))
    metres = 1900 * dome * (0.3 + 0.7 * ridges) + 40 * noise(dome.shape, 2.8, seed=1) - 300
    colors = ["#4a9fb0", "#f6e8b0", "#8fc866", "#62ac62", "#b5b875", "#cfab88", "#eee8e4", "white"]
    land = iso.Heightmap(metres, colormap=colors, base=-480, scale=0.03, shading=BRIGHT)
    return [land, iso.Brick((0, 0, 0), (side, side, 480 * 0.03), "#35aee0a0", BRIGHT)]


def planet(radius=36):
    """A 3-D array of labels, cut open, with a name on each shell."""
    y, x, z = np.mgrid[-radius:radius, -radius:radius, -radius:radius] + 0.5
    depth = np.sqrt(x**2 + y**2 + z**2) / radius
    shells = np.array([1, 2, 3, 4, 0])[np.digitize(depth, [0.25, 0.55, 0.92, 1])]
    shells[(shells == 4) & (noise(depth.shape, 3.4, seed=2) > 0.3)] = 5
    shells[(x > 0) & (y > 0) & (z > 0) & (shells > 1)] = 0
    colors = ["#fff1b8", "#ffb238", "#e4572e", "#3f93d8", "#7fbf5f"]
    names = {"inner core": (5, 5, 5), "outer core": (10, 10, 0), "mantle": (19, 19, 0)}
    return [
        iso.Volume(shells, colors, labels=True, pos=(-radius,) * 3, shading=BRIGHTER),
        iso.Label(list(names), list(names.values()), size=15, anchor=(0.5, 0.5)),
    ]


def gyroid(side=56):
    """A scalar field, shown where another one is high."""
    y, x, z = np.indices((side,) * 3) * (4 * np.pi / side)
    wall = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    heat = 20 + 4 * z + 1.2 * (x - y)
    return iso.Volume(np.ma.masked_where(wall < 0.3, heat), "plasma", shading=BRIGHT)


def lighthouse():
    """Voxel art, carved with masks."""
    palette = {
        "air": "transparent", "sea": "#4fb3d9", "foam": "#c8ecf5", "rock": "#a39a94",
        "grass": "#8fc45f", "white": "#fff8ec", "red": "#e4574c", "iron": "#5a6478",
        "lamp": "#ffe066", "wood": "#b07d52",
    }  # fmt: skip
    _, sea, foam, rock, grass, white, red, iron, lamp, wood = range(len(palette))
    x, y, z = np.mgrid[-12:13, -12:13, :27]
    shore = np.hypot(x + 1, y + 1) + 0.7 * noise((25, 25), 2.5, seed=6)[..., None]
    tower = np.maximum(abs(x + 3), abs(y + 3))
    cottage = (abs(x - 3) <= 3) & (z > 3)
    grid = np.zeros(x.shape, np.uint8)
    for color, where in [
        (sea, z < 2),
        (foam, (z == 1) & (shore < 11)),
        (rock, (z < 3) & (shore < 10)),
        (grass, (z == 3) & (shore < 8.5)),
        (wood, (z == 2) & (abs(x + 2.5) < 2) & (y > 5) & (y < 12)),
        (white, cottage & (x < 6) & (abs(y + 3) <= 2) & (z < 8)),
        (red, cottage & (abs(y + 3) <= 3) & (z == 10 - abs(y + 3))),
        (white, cottage & (x < 6) & (z > 7) & (z < 10 - abs(y + 3))),
        (iron, (z == 5) & (((y == -1) & np.isin(x, (2, 4))) | ((x == 5) & (y == -3)))),
        (white, (tower <= 2) & (z > 3) & (z < 19)),
        (red, (tower <= 2) & (z > 3) & (z < 19) & ((z - 4) // 3 % 2 == 1)),
        (wood, (x == -3) & (y == -1) & (z > 3) & (z < 7)),
        (iron, (tower <= 3) & (z == 19)),
        (lamp, (tower <= 1) & (z > 19) & (z < 24)),
        (red, (z >= 24) & (tower <= 26 - z)),
    ]:
        grid[where] = color
    return iso.Voxels(grid, list(palette.values()), shading=BRIGHT)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    iso.export(town(), folder / "town.png", projection=iso.Projection().with_tile(32), style="soft")
    upright = iso.Projection(tile_w=32, tile_h=16, z_scale=19.6)
    for name, shapes, centre, tile in [
        ("terrain", island(), (68, 68, 11), 4),
        ("gyroid", gyroid(), (28, 28, 28), 7),
    ]:
        view = upright.with_tile(tile).looking_at(centre, (280, 240))
        iso.export(shapes, folder / f"{name}.png", (560, 480), view, PAPER, colorbar=True)
    view = upright.with_tile(8).looking_at((0, 0, 0), (320, 240))
    iso.export(planet(), folder / "labels.png", (640, 480), view, PAPER.replace(shadows=0))
    pixels = iso.Style(outline=0.4, shadows=0.25, pixel=2, background=PAPER.background)
    view = iso.Projection((320, 214), 20, 10, 10)
    iso.export(lighthouse(), folder / "pixel-art.png", (640, 480), view, pixels)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "gallery"))
