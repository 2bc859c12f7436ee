"""What a cell's text means: a number however it is written, an assay limit, no value, or a word."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from oncosift.cohort import ABOVE, BELOW
from oncosift.data.names import fold

MISSING = re.compile(
    r"|[-–—.?_]+|#?n[./]?a\.?|<na>|-?nan|nat|null|none|nil|missing|unknown|n[./]?d\.?|\\n|filtered|qns"
    r"|not (available|applicable|done|measured|determined|reported|tested)|undetermined|no data"
    r"|#(div/0!|value!|num!|ref!|null!|name\?)"
)
UNPRINTED_LIMITS = {
    BELOW: re.compile(
        r"(<=?|≤|below) ?(l?lo[dqb]|[lm]?dl|min|(detection )?limit|range)|bl?lo?[dq]|bdl|bql|oor ?<"
        r"|(not |un)detect(ed|able)|-inf(inity)?"
    ),
    ABOVE: re.compile(r"(>=?|≥|above) ?(u?lo[dq]|max|limit|range)|alo?q|oor ?>|\+?inf(inity)?"),
}
SIDES = {"": 0, "*": BELOW, "<": BELOW, "≤": BELOW, "**": ABOVE, ">": ABOVE, "≥": ABOVE}
NUMERAL = re.compile(
    r"(?P<side>\*\*?|[<≤>≥]|)=? ?(?P<sign>[-+−–]?)(?P<digits>[.,]?\d[\d.,'’ ]*?)"
    r"(?:e(?P<exponent>[-+]?\d{1,4}))? ?(?P<percent>%?)"
)
UNGROUPED = re.compile(r"\d*[.,]?\d*")
GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,'’ ])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?")
TWO_WAYS = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,])\d{3}")


class Kind:
    """Plain numbers, which NumPy compares much faster than an enum's members."""

    NUMBER, PERCENTAGE, LIMIT, MISSING, AMBIGUOUS, WORD = range(6)


class Meaning(NamedTuple):
    kind: int
    value: float = math.nan
    side: int = 0


def is_missing(text: str) -> bool:
    """For a label or a category, where "none" is an answer."""
    return bool(MISSING.fullmatch(fold(text))) and fold(text) not in ("none", "nil")


def number_text(value: float) -> str:
    return "" if math.isnan(value) else repr(value + 0.0).removesuffix(".0")


@dataclass(frozen=True)
class Notation:
    """How a file means ``1.234`` and ``1,234``, the only numerals that can be read in two ways.

    A mark that is neither ``decimal`` nor ``thousands`` leaves such a cell ambiguous.
    """

    decimal: str = "."
    thousands: str = ""

    @classmethod
    def of(cls, cells: pa.Array, delimiter: str, decimal: str | None) -> "Notation":
        """From the spec's ``decimal``, else from the cells that can be read in one way only."""
        if decimal:
            return cls(decimal, ".,".replace(decimal, ""))
        points, commas = _count_decimals(cells, r"\.", ","), _count_decimals(cells, ",", r"\.")
        if commas > points:
            return cls(",", "" if points else ".")
        if points or delimiter == ",":
            return cls(".", "" if commas else ",")
        return cls("" if delimiter == ";" else ".")

    @property
    def plain(self) -> str:
        """Matches the usual numbers, which are read in bulk. ``007`` and long codes keep their text."""
        fraction = rf"([{self.decimal}]\d+)?" if self.decimal else ""
        return rf"^-?(0|[1-9]\d{{0,14}}){fraction}([eE][-+]?\d\d?)?$"

    def meaning(self, text: str) -> Meaning:
        text = fold(text)
        if numeral := NUMERAL.fullmatch(text):
            return self._numeral(numeral)
        if MISSING.fullmatch(text):
            return Meaning(Kind.MISSING)
        for side, pattern in UNPRINTED_LIMITS.items():
            if pattern.fullmatch(text):
                return Meaning(Kind.LIMIT, side=side)
        return Meaning(Kind.WORD)

    def _numeral(self, numeral: re.Match[str]) -> Meaning:
        digits = numeral["digits"]
        two_ways = None if numeral["exponent"] else TWO_WAYS.fullmatch(digits)
        if two_ways and two_ways["mark"] != self.decimal:
            if two_ways["mark"] != self.thousands:
                return Meaning(Kind.AMBIGUOUS)
            digits = digits.replace(self.thousands, "")
        elif not UNGROUPED.fullmatch(digits):
            if not (grouped := GROUPED.fullmatch(digits)):
                return Meaning(Kind.WORD)
            digits = digits.replace(grouped["mark"], "")
        sign = "" if numeral["sign"] in "+" else "-"
        exponent = int(numeral["exponent"] or 0) - 2 * bool(numeral["percent"])
        value = float(f"{sign}{digits.replace(',', '.')}e{exponent}")
        if math.isinf(value):
            return Meaning(Kind.WORD)
        side = SIDES[numeral["side"]]
        return Meaning(
            Kind.LIMIT if side else Kind.PERCENTAGE if numeral["percent"] else Kind.NUMBER, value, side
        )


def _count_decimals(cells: pa.Array, mark: str, other: str) -> int:
    """The cells which show that ``mark`` is the decimal mark."""
    forms = (
        rf"\d*{mark}(\d\d?|\d{{4,}}|\d+[eE][-+]?\d+)|(0|\d{{4,}}){mark}\d{{3}}"
        rf"|\d{{1,3}}({other}\d{{3}})+({mark}\d+|{other}\d{{3}})"
    )
    return pc.match_substring_regex(cells, rf"^[-+<>*= ]*({forms}) ?%?$").true_count
