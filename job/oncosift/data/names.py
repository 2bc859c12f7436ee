"""Matching what a user typed to what a file says, whatever the letter case and spacing."""

import fnmatch
import re
import unicodedata
from collections.abc import Iterable, Sequence

from oncosift.errors import InputError, suggest

INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def clean(text: str) -> str:
    """Without invisible characters, line breaks and spare spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(INVISIBLE))
    return " ".join(text.split())


def fold(text: str) -> str:
    """Equal for two spellings of one name."""
    if text.isascii():
        return " ".join(text.lower().split())
    return unicodedata.normalize("NFKC", clean(text)).casefold()


def reading_order(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts ``bin2`` before ``bin10``."""
    parts = re.split(r"(\d{1,18})", fold(name))
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], name


def is_glob(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[")


def listing(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    shown = ", ".join(repr(name[:60]) for name in names[:most]) or "none"
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


class Names:
    """The columns of ``place``, a file or several."""

    def __init__(self, names: Iterable[str], place: str = "") -> None:
        self.all = dict.fromkeys(names)
        self.place = place
        self._spellings: dict[str, list[str]] = {}
        for name in self.all:
            self._spellings.setdefault(fold(name), []).append(name)

    def find(self, name: str) -> str | None:
        if name in self.all:
            return name
        spellings = self._spellings.get(fold(name), [])
        if len(spellings) > 1:
            raise InputError(
                f"{self.place}: {name!r} could be {listing(spellings)}. Spell it as one of them."
            )
        return spellings[0] if spellings else None

    def require(self, name: str, key: str) -> str:
        """The column that the spec's ``key`` names."""
        found = self.find(name)
        if found is None:
            raise self.absent(name, key)
        return found

    def exact(self, patterns: Iterable[str]) -> list[str]:
        """The columns that are named outright."""
        return [found for pattern in patterns if (found := self.find(pattern)) is not None]

    def match(self, patterns: Sequence[str], key: str | None = None, spare_globs: bool = False) -> list[str]:
        """The columns that names or globs match. With ``key``, a pattern that matches none is refused."""
        matched: list[str] = []
        for pattern in patterns:
            found = self.exact([pattern])
            if not found and is_glob(pattern):
                # Brackets in a header are usually units, so a glob is also tried with them as they stand.
                readings = {fold(pattern), fold(pattern).replace("[", "[[]")}
                glob = re.compile("|".join(map(fnmatch.translate, readings)))
                found = [n for folded, names in self._spellings.items() if glob.match(folded) for n in names]
            if key and not found and not (spare_globs and is_glob(pattern)):
                raise self.absent(pattern, key)
            matched += found
        return list(dict.fromkeys(matched))

    def absent(self, name: str, key: str) -> InputError:
        with_unit = [each for each in self.all if re.match(rf"{re.escape(fold(name))} ?[(\[]", fold(each))]
        hint = f" Did you mean {with_unit[0]!r}?" if with_unit else suggest(name, self.all)
        hint = hint or f" The columns are {listing(filter(None, self.all))}."
        return InputError(f"{self.place}: no column matches {name!r}, which {key} names.{hint}")
