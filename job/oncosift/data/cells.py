"""A file's cells at nine bytes each, so that a wide matrix is never held as text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oncosift.data.names import clean
from oncosift.data.numerals import Notation, number_text


class Vocabulary:
    """The distinct texts in one file, other than plain numbers."""

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.words: list[str] = []
        self._codes: dict[str, int] = {}
        self._meanings = np.empty((0, 3))

    def code(self, text: str) -> int:
        word = clean(text)
        code = self._codes.setdefault(word, len(self.words))
        if code == len(self.words):
            self.words.append(word)
        return code

    def meanings(self) -> np.ndarray:
        """(words, 3): each word's kind, value and side of censoring."""
        if fresh := self.words[len(self._meanings) :]:
            flat = np.fromiter(chain.from_iterable(map(self.notation.meaning, fresh)), float)
            self._meanings = np.vstack([self._meanings, flat.reshape(-1, 3)])
        return self._meanings

    def encode(self, texts: pa.Array, verbatim: np.ndarray) -> "Cells":
        """Trimmed ``texts``, row after row. ``verbatim`` marks the columns whose numbers are names."""
        plain = pc.match_substring_regex(texts, self.notation.plain).to_numpy(zero_copy_only=False)
        plain = (plain.reshape(-1, len(verbatim)) & ~verbatim).ravel()
        is_word = ~plain & (pc.binary_length(texts).to_numpy() > 0)
        numbers = texts.filter(plain)
        if self.notation.decimal == ",":
            numbers = pc.replace_substring(numbers, ",", ".")
        values = np.full(len(texts), np.nan)
        values[plain] = pc.cast(numbers, pa.float64()).to_numpy()
        words = texts.filter(is_word).dictionary_encode()
        codes = np.array([self.code(word) for word in words.dictionary.to_pylist()])
        values[is_word] = codes[words.indices.to_numpy()]
        return Cells(values.reshape(-1, len(verbatim)), is_word.reshape(-1, len(verbatim)), self)


@dataclass(frozen=True)
class Cells:
    """``values`` holds a number, NaN for an empty cell or, where ``is_word``, a code in the vocabulary."""

    values: np.ndarray
    is_word: np.ndarray
    vocabulary: Vocabulary

    @classmethod
    def empty(cls, rows: int, columns: int, vocabulary: Vocabulary) -> "Cells":
        return cls(np.full((rows, columns), np.nan), np.zeros((rows, columns), bool), vocabulary)

    @classmethod
    def stack(cls, parts: Sequence["Cells"], axis: int = 0) -> "Cells":
        values = np.concatenate([part.values for part in parts], axis)
        return cls(values, np.concatenate([part.is_word for part in parts], axis), parts[0].vocabulary)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> "Cells":
        return replace(self, values=self.values[index], is_word=self.is_word[index])

    def __setitem__(self, index: Any, cells: "Cells") -> None:
        self.values[index], self.is_word[index] = cells.values, cells.is_word

    def transposed(self) -> "Cells":
        return replace(self, values=self.values.T, is_word=self.is_word.T)

    @property
    def filled(self) -> np.ndarray:
        return ~np.isnan(self.values)

    def meanings(self) -> np.ndarray:
        """(3, words): the kind, value and side of censoring of each cell that is a word."""
        return self.vocabulary.meanings()[self.values[self.is_word].astype(int)].T

    def holding(self, *kinds: int) -> np.ndarray:
        """Which cells are words of these kinds."""
        found = np.zeros_like(self.is_word)
        found[self.is_word] = np.isin(self.meanings()[0], kinds)
        return found

    def distinct(self) -> tuple[list[str], np.ndarray]:
        """One column's different texts, and each cell's position among them."""
        position = np.empty(len(self), int)
        codes, position[self.is_word] = np.unique(self.values[self.is_word], return_inverse=True)
        numbers, among_numbers = np.unique(self.values[~self.is_word], return_inverse=True)
        position[~self.is_word] = len(codes) + among_numbers
        words = [self.vocabulary.words[int(code)] for code in codes.tolist()]
        return words + [number_text(number) for number in numbers.tolist()], position

    def text(self) -> np.ndarray:
        """One column as an array of ``str`` objects."""
        texts, position = self.distinct()
        return np.array(texts, object)[position]
