"""Heightmaps in CSV files, as spreadsheets and data frames save them."""

import csv
import re
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.arrays import shape_from
from isogl.formats.numerals import find_notation
from isogl.formats.source import opened
from isogl.limits import check_limit
from isogl.scene.scene import Scene
from isogl.space.arrays import Array

CSV_BYTES = 2**29
LINES = 200_000
LINE_LENGTH = 2**24
_DELIMITERS = "\t;,| "
"""In order of precedence: a comma beside a semicolon is a decimal mark."""
_COMMENT = "# "
"""As numpy starts a header or a footer."""
_POINT_HEADER = re.compile(r"(x\ty|y\tx|lon\w*\tlat\w*|lat\w*\tlon\w*)\t\w+", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_LETTER = re.compile(r"[A-DF-Za-df-z]")
_DIGIT = re.compile(r"\d")
_MARK = re.compile(r"[.,]")


class _Row(NamedTuple):
    line: int
    text: str
    """The cells, with tabs between."""
    numbers: Array
    """NaN for an empty cell or a word"""
    words: list[int]
    """The columns that hold words."""

    @property
    def filled(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.numbers)))

    @property
    def width(self) -> int:
        """The cells up to the last that is not empty."""
        text = self.text.rstrip()
        return text.count("\t") + 1 if text else 0

    @property
    def is_holes(self) -> bool:
        """Whether it holds marks such as NaN, and nothing else."""
        return self.width > 0 and not self.filled and not self.words

    @property
    def has_empty_corner(self) -> bool:
        return self.text.startswith("\t") and self.width > 0

    def is_header_of(self, width: int) -> bool:
        return len(self.words) + self.filled + self.has_empty_corner >= width

    def refusal(self, column: int) -> IsoglError:
        cell = brief(self.text.split("\t")[column].strip())
        return IsoglError(f"line {self.line}, column {column + 1}: {cell} is not a number")


def read_spreadsheet(
    path: PathLike, decimal: str | None = None, header: bool | None = None, **options: Any
) -> Scene:
    """A heightmap of the grid of numbers in a file. Titles and labels around it are left out."""
    with opened(path, CSV_BYTES) as file:
        if not isinstance(header, bool | None):
            raise IsoglError(f"header must be True or False, not {brief(header)}")
        # Only the numbers matter, and they read the same in every 8-bit encoding.
        texts, delimiter = _split(file.read().decode("utf-8-sig", "replace"))
        notation = find_notation(texts, delimiter, decimal)
        rows = [_Row(line, text, *notation.read(text)) for line, text in texts.items()]
        return Scene([shape_from(_grid(rows, header), **options)])


def _split(text: str) -> tuple[dict[int, str], str]:
    """The rows by their line numbers, with tabs between cells; and the file's own delimiter."""
    if "\0" in text:
        raise IsoglError("this is UTF-16 or not text at all; save it as CSV in UTF-8")
    check_limit("lines", max(text.count("\n"), text.count("\r")), LINES)
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    check_limit("characters in a line", max(map(len, lines)), LINE_LENGTH)
    lines = ["" if line.startswith(_COMMENT) else line for line in lines]
    delimiter = _delimiter(lines)
    reader = csv.reader(
        (line.strip(" ") for line in lines), delimiter=delimiter, skipinitialspace=True
    )
    numbered = ((reader.line_num, "\t".join(cells)) for cells in reader if cells)
    try:
        return dict(numbered), delimiter
    except csv.Error as error:
        raise IsoglError(f"line {reader.line_num}: {error}") from error


