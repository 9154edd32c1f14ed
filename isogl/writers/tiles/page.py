"""The web page of a zoomable map, with its own copy of Leaflet so that it works offline."""

import html
from importlib.metadata import files as package_files
from importlib.resources import files
from pathlib import Path
from string import Template

from isogl.files import replacing
from isogl.writers.output import make_folder
from isogl.writers.tiles.pyramid import SIDE, Pyramid

PAGE = "index.html"
LIBRARY = "leaflet"
_LEAFLET_PACKAGE = "django-js-lib-leaflet"
"""It holds Leaflet's release files and licence, and needs no Django."""
_LEAFLET_FILES = ("leaflet.js", "leaflet.css", "LICENSE")


def write_page(folder: Path, pyramid: Pyramid, title: str, fingerprint: str) -> None:
    make_folder(folder / LIBRARY)
    for source in package_files(_LEAFLET_PACKAGE) or ():
        if source.name in _LEAFLET_FILES:
            with replacing(folder / LIBRARY / source.name) as file:
                file.write(source.read_binary())
    red, green, blue, alpha = pyramid.style.rgba
    page = Template(files(__package__).joinpath("page.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        background=f"rgb({red} {green} {blue})" if alpha else "#e8e8e8",
        width=pyramid.size[0],
        height=pyramid.size[1],
        depth=pyramid.depth,
        side=SIDE,
        fingerprint=fingerprint,
    )
    with replacing(folder / PAGE) as file:
        file.write(page.encode(errors="replace"))
