"""The kinds of file that hold pixels, and their limits."""

from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.space.arrays import Array, Size
from isogl.writers.output import as_count
from isogl.writers.png import write_png

if TYPE_CHECKING:
    from PIL import Image

LONGEST_SIDE = {
    ".png": limits.IMAGE_SIDE,
    ".webp": 16_383,
    ".jpg": 65_500,
    ".jpeg": 65_500,
    ".gif": 65_535,
    ".apng": limits.IMAGE_SIDE,
}
STILLS = (".png", ".webp", ".jpg", ".jpeg")
JPEG_QUALITY = 92


@dataclass(frozen=True)
class Encoding:
    """A kind of file, by its suffix in lower case, and a quality from 1 to 100 if it is lossy."""

    suffix: str
    quality: int | None = None

    def __post_init__(self) -> None:
        if self.quality is not None and self.suffix not in (".webp", ".jpg", ".jpeg"):
            raise IsoglError(f"a quality applies to .jpg and .webp, not to {self.suffix}")
        if self.quality is not None:
            as_count(self.quality, "quality", 100)

    def check(self, size: Size, frames: int = 1) -> None:
        """Refuse a picture that the format, or the memory that it takes, does not allow."""
        (width, height), longest = size, LONGEST_SIDE[self.suffix]
        if max(size) > longest:
            raise IsoglError(
                f"the picture is {width}x{height} px, but {self.suffix} allows {longest:,} a side"
            )
        if self.suffix != ".png":
            held = 1 if self.suffix == ".apng" else frames
            what = f"pixels in a {self.suffix} file"
            limits.check_limit(what, width * height * held, limits.IMAGE_PIXELS)

    @property
    def webp_options(self) -> dict[str, Any]:
        if self.quality is None:  # for a lossless file, method and quality are effort
            return {"lossless": True, "method": 1, "quality": 0}
        return {"quality": int(self.quality)}

    def write(self, file: BinaryIO, size: Size, bands: Iterable[Array]) -> None:
        """Write a still picture that arrives as (rows, width, 4) uint8 bands, top to bottom."""
        if self.suffix == ".png":
            write_png(file, size, bands)
        elif self.suffix == ".webp":
            save_image(_pasted(bands, "RGBA", size), file, "WEBP", **self.webp_options)
        else:
            quality = int(self.quality or JPEG_QUALITY)
            save_image(_pasted(bands, "RGB", size), file, "JPEG", quality=quality, subsampling=0)


def save_image(image: "Image.Image", file: BinaryIO, kind: str, **options: Any) -> None:
    """Pillow's `save`, by way of memory: given a real file, it can overlook a full disk."""
    encoded = BytesIO()
    image.save(encoded, kind, **options)
    file.write(encoded.getbuffer())


def _pasted(bands: Iterable[Array], mode: str, size: Size) -> "Image.Image":
    """The bands as one image. If the mode has no alpha, they are laid over white."""
    from PIL import Image

    whole, top = Image.new(mode, size, "white"), 0
    for band in bands:
        part = Image.fromarray(np.ascontiguousarray(band))
        whole.paste(part, (0, top), mask=part if mode == "RGB" else None)
        top += len(band)
    return whole
