"""`Viewer` and `show`: a window on a scene."""

import time
from collections.abc import Callable
from typing import Any, Self

from isogl.errors import IsoglError
from isogl.scene.picking import Hit
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size, as_size
from isogl.space.projection import Projection
from isogl.style import PRESETS, Style, as_style
from isogl.viewer import sharing
from isogl.viewer.camera import Camera
from isogl.viewer.display import Display, opaque
from isogl.viewer.events import Drop, Event, Key
from isogl.viewer.hud import Hud
from isogl.viewer.opening import Adjust, open_view
from isogl.viewer.source import Source
from isogl.viewer.user import Callbacks, User
from isogl.viewer.window import Window

_IDLE_SECONDS = 0.1
"""The longest wait for an event, after which files and Ctrl-C are looked at."""


class Viewer:
    """A window on anything that `load` takes. A file is loaded again whenever it is saved.

    size: in framebuffer pixels.
    on_click(hit): a Hit or None. `button` and `keys` say which button it was, and what was held.
    on_frame(dt): before each frame, with the seconds since the last. It may change the scene.
    on_hover(hit): when another element, cell or face, or nothing, comes under the cursor.
    on_key(name): for each press. Returning True keeps the viewer from acting on it too.
    load_options: keywords for `load`.
    adjust: sets some fields of the first projection; the rest are chosen to suit them.
    """

    def __init__(
        self,
        scene: Any,
        projection: Projection | None = None,
        size: Size | None = None,
        on_click: Callable[[Hit | None], object] | None = None,
        on_frame: Callable[[float], object] | None = None,
        *,
        on_hover: Callable[[Hit | None], object] | None = None,
        on_key: Callable[[str], object] | None = None,
        style: Style | str | None = None,
        load_options: dict[str, Any] | None = None,
        adjust: Adjust | None = None,
    ) -> None:
        self._callbacks = Callbacks(on_click, on_frame, on_hover, on_key)
        self._style, size = as_style(style), None if size is None else as_size(size)
        self._source = Source(scene, load_options or {})
        self._window = window = Window(size)
        self._is_open, self._is_stepping, self._is_closing = True, False, False
        try:
            self._hud = Hud(window.key_label)
            self._camera = Camera(self.scene, window.size, Projection(), self._style.margin)
            self._user = User(self._camera, self._hud, self._callbacks, window.scale)
            self._display = Display(window, self._hud)
            self._await_file()
            open_view(self._camera, projection, adjust)
            self._display.rehearse(self.scene, self.projection, self._style)
            window.show(self._source.title)
            self._stepped_at = self._rested_at = time.perf_counter()
            self._draw(self._stepped_at)
        except BaseException:
            self.close()
            raise

    @property
    def scene(self) -> Scene:
        """Edits show in the next frame. A reload replaces it."""
        return self._source.loaded.scene

    @property
    def projection(self) -> Projection:
        """The view. One that is set is taken exactly and at once."""
        return self._camera.projection

    @projection.setter
    def projection(self, projection: Projection) -> None:
        self._camera.jump(self.scene.view_for(projection))

    @property
    def style(self) -> Style:
        return self._style

    @style.setter
    def style(self, style: Style | str | None) -> None:
        self._style = as_style(style)
        self._camera.margin = self._style.margin

    @property
    def size(self) -> Size:
        """The window's, in framebuffer pixels."""
        return self._camera.size

    @property
    def keys(self) -> frozenset[str]:
        """The keys that are down, with "shift", "ctrl", "alt" and "super"."""
        return self._user.controls.keys

    @property
    def button(self) -> str:
        """That of the latest click: "left", "middle" or "right"."""
        return self._user.button

    @property
    def is_sharp(self) -> bool:
        """Whether the camera is at rest and the last frame was exact, with no draft in it."""
        return not self._user.controls.is_moving and self._display.shows(
            self.scene, self.projection, self._style
        )

    def read(self) -> Array:
        """The exact picture of the view as (h, w, 4) uint8, with no overlays."""
        self._refuse_stranger()
        if not self._is_open:
            raise IsoglError("this Viewer is closed")
        return self._display.read(self.scene, self.projection, self._style)

    def step(self) -> bool:
        """Handle events and draw a frame if one is needed. Returns whether the window is open.

        It waits only to keep to the screen's frame rate.
        """
        return self._step(0)

    def run(self) -> None:
        """Step until the window closes, and sleep while there is nothing to do."""
        while self._step(_IDLE_SECONDS):
            pass

    def close(self) -> None:
        """From a callback or another thread, it takes effect at the end of a step."""
        self._is_closing = True
        if self._is_open and not self._is_stepping and self._window.is_ours:
            self._is_open = False
            self._window.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _refuse_stranger(self) -> None:
        if not self._window.is_ours:
            raise IsoglError("a Viewer works only in the thread and the process that made it")

    def _await_file(self) -> None:
        """Show progress until the first load ends, or the user gives up on it."""
        window, hud = self._window, self._hud
        while self._source.is_opening and not self._is_closing:
            events = window.events(window.frame_seconds * (3 if hud.loading else 0.25))
            self._is_closing = window.should_close or Key("escape", True) in events
            if self._source.poll():
                self._camera.scene = self.scene
            hud.loading = self._source.progress
            if hud.loading:
                window.show(self._source.title)
                self._draw(time.perf_counter())
        self._camera.size = window.size

    def _step(self, patience: float) -> bool:
        if self._is_open:
            self._refuse_stranger()
            if self._is_stepping:
                raise IsoglError("a callback cannot step the Viewer that called it")
            self._is_stepping = True
            try:
                if not self._is_closing:
                    self._frame(patience)
                    self._keep_pace()
            except BaseException:
                self._is_closing = True
                raise
            finally:
                self._is_stepping = False
                if self._is_closing:
                    self.close()
        return self._is_open

    def _frame(self, patience: float) -> None:
        window, on_frame, clock = self._window, self._callbacks.on_frame, self._source.loaded.clock
        is_lively = self._display.has_work or self._user.controls.is_moving or clock.is_running
        events = window.events(
            0 if on_frame or (is_lively and not window.is_minimised) else patience
        )
        started = time.perf_counter()
        seconds, self._stepped_at = started - self._stepped_at, started
        self._is_closing |= window.should_close
        if window.size != self.size and not window.is_minimised:
            self._camera.resize(window.size)
        # The time that has passed belongs to the keys that were down before these events.
        self._user.controls.advance(seconds)
        for event in events:
            if not self._is_closing:
                self._handle(event)
        self._follow_file()
        if on_frame and not self._is_closing:
            on_frame(seconds)
        if not self._is_closing and not window.is_minimised:
            self._user.hover()
            clock, journal = self._source.loaded.clock, self.scene.table.journal
            is_ambient = journal.version == self._display.version
            # Where drawing is slow, animated tiles skip frames and so never hold the camera up.
            clock.advance(seconds, may_show=self._display.is_whole)
            self._draw(started, is_ambient)

    def _keep_pace(self) -> None:
        """Wait after a frame and not before it, so that what the caller has set shows at once."""
        time.sleep(max(self._rested_at + self._window.frame_seconds - time.perf_counter(), 0))
        self._rested_at = time.perf_counter()

    def _draw(self, started: float, is_ambient: bool = False) -> None:
        self._display.draw(self.scene, self.projection, self._style, started, is_ambient)

    def _handle(self, event: Event) -> None:
        if isinstance(event, Drop):
            self._source.open(event.path)
            return
        match self._user.handle(event):
            case "close":
                self._is_closing = True
            case "style":
                self._next_style()
            case "screenshot":
                self._save_screenshot()
            case "command":
                source, view = self._source, (self.size, self._camera.goal, opaque(self._style))
                print(sharing.render_command(source.path, source.options(), *view), flush=True)
                self._hud.say("The command for this view is in the terminal")

    def _next_style(self) -> None:
        names, old = [*PRESETS], self._style
        now = sharing.preset_of(old)
        name = names[(names.index(now) + 1) % len(names) if now else 0]
        self.style = Style.preset(name, background=old.background, pixel=old.pixel)
        self._hud.say(f"Style: {name}")

    def _save_screenshot(self) -> None:
        pixels = self.read()
        try:
            self._hud.say(f"Saved {sharing.save_screenshot(pixels, self._source.path)}")
        except IsoglError as error:
            self._hud.say(str(error), is_problem=True)

    def _follow_file(self) -> None:
        source, was_opening = self._source, self._source.is_opening
        try:
            if source.poll():
                self._adopt_scene(is_another_file=was_opening)
        except IsoglError as error:
            if was_opening:
                self._hud.say(str(error), is_problem=True)
            else:
                self._hud.problem = str(error)
        self._hud.loading = source.progress

    def _adopt_scene(self, is_another_file: bool) -> None:
        camera, hud = self._camera, self._hud
        camera.scene, hud.selected, hud.hovered, hud.problem = self.scene, None, None, None
        if is_another_file or (self.scene.backdrops and camera.goal.yaw % 360):
            open_view(camera)
        if is_another_file:
            self._window.show(self._source.title)


def show(
    scene: Any,
    projection: Projection | None = None,
    size: Size | None = None,
    on_click: Callable[[Hit | None], object] | None = None,
    on_frame: Callable[[float], object] | None = None,
    *,
    on_hover: Callable[[Hit | None], object] | None = None,
    on_key: Callable[[str], object] | None = None,
    style: Style | str | None = None,
    load_options: dict[str, Any] | None = None,
    adjust: Adjust | None = None,
) -> None:
    """Run a `Viewer` until its window is closed."""
    with Viewer(
        scene,
        projection,
        size,
        on_click,
        on_frame,
        on_hover=on_hover,
        on_key=on_key,
        style=style,
        load_options=load_options,
        adjust=adjust,
    ) as viewer:
        viewer.run()
