"""Every example and every block of code in the docs runs, and every link leads somewhere."""

import doctest
import re
import runpy
import shlex
import sys
from importlib import import_module
from pathlib import Path

import pytest
from desktop import display  # noqa: F401
from vox_files import model, vox

import isogl as iso
from isogl.cli.arguments import parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture
def windows(display, monkeypatch, tmp_path):  # noqa: F811
    """Makes a window close itself after a few frames. Gives the pictures that they showed."""
    shown = []

    def run(viewer):
        for _ in range(4):
            viewer.step()
        shown.append(viewer.read())
        viewer.close()

    monkeypatch.setattr(iso.Viewer, "run", run)
    monkeypatch.chdir(tmp_path)
    return shown


@each_page
def test_python_blocks_run(page, windows):
    frames = [model((2, 2, 4), [(0, 0, height, 1)]) for height in range(4)]
    for name in ("castle.vox", "walk.vox"):
        Path(name).write_bytes(vox(*frames))
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert all(picture.std() > 0 for picture in windows)


@each_page
def test_commands_are_understood(page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if line.startswith("isogl "):
            assert parse(shlex.split(line, comments=True)[1:])


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_api_page_has_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in iso.__all__ if not re.search(rf"`{name}\b", page)] == []


def test_docstring_examples_hold():
    paths = [path for path in (ROOT / "isogl").rglob("*.py") if ">>>" in path.read_text("utf-8")]
    assert paths
    for path in paths:
        module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        assert not doctest.testmod(module).failed


@pytest.mark.parametrize(
    "name",
    [path.name for path in sorted((ROOT / "examples").glob("*.py")) if path.stem != "gallery"],
)
def test_an_example_shows_a_picture(name, windows, monkeypatch):
    """test_gallery.py runs the one example that opens no window."""
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    (picture,) = windows
    assert picture[..., :3].std((0, 1)).min() > 5
