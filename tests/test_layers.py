"""Imports run in one direction, and heavy libraries load only where they are used."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "isogl"
LAYERS = [
    "errors",
    "limits",
    "files",
    "space",
    "geometry",
    "shapes",
    "style",
    "scene",
    "formats",
    "gl",
    "offscreen",
    "writers",
    "demo",
    "viewer",
    "cli",
    "__init__",
    "__main__",
]
# `scene.save` and a notebook's picture are methods by the user's wish, and import when called.
SHORTCUTS = {("scene", "isogl.formats.scene_file"), ("scene", "isogl.writers.notebook")}
IMPORTERS = {"moderngl": {"gl", "viewer"}, "glfw": {"viewer"}}


def imports():
    """Each layer with each module that it imports."""
    for path in SOURCE.rglob("*.py"):
        layer = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((layer, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module == "isogl":
                yield from ((layer, f"isogl.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                yield layer, node.module


def test_no_layer_imports_a_later_one():
    upward = {
        (layer, module)
        for layer, module in imports()
        if module.startswith("isogl.") and module != "isogl.__version__"
        if LAYERS.index(module.split(".")[1]) > LAYERS.index(layer)
    }
    assert upward == SHORTCUTS


@pytest.mark.parametrize("library", IMPORTERS)
def test_only_their_own_layers_import_gl_and_glfw(library):
    assert {layer for layer, module in imports() if module == library} == IMPORTERS[library]


@pytest.mark.parametrize(
    ("call", "loaded"),
    [("scene.pick((0, 0))", []), ("iso.Renderer((9, 9)).render(scene)", ["moderngl"])],
)
def test_a_program_loads_only_what_it_needs(call, loaded):
    heavy = [
        "PIL",
        "cmap",
        "glfw",
        "imagecodecs",
        "moderngl",
        "msgspec",
        "shapely",
        "tifffile",
        "tqdm",
        "zstandard",
    ]
    program = f"""
import sys, isogl as iso
scene = iso.Scene([iso.Cube((0, 0, 0), 1, (9, 9, 9))])
{call}
print(*(name for name in {heavy} if name in sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == loaded
