"""isogl: a fast, pixel-exact isometric viewer and renderer.

The public names are listed in `__init__.pyi`. Those beyond the core that every program uses are
imported when first asked for.
"""

import lazy_loader

from isogl.scene import scene as _scene  # noqa: F401
from isogl.shapes import solids as _solids  # noqa: F401
from isogl.shapes import voxels as _voxels  # noqa: F401

__version__ = "0.1.1"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
