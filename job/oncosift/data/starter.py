"""A commented spec for a user's own files, with a role proposed for each column."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from oncosift import storage
from oncosift.audit import Declared, blocking_findings
from oncosift.cohort import Columns
from oncosift.data.aside import paperwork
from oncosift.data.dataset import View, dataset_of
from oncosift.data.guess import Hints, guess_data, sureness
from oncosift.data.join import Joined, join_files
from oncosift.data.names import clean, listing
from oncosift.data.numerals import Kind
from oncosift.data.settings import Data, File
from oncosift.data.shapes import Frame
from oncosift.errors import InputError

# Role, the words in a column's name that suggest it, and the most levels that it may have.
ROLES = {
    "batch": (r"\b(batch|plate|site|cent(er|re)|hospital|run|flow ?cell)( ?(id|no|number))?$", 500),
    "subgroups": (r"stage|histo(logy|path)|subtype|(cancer|tumou?r) type", 30),
    "demographics": (r"^(age|sex|gender|race|ethnicity|bmi)\b|^smok", np.inf),
}
PERSON = r"^(patient|subject|person|participant|donor)( ?id)?( #)?$"
VERDICT = r"predict|^detected|test result|regression score|verdict|^(split|fold|cohort)\b|surviv|follow ?up"
ID = r"\bid$"
TELLING_NAME = "|".join([PERSON, ID, VERDICT, *(words for words, _ in ROLES.values())])
MAX_SAMPLES_EACH = 20


@dataclass
class _Proposal:
    roles: dict[str, list[str]] = field(default_factory=lambda: {role: [] for role in ("group", *ROLES)})
    reasons: dict[str, str] = field(default_factory=dict)

    def applied(self, data: Data) -> Data:
        single = {role: next(iter(self.roles[role]), None) for role in ("group", "batch")}
        return Data.model_validate(dict(data) | self.roles | single | {"ignore": list(self.reasons)})


def write_starter(paths: Sequence[str], out: Path, hints: Hints) -> None:
    """The spec has been read and audited with its data before it is written."""
    if out.exists():
        raise InputError(f"{out} exists, and is left as it is. Give --out another name.")
    data = guess_data([storage.beside("spec.yaml", path) for path in paths], hints)
    joined = join_files(data, data.id, [data.label.column])
    proposal = _propose(joined, data)
    dataset = dataset_of(joined, proposal.applied(data))
    for name in joined.scalars.exact(dataset.flow["columns_set_aside"]):
        proposal.reasons |= paperwork(joined.table({name: name}, joined.ids, {}))
    declared = Declared(demographics=dataset.demographics.take(np.flatnonzero(dataset.design.y >= 0)))
    for finding in blocking_findings(dataset.cohort(View()), declared):
        proposal.reasons |= dict.fromkeys(finding.columns, "restates the label")
    text = _spec(proposal.applied(data), proposal.reasons, dataset.flow, out)
    storage.write_output(str(out), text.encode())


def _propose(joined: Joined, data: Data) -> _Proposal:
    proposal = _Proposal()
    remarks = {name for frame in joined.tables for name in frame.remarks}
    odd = [_odd_columns(frame) for frame in joined.frames]
    for name, ((file, position), *copies) in joined.places.items():
        if name in (data.id, data.label.column):
            continue
        if not (copies or odd[file][position] or sureness(name, [TELLING_NAME])):
            continue
        try:
            if file >= len(joined.tables):
                joined.sample_set(file, {name: name}, joined.ids, {})
            elif role := _role(name, joined, proposal):
                proposal.roles[role].append(name)
                if role == "demographics":
                    joined.table({name: name}, joined.ids, {})
            elif name not in remarks and (reason := _doubt(name, joined.table({name: name}, joined.ids, {}))):
                proposal.reasons[name] = reason
        except InputError as error:
            proposal.roles["demographics"] = [n for n in proposal.roles["demographics"] if n != name]
            proposal.reasons[name] = "unreadable: " + str(error).removeprefix(f"{joined.frames[file].path}: ")
    return proposal


def _odd_columns(frame: Frame) -> np.ndarray:
    """False for the bulk of a wide table: columns of measurements, and not of words or running numbers."""
    cells = frame.cells
    counts_up = np.ptp(cells.values, axis=0) == len(cells) - 1 if len(cells) else False
    return cells.holding(Kind.WORD, Kind.PERCENTAGE, Kind.AMBIGUOUS).sum(axis=0).astype(bool) | counts_up


def _role(name: str, joined: Joined, proposal: _Proposal) -> str | None:
    if not sureness(name, [PERSON, *(words for words, _ in ROLES.values())]):
        return None
    sizes = np.bincount(joined.column(name, joined.ids).distinct()[1])
    if sureness(name, [PERSON]) and 1 < sizes.max() <= MAX_SAMPLES_EACH and not proposal.roles["group"]:
        return "group"
    for role, (words, most) in ROLES.items():
        taken = role == "batch" and proposal.roles[role]
        if sureness(name, [words]) and 1 < len(sizes) <= most and not taken:
            return role
    return None


def _doubt(name: str, column: Columns) -> str | None:
    values = np.sort(column.values[:, 0])
    if reason := paperwork(column).get(name):
        return reason
    if not column.levels and len(values) > 2 and (np.diff(values) == 1).all():
        return "a running number"
    if sureness(name, [PERSON, ID]):
        return "an id"
    if sureness(name, [VERDICT]):
        return "by its name, not known when the blood is drawn"
    return None


def _yaml(value: object) -> str:
    """JSON is YAML, and keeps any name as text."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda mark: f"\\u{ord(mark[0]):04x}", text)


