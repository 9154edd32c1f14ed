"""The town's plan, and the land that it stands on."""

from random import Random

import numpy as np

from isogl.demo import models
from isogl.demo.models import LIGHT, PLOT, Model
from isogl.scene.instances import Instances
from isogl.scene.scene import Scene
from isogl.shapes.voxels import Voxels
from isogl.space.basis import Basis

# A letter for each plot. East, to the right here, is +X.
_PLAN = """
    WSRph.hh~~hht
    RQPtH.H.~b.ht
    PPHiC.i.~~.h,
    pH.m....==...
    ...mo.mi~~ihg
    thHi....b~.,g
    pthhi.h~~~.ff
    PPt,h.~b~t.ff
    PPpt~|~~~h.,t
    pp,~~|~~th.ff
    t,t~~.ih...ff
    tt,b~....h,,t
    t,t~~th.htt,t
"""
_WATER, _PAVED = "~b=|", ".iomCH"
_HILL = {"p": 2, "P": 5, "Q": 9, "R": 11, "S": 16, "W": 16}
"""Layers of land above the streets.

A view is fitted to a scene's bounds, so the far corner is built up to the height of the tower.
"""
_LAYER, _DEPTH = 0.4, 8
"""The height of one layer of land, and how many lie under the streets."""
_LAND = {
    "air": "transparent",
    "rock": "#9a877c",
    "earth": "#b98f6b",
    "quay": "#c2b6a6",
    "sand": "#d9d2a6",
    "water": "#3db0d0b8",
    "paving": "#e6dbc6",
    "cobbles": "#e0d3bc",
    "grass": "#a3c76d",
    "clover": "#9bc168",
}


def town(seed: int = 3) -> Scene:
    """A river town. The seed chooses its houses, trees and colours."""
    dice, plan = Random(seed), _PLAN.split()
    plots = {(x, y): letter for y, row in enumerate(plan) for x, letter in enumerate(row)}
    scene = Scene([_land(plots, len(plan))])
    places: dict[Model, list[Basis]] = {}
    for (x, y), letter in plots.items():
        centre = Basis(origin=((x + 0.5) * PLOT, (y + 0.5) * PLOT, _HILL.get(letter, 0) * _LAYER))
        neighbours = {0: (x, y + 1), 270: (x + 1, y), 90: (x - 1, y), 180: (x, y - 1)}
        streets = [turn for turn, at in neighbours.items() if plots.get(at) in (".", "i")]
        for model, place in _furnish(letter, centre, (*streets, 0)[0], dice):
            places.setdefault(model, []).append(place)
    for model, bases in places.items():
        scene.add(Instances(model, bases))
    return scene


def _land(plots: dict[tuple[int, int], str], side: int) -> Voxels:
    """Three cells to a plot's side."""
    _, rock, earth, quay, sand, water, paving, _, grass, _ = range(len(_LAND))
    grid = np.zeros((3 * side, 3 * side, _DEPTH + max(_HILL.values())), np.uint8)
    for (x, y), letter in plots.items():
        if letter in _WATER:
            layers = [rock, rock, sand, water, water, water]
        elif letter in _PAVED:
            layers = [rock, rock, earth, earth, quay, quay, quay, paving]
        else:
            layers = [rock, rock] + [earth] * (_DEPTH - 3 + _HILL.get(letter, 0)) + [grass]
        grid[3 * x : 3 * x + 3, 3 * y : 3 * y + 3, : len(layers)] = layers
    chequer = np.indices(grid.shape[:2]).sum(0)[..., None] % 2 == 1
    grid += np.isin(grid, (paving, grass)) & chequer
    cell = PLOT / 3, PLOT / 3, _LAYER
    return Voxels(grid, list(_LAND.values()), (0, 0, -_DEPTH * _LAYER), LIGHT, cell=cell)


def _furnish(letter: str, centre: Basis, facing: int, dice: Random) -> list[tuple[Model, Basis]]:
    """What stands on a plot, and where. facing: the turn that looks toward a street."""
    front = centre.turned(facing)
    match letter:
        case "h" | "H":
            floors = dice.choice((1, 2, 2) if letter == "h" else (2, 3, 3))
            colors = dice.choice(models.WALLS), dice.choice(models.ROOFS)
            return [(models.house(floors, *colors), front)]
        case "t":
            return [(models.tree(dice.choice(models.LEAVES)), at) for at in _spots(centre, dice)]
        case "p" | "P" | "R":
            return [(models.pine(dice.choice(models.NEEDLES)), at) for at in _spots(centre, dice)]
        case "," | "Q":
            return [(models.sheep(), at) for at in _spots(centre, dice)]
        case "." if dice.random() < 0.45:
            coats = models.CLOTHS + models.NEEDLES
            return [(models.walker(dice.choice(coats)), at) for at in _spots(centre, dice)[1:]]
        case "b":
            return [(models.boat(dice.choice(models.CLOTHS)), centre)]
        case "m":
            return [(models.stall(dice.choice(models.CLOTHS)), front)]
        case "f":
            return [(models.field(dice.choice(models.CROPS)), centre.turned(dice.choice((0, 90))))]
        case "=" | "|":
            return [(models.bridge(), centre.turned(90 * (letter == "|")))]
        case "C":
            return [(models.clock_tower(), centre)]
        case "W":
            return [(models.windmill(), centre.moved((0.8, 0, 0)))]  # its sails stay over the land
        case "o":
            return [(models.fountain(), centre)]
        case "g":
            return [(models.greenhouse(), centre)]
        case "i":
            return [(models.lamp(), centre)]
    return []


def _spots(centre: Basis, dice: Random) -> list[Basis]:
    """Two or three places within a plot, each with a turn and a size of its own."""
    quarters = [(x, y, 0) for x in (-0.72, 0.72) for y in (-0.72, 0.72)]
    return [
        centre.moved(quarter).turned(dice.randrange(0, 360, 90)).scaled(dice.uniform(0.8, 1.2))
        for quarter in dice.sample(quarters, dice.randint(2, 3))
    ]