def _delimiter(lines: list[str]) -> str:
    """Judged by a line from the midst of the numbers, since titles may hold any mark."""
    with_digits = [line for line in lines if _DIGIT.search(line)] or [""]
    plain = [line for line in with_digits if not _LETTER.search(line)] or with_digits
    sample = _QUOTED.sub("0", plain[len(plain) // 2]).strip(" ")
    return next((mark for mark in _DELIMITERS if mark in sample), ",")


def _grid(rows: list[_Row], header: bool | None) -> Array:
    """The block of numbers below the titles and headers, beside the row labels, above the notes."""
    if header is not False and _starts_with_a_lone_number(rows):
        if header is None:
            raise IsoglError(
                f"line {rows[0].line} holds one number, so it may be a title or heights with "
                "holes; set the option `header` to yes (True) or no (False)"
            )
        title = rows[0]._replace(numbers=rows[0].numbers * np.nan, words=[0])
        return _grid([title, *rows[1:]], False)
    numeric = [row for row in rows if row.filled]
    if not numeric:
        raise IsoglError("it holds no numbers")
    is_named = all(
        row.words[:1] == [0] for row in numeric[numeric[0].has_empty_corner :] or numeric
    )
    above, body = _headers_and_body(rows, int(is_named))
    grid = np.array([row.numbers for row in body])
    if above and _POINT_HEADER.fullmatch(above[-1].text) and len(grid) > 3 and header is None:
        raise IsoglError(
            f"line {above[-1].line} heads a list of points, but a heightmap is a grid with one row "
            "of heights on each line; if it is one, set the option `header` to yes (True)"
        )
    has_axes = [_is_axis(row, grid, is_named) for row in above]
    if is_named:
        return grid[int(body[0].has_empty_corner) :, 1:]
    if body[0].has_empty_corner and _has_numbered_edges(grid, body[0].line):
        return grid[1:, 1:]
    # A data frame leaves the header of its index empty.
    has_index = above and above[-1].has_empty_corner and above[-1].is_header_of(grid.shape[1])
    if has_index or any(has_axes):
        return grid[:, 1:]
    if above and above[-1].is_header_of(grid.shape[1]):
        return grid
    return grid[1:] if (_numbers_the_columns(body) if header is None else header) else grid


def _starts_with_a_lone_number(rows: list[_Row]) -> bool:
    """Whether the first row may be a title such as a year, since no other has an empty cell."""
    others = [row for row in rows[1:] if row.filled]
    if not others or (rows[0].filled, rows[0].width) != (1, 1):
        return False
    width = max(row.width for row in others)
    return width > 2 and all(
        row.width == width and "\t\t" not in f"\t{row.text.rstrip()}" for row in others
    )


def _headers_and_body(rows: list[_Row], first_column: int) -> tuple[list[_Row], list[_Row]]:
    """The rows above the numbers, and the rows of numbers, all of one length."""
    rows = rows[: max(i for i, row in enumerate(rows) if row.filled or row.is_holes) + 1]
    start = next((i for i, r in enumerate(rows) if r.filled and not r.words[first_column:]), None)
    if start is None:
        first = next(row for row in rows if row.filled)
        raise first.refusal(first.words[first_column])
    width = max(row.width for row in rows[start:])
    # Empty rows at the top are holes, unless they only set a title apart.
    top = max((i + 1 for i, row in enumerate(rows[:start]) if row.words), default=0)
    if top and not rows[top - 1].is_header_of(width):
        start = next(i for i in range(top, start + 1) if rows[i].width)
    else:
        start = top
    body = [row for row in rows[start:] if row.width or len(row.numbers) >= width]
    for row in body:
        if strays := [column for column in row.words if column >= first_column]:
            raise row.refusal(strays[0])
        if (count := len(row.numbers)) < width:
            raise IsoglError(f"line {row.line} has {count} cell(s), but others have {width}")
    return rows[:top], [row._replace(numbers=row.numbers[:width]) for row in body]


def _is_axis(header: _Row, grid: Array, is_named: bool) -> bool:
    """Whether a header is a word and then coordinates. Data with a slip in it is refused."""
    if header.filled <= len(header.words) or header.width < grid.shape[1]:
        return False
    is_axis = header.words == [0] and _is_monotonic(header.numbers[1 : header.width])
    if not (is_axis and (is_named or _is_monotonic(grid[:, 0]))):
        raise header.refusal(header.words[-1])
    return True


def _has_numbered_edges(grid: Array, line: int) -> bool:
    """Whether the first row and column only count the others, as a data frame's do."""
    edges = grid[0, 1:], grid[1:, 0]
    if min(grid.shape) > 2 and all(np.array_equal(edge, np.arange(len(edge))) for edge in edges):
        return True
    are_spaced = min(grid.shape) > 3 and all(map(_is_even, edges))
    if are_spaced and not (_is_even(grid[1]) and _is_even(grid[:, 1])):
        raise IsoglError(
            f"line {line} and column 1 may be heights or coordinates; in their empty corner "
            "write NaN for heights, or any word for coordinates"
        )
    return False


def _numbers_the_columns(body: list[_Row]) -> bool:
    """Whether the first row is a header of numbers, such as a data frame's 0,1,2, or years."""
    first, rest = body[0], body[1:]
    start, width = first.numbers[0], len(first.numbers)
    if not (rest and width > 2 and _is_even(first.numbers)) or _MARK.search(first.text):
        return False
    counts = start in (0, 1) and first.numbers[1] == start + 1
    stands_out = width > 4 and not _is_even(rest[0].numbers)
    if all(len(_MARK.findall(row.text)) >= row.filled for row in rest):
        # A program that writes 7.0 for a height did not write these as heights.
        marks_whole = any((np.floor(row.numbers) == row.numbers).any() for row in rest)
        return marks_whole or stands_out or bool(counts and start == 0)
    if counts and stands_out:
        raise IsoglError(
            f"line {first.line} counts the columns, so it may be a header or heights; "
            "set the option `header` to yes (True) or no (False)"
        )
    return False


def _is_monotonic(numbers: Array) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all() or (numbers[1:] < numbers[:-1]).all())


def _is_even(numbers: Array) -> bool:
    """Whether they rise or fall in equal steps."""
    with np.errstate(all="ignore"):
        steps = np.diff(numbers)
        return _is_monotonic(numbers) and bool(np.allclose(steps, steps[0], atol=0))
