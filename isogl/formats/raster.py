"""What the readers of PNG and TIFF share."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from isogl.errors import IsoglError
from isogl.space.arrays import Array

_LUMA = np.array([0.299, 0.587, 0.114])


class _Complaints(logging.Handler):
    """Keeps a library's remarks off stderr, and collects the errors that this thread logs."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.messages: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if threading.get_ident() == self._thread:
            self.messages.append(record.getMessage())


@contextmanager
def strictly(library: str) -> Iterator[None]:
    """Refuses a file in which a library met damage, where it would go on with what is left."""
    logger, complaints = logging.getLogger(library), _Complaints()
    logger.addHandler(complaints)
    try:
        yield
    finally:
        logger.removeHandler(complaints)
    if complaints.messages:
        cause = re.sub(r"<[^>]*> ?", "", complaints.messages[0])
        raise IsoglError(f"the file is damaged or cut short: {cause}")


def brightness(pixels: Array) -> Array:
    """(h, w) values from grey or RGB pixels, masked where an alpha channel is 0."""
    if pixels.ndim == 2:
        return pixels
    channels, grey = pixels.shape[2], pixels[..., 0]
    if channels > 2 and (pixels[..., 1:3] != pixels[..., :1]).any():
        luma = np.einsum("...c,c", pixels[..., :3], _LUMA)
        grey = (luma if pixels.dtype.kind == "f" else luma.round()).astype(pixels.dtype)
    return grey if channels == 3 else np.ma.array(grey, mask=pixels[..., -1] == 0)
