import numpy as np
import pytest

from isogl import DiamondGrid, IsoglError, StaggeredGrid

STAGGERED = [StaggeredGrid(64, 32, axis, index) for axis in "xy" for index in ("odd", "even")]
CELLS = np.moveaxis(np.mgrid[-5:6, -4:5], 0, -1)


def test_a_point_above_the_first_cell_is_in_a_negative_one():
    assert DiamondGrid().cell_at((0, -8)).tolist() == [-1, -1]


def test_points_on_a_map_that_is_staggered_on_odd_rows():
    grid = StaggeredGrid(64, 32, "y", "odd")
    assert grid.cell_at([(128, 32), (98, 18)]).tolist() == [[1, 1], [1, 0]]


@pytest.mark.parametrize("grid", STAGGERED, ids=repr)
def test_centres_are_where_tiled_puts_them(grid):
    x, y = np.moveaxis(CELLS, -1, 0)
    shifted = (y if grid.axis == "y" else x) % 2 == (grid.index == "odd")
    corner = (
        (64 * x + 32 * shifted, 16 * y) if grid.axis == "y" else (32 * x, 32 * y + 16 * shifted)
    )
    assert np.array_equal(grid.to_screen(CELLS), np.stack(corner, -1) + np.array([32, 16]))


@pytest.mark.parametrize("grid", [DiamondGrid(29, 13, origin=(7, -3)), *STAGGERED], ids=repr)
def test_conversions_undo_each_other(grid):
    assert np.array_equal(grid.from_diamond(grid.to_diamond(CELLS)), CELLS)
    assert np.array_equal(grid.to_diamond(grid.from_diamond(CELLS)), CELLS)
    for x, y in [(0.49, 0), (-0.49, 0), (0, 0.49), (0, -0.5), (0.24, 0.24)]:
        inside = grid.to_screen(CELLS) + np.array([x * grid.tile_w, y * grid.tile_h])
        assert np.array_equal(grid.cell_at(inside), CELLS)


@pytest.mark.parametrize("grid", STAGGERED, ids=repr)
def test_the_projection_shows_the_worlds_cells_on_the_grid(grid):
    world = grid.projection.unproject(grid.to_screen(CELLS))[..., :2]
    assert np.array_equal(world, grid.to_diamond(CELLS) + 0.5)
    assert grid.to_diamond((0, 0)).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: DiamondGrid(0, 32), "tile_w"),
        (lambda: StaggeredGrid(axis="z"), "axis must be 'x' or 'y'"),
        (lambda: StaggeredGrid(index=1), "index must be 'odd' or 'even'"),
        (lambda: StaggeredGrid().to_diamond((0.5, 1)), "whole"),
        (lambda: DiamondGrid().cell_at((1, 2, 3)), "2 numbers"),
    ],
)
def test_bad_input_is_refused(make, cause):
    with pytest.raises(IsoglError, match=cause):
        make()
