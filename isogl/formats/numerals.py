"""Numbers as spreadsheets spell them: with either decimal mark, in groups, or missing."""

import re
from collections.abc import Iterator
from reprlib import repr as brief

import numpy as np

from isogl.errors import IsoglError
from isogl.space.arrays import Array

_MISSING = frozenset({"", "na", "n/a", "#n/a", "#nv", "null", "none"})
_SPACERS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_OTHER = {".": ",", ",": "."}
_NUMERAL = rf"[-+\N{{MINUS SIGN}}]?[\d.,{_SPACERS}]+(?:[eE][-+]?\d+)? *"
_CELL = r"(?<![^\t]){}(?![^\t])"
_MARKED = {
    mark: re.compile(_CELL.format(rf"(?=[^\t]*\d)(?=[^\t]*[{mark}]){_NUMERAL}")) for mark in ".,"
}
"""A cell that holds a number with that mark in it."""
_GROUPED = {
    mark: rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}{_SPACERS}]\d{{3}})+(?:[{other}]\d*)?"
    for mark, other in _OTHER.items()
}
"""A number in which that mark may stand between thousands."""
_WHOLE = re.compile(_CELL.format(r"[-+]?\d+ *"))


class Notation:
    """Reads numbers that have one decimal mark."""

    def __init__(self, decimal: str) -> None:
        self._decimal = decimal
        self._grouped = re.compile(_CELL.format(_GROUPED[_OTHER[decimal]] + " *"))
        self._group_marks = _OTHER[decimal] + _SPACERS
        self._without_marks = str.maketrans("", "", self._group_marks)

    def read(self, row: str) -> tuple[Array, list[int]]:
        """The numbers of cells with tabs between, and the columns that hold words instead.

        Those, and empty cells, are NaN.
        """
        row = row.replace("\N{MINUS SIGN}", "-")
        if any(mark in row for mark in self._group_marks):
            row = self._grouped.sub(lambda match: match[0].translate(self._without_marks), row)
        # What Python would read as a number, but this notation does not, is spoilt.
        row = row.replace(_OTHER[self._decimal], "?").replace("_", "?").replace(self._decimal, ".")
        cells = f"\t{row}\t".replace("\t\t", "\tnan\t").replace("\t\t", "\tnan\t").split("\t")[1:-1]
        try:
            return np.array(cells, float), []
        except ValueError:
            numbers = list(map(_number, cells))
        return np.array(numbers, float), [i for i, number in enumerate(numbers) if number is None]


def _number(cell: str) -> float | None:
    try:
        return np.nan if cell.strip().lower() in _MISSING else float(cell)
    except ValueError:
        return None


def find_notation(rows: dict[int, str], delimiter: str, decimal: str | None) -> Notation:
    """The notation of rows, which are keyed by line. It refuses to guess what 1,234 means."""
    if decimal is not None:
        if decimal not in (".", ","):
            raise IsoglError(f"decimal must be '.' or ',', not {brief(decimal)}")
        return Notation(decimal)
    usual = "," if delimiter == ";" else "."
    unusual = _OTHER[usual]
    doubt = next(_cells_with(unusual, rows), None)
    if doubt is None:
        return Notation(usual)
    for mark in (usual, unusual):
        grouped = re.compile(_GROUPED[mark])
        for _, cell in _cells_with(mark, rows):
            if cell.count(mark) == 1 and not grouped.fullmatch(cell):
                return Notation(mark)
    # A program that writes three decimals gives them to every number.
    if unusual == "." and not any(map(_WHOLE.search, rows.values())):
        return Notation(unusual)
    raise IsoglError(
        f"line {doubt[0]}: the {unusual!r} in {brief(doubt[1])} may mark decimals or thousands; "
        "set the option `decimal` to '.' or ','"
    )


def _cells_with(mark: str, rows: dict[int, str]) -> Iterator[tuple[int, str]]:
    for line, row in rows.items():
        if mark in row:
            yield from ((line, match[0].strip()) for match in _MARKED[mark].finditer(row))
