"""An installed copy has all its files, and works away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
PROGRAM = """
import isogl as iso, isogl_shaders
from isogl.demo import town
iso.export(town(), "town.png", size=(320, 200), style="soft")
iso.export_tiles(iso.Cube((0, 0, 0), 1, "red"), "tiles")
print(iso.__file__, isogl_shaders.__file__, sep="\\n")
"""


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_renders_outside_the_checkout(tmp_path, way):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("isogl", "shaders"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if way == "wheel":
        subprocess.run([*PIP, "wheel", *offline, "-w", tmp_path, source], check=True)
        (what,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
            subprocess.run([*git, *words], check=True, capture_output=True)
        what = f"git+{source.as_uri()}"
    subprocess.run([*PIP, "install", *offline, "--target", site, what], check=True)
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, "-c", PROGRAM]
    paths = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).splitlines()
    assert [Path(path).is_relative_to(site) for path in paths] == [True, True]
    assert len(Image.open(tmp_path / "town.png").getcolors(1 << 20)) > 100
    assert (tmp_path / "tiles" / "index.html").exists()
    assert (site / "bin" / "isogl").exists()
