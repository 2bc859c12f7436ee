"""CSV that a spreadsheet opens without running anything."""

import csv
import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# A lone sign or a signed number starts like a formula, but is not run as one.
FORMULA = re.compile(r"\s*(?![+-]+\Z|[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)[=+\-@]")


def csv_bytes(frame: "pd.DataFrame") -> bytes:
    """UTF-8 without the index. Text that would run as a formula gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    quoting: Any = csv.QUOTE_MINIMAL
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        texts = [cell for cell in frame[name].unique() if isinstance(cell, str)]
        if any(map(FORMULA.match, texts)):
            safe[name] = frame[name].astype(object).map(_as_text)
        if any("\r" in text for text in texts):
            # The csv module leaves a bare carriage return unquoted, and a spreadsheet starts a row there.
            quoting = csv.QUOTE_NONNUMERIC
    return safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\n", quoting=quoting).encode()


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