def _comment(text: str) -> str:
    return "  # " + "".join(filter(str.isprintable, clean(text)))


def _entry(file: File, out: Path) -> list[str]:
    keys = file.model_dump(exclude_defaults=True)
    if not file.path.startswith(storage.S3):
        keys["path"] = os.path.relpath(file.path, out.absolute().parent)
    comments = {"missing": _comment("words among numbers, read as empty cells")}
    return [
        f"    {' ' if k else '-'} {key}: {_yaml(value)}{comments.get(key, '')}"
        for k, (key, value) in enumerate(keys.items())
    ]


def _spec(data: Data, reasons: dict[str, str], flow: dict, out: Path) -> str:
    cases = listing(each["value"] for each in flow["labels"] if each["class"] == 1)
    lines = [
        "# Proposed by `oncosift init` from names and values. Check each line, above all the label;",
        "# then `oncosift check` audits the data and `oncosift run` runs the study.",
        f"name: {_yaml(Path(data.tables[0].path).name.split('.')[0] or 'study')}",
        f"output: {_yaml('results' if out.stem == 'spec' else f'results-{out.stem}')}  # or s3://bucket/prefix",
        "data:",
        f"  id: {_yaml(data.id)}",
        "  label:",
        f"    column: {_yaml(data.label.column)}",
        f"    negative: {_yaml(data.label.negative)}"
        + _comment(f"{flow['controls']} controls; the {flow['cases']} cases are {cases}"),
        "    # positive: []  # with both lists, samples in neither are left out",
        "  tables:  # one value per sample and column, joined on the id",
        *(line for file in data.tables for line in _entry(file, out)),
        *(["  sets:  # any number of rows per sample"] if data.sets else []),
        *(line for file in data.sets for line in _entry(file, out)),
        '  features: ["*"]  # names or globs',
        f"  ignore:{'' if reasons else ' []'}  # not modelled",
        *(f"    - {_yaml(name)}{_comment(reason)}" for name, reason in reasons.items()),
        f"  subgroups: {_yaml(data.subgroups)}  # reported on, not modelled",
        f"  demographics: {_yaml(data.demographics)}  # modelled, and audited as confounders",
        f"  group: {_yaml(data.group)}  # the column of the person, where some gave several samples",
        f"  batch: {_yaml(data.batch)}  # the column of the site or plate: audited, not modelled",
        "validation:",
        f"  folds: {max(2, min(5, flow['cases'] // 2, flow['controls'] // 2))}",
        "methods:",
        "  auto: {}  # or autocancer, decancer; for a quick first look, auto: {trials: 8}",
    ]
    return "\n".join(lines) + "\n"
