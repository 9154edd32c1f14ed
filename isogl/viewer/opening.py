"""The view with which a window opens."""

from collections.abc import Callable
from typing import TypeAlias

from isogl.scene.framing import screen_extent
from isogl.space.projection import Projection
from isogl.viewer.camera import Camera

Adjust: TypeAlias = Callable[[Projection], Projection]


def open_view(camera: Camera, told: Projection | None = None, adjust: Adjust | None = None) -> None:
    """Take the view that was told, else the scene's own, else one that fits.

    adjust: sets some fields of a projection. Those that it leaves alone are chosen to suit them.
    """
    scene, adjust = camera.scene, adjust or (lambda projection: projection)
    given = scene.view_for(told)
    view = adjust(given)
    camera.jump(view)
    is_placed = adjust(given.panned(1, 1)).origin == view.origin
    if (
        told
        or is_placed
        or (given.origin != (0, 0) and view.lens == given.lens and not scene.backdrops)
    ):
        return
    if not scene.projection and adjust(view.zoomed(2)).lens == view.zoomed(2).lens:
        camera.fit(at_once=True)
    elif (extent := screen_extent(scene, view.view, tight=False)) is not None:
        camera.pan(*(camera.centre - (extent[:2] + extent[2:]) / 2))
