"""Each feature of the renderer, at a usual size and at ten times that or more. 1920x1080."""

import argparse
from collections.abc import Callable, Iterator
from statistics import mean, median

import numpy as np

import isogl as iso
from benchmarks import scenes
from benchmarks.measure import milliseconds, print_table

SIZE = (1920, 1080)
TILE_32 = iso.Projection(tile_w=32, tile_h=16, z_scale=16)


def bricks(count: int) -> iso.Scene:
    return iso.Scene([iso.Brick(*scenes.city(count))])


def single_adds(count: int) -> iso.Scene:
    columns = (column.tolist() for column in scenes.city(count))
    return iso.Scene(iso.Brick(*brick) for brick in zip(*columns, strict=True))


def glass(count: int, make: Callable[[int], scenes.Bricks] = scenes.city) -> iso.Scene:
    pos, size, color = make(count)
    return iso.Scene([iso.Brick(pos, size, np.insert(color, 3, 120, axis=1))])


def crossing_glass(count: int) -> iso.Scene:
    return glass(count, scenes.heap)


def lines(count: int) -> iso.Scene:
    pos, size, color = scenes.city(count)
    return iso.Scene([iso.Line(pos, pos + size, color, 2)])


def terrain(side: int) -> iso.Scene:
    return iso.Scene([iso.Voxels(*scenes.terrain(side, max(side // 4, 64) if side > 512 else 64))])


def trees(count: int) -> iso.Scene:
    x, y, z = np.indices((9, 9, 14)) - np.reshape((4, 4, 9), (3, 1, 1, 1))
    tree = np.where(x**2 + y**2 + z**2 < 20, 2, (x == 0) & (y == 0) & (z < 0))
    places = np.tile(np.identity(4), (count, 1, 1))
    places[:, :3, 3] = scenes.city(count)[0]
    model = iso.Voxels(tree, ["black", "sienna", "seagreen"], cell=0.2)
    return iso.Scene([iso.Instances(model, places)])


def tile_map(side: int) -> iso.Scene:
    """Floors, and a wall on one cell in twenty."""
    rng = np.random.default_rng(0)
    art = [
        iso.render(iso.Scene([iso.Brick((0, 0, 0), (1, 1, height), color)]), None, iso.Projection())
        for height, color in [(0, "seagreen"), (0, "olive"), (0, "tan"), (1, "gray")]
    ]
    floors = rng.integers(1, 4, (side, side), np.uint8)
    layers = np.stack([floors, np.uint8(4) * (rng.random((side, side)) < 0.05)])
    return iso.Scene([iso.TileMap(layers, art)], iso.Projection())


def _centred(scene: iso.Scene) -> iso.Projection:
    return (scene.projection or TILE_32).looking_at(scene.bounds.mean(0), (960, 540))


def pan_time(scene: iso.Scene, renderer: iso.Renderer) -> float:
    """The mean time of a step of 8 px onto new ground, read back."""
    start = _centred(scene).panned(-960, 0)
    renderer.draw(scene, start.panned(-8, 0))
    return mean(milliseconds(lambda i: renderer.render(scene, start.panned(8 * i, 0)), 240, 3))


def survey(make: Callable[[int], iso.Scene], amount: int, style: str = "flat") -> list[object]:
    made: list[iso.Scene] = []
    (build,) = milliseconds(lambda _: made.append(make(amount)), 1)
    scene = made[0]
    fitted = (scene.projection or TILE_32).fit(scene.bounds, SIZE)
    with iso.Renderer(SIZE, style) as renderer:
        zooms = milliseconds(lambda i: renderer.draw(scene, fitted.zoomed(0.99**i, (960, 540))), 9)
        pan = pan_time(scene, renderer)
    centred = _centred(scene)
    pick = median(milliseconds(lambda i: scene.pick((900 + 3 * i, 540), centred)))
    name = make.__name__.replace("_", " ") + f", {style}" * (style != "flat")
    return [name, f"{amount:,}", build, zooms[0], median(zooms[1:]), pan, pick]


SURVEYS = [
    (bricks, (100_000, 10_000_000), "flat"),
    (bricks, (100_000,), "outline"),
    (bricks, (100_000,), "soft"),
    (terrain, (512, 1024), "flat"),
    (terrain, (512,), "soft"),
    (single_adds, (10_000, 100_000), "flat"),
    (glass, (10_000, 100_000), "flat"),
    (crossing_glass, (100, 1_000), "flat"),
    (lines, (10_000, 100_000), "flat"),
    (trees, (10_000, 100_000), "flat"),
    (tile_map, (200, 2000), "flat"),
]


def sprite_time(width: int, height: int, screens: int, soft: bool) -> float:
    """A frame, read back, in which 5,000 oval sprites move over some screens of a 2000x2000 map."""
    count, reach = 5000, np.multiply(SIZE, screens**0.5 / 2)
    rng, scene = np.random.default_rng(0), tile_map(2000)
    y, x = np.indices((height, width))
    inside = 1 - np.hypot((2 * x + 1) / width - 1, (2 * y + 1) / height - 1)
    figure = np.dstack([x * 8, y * 5, x * 0, 255 * (inside * 8).clip(0, 1)]).astype(np.uint8)
    figure[..., 3] = figure[..., 3] if soft else 255 * (inside > 0)
    projection = _centred(scene)
    homes = projection.unproject(rng.uniform(-reach, reach, (count, 2)) + (960, 540))
    headings = rng.uniform(-0.03, 0.03, (count, 3)) * (1, 1, 0)
    crowd = scene.add(iso.Sprite(figure, homes, (0.5, 0.5, 1)))
    with iso.Renderer(SIZE) as renderer:

        def step(number: int) -> None:
            scene.update(crowd, pos=homes + number * headings)
            renderer.render(scene, projection)

        return median(milliseconds(step))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these, such as glass or sprites")
    names = parser.parse_args(arguments).names

    def surveys() -> Iterator[list[object]]:
        for make, amounts, style in SURVEYS:
            if not names or make.__name__ in names:
                yield from (survey(make, amount, style) for amount in amounts)

    steps = ["build", "first frame", "new zoom", "pan and read", "pick"]
    print_table(["scene", "size", *(f"{step}, ms" for step in steps)], surveys())
    if not names or "sprites" in names:
        rows = (
            [f"{w}x{h}", f"{5000 // n:,}", *(sprite_time(w, h, n, soft) for soft in (False, True))]
            for w, h, n in [(16, 16, 1), (16, 32, 1), (32, 32, 1), (32, 48, 1), (32, 48, 4)]
        )
        print_table(["5,000 moving sprites", "in view", "hard edges, ms", "soft edges, ms"], rows)


if __name__ == "__main__":
    main()
