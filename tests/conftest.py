import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of real files and reference pictures that lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "corpus").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is absent")
    return folder


@pytest.fixture
def nothing_is_slight(monkeypatch):
    """Small frames are drawn as large ones are, so that they are quick tests of those."""
    monkeypatch.setattr("isogl.gl.compositor._SLIGHT_ROWS", 0)
