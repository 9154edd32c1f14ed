import runpy
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[1]


def test_the_pictures_in_the_docs_are_what_the_example_draws(tmp_path):
    """After a change of look, run: python examples/gallery.py docs/images"""
    runpy.run_path(str(ROOT / "examples" / "gallery.py"))["main"](tmp_path)
    paths = sorted(tmp_path.iterdir())
    assert len(paths) == 5
    for path in paths:
        new, published = (
            np.array(Image.open(folder / path.name), int)
            for folder in (tmp_path, ROOT / "docs" / "images")
        )
        assert new.shape == published.shape, path.name
        # Drivers may round light and place edges a little differently.
        assert (np.abs(new - published).max(2) > 8).mean() < 0.005, path.name
