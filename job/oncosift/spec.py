"""The spec: one typed, frozen description of a study, and how it is read from YAML."""

import copy
import os
import re
from collections.abc import Hashable, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import yaml
from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationError, field_validator, model_validator
from pydantic.json_schema import models_json_schema

from oncosift import learners, methods, storage
from oncosift.data.settings import Data, Files
from oncosift.errors import InputError, suggest
from oncosift.methods import MethodSettings
from oncosift.settings import OneOrMore, Settings

# Names become folders, object keys and job names.
NAME = r"^\w[\w.+ -]{0,99}$"


class Validation(Settings):
    """How performance is estimated. Give at most one of `folds`, `folds_file`, `holdout` and `by_batch`."""

    folds: int | None = Field(None, ge=2, le=1000, description="Stratified outer folds. Default: 5.")
    folds_file: str | None = Field(None, description="A CSV of `sample,fold`.")
    holdout: float | None = Field(None, gt=0, lt=1, description="The share of people in one test set.")
    by_batch: bool = Field(False, description="Hold out whole values of `data.batch`.")
    stratify: OneOrMore[str] = Field((), description="Columns to balance beside the label's own values.")
    seeds: OneOrMore[int] = Field((0,), description="Each seed repeats the study, with new folds if drawn.")
    specificity: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="Where the threshold is locked. The default suits the number of controls.",
    )

    @model_validator(mode="after")
    def _one_design(self) -> Self:
        given = [key for key in ("folds", "folds_file", "holdout", "by_batch") if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} exclude each other. Keep one, and set the rest to null.")
        if not self.seeds or len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds must hold at least one number, and none twice.")
        return self


class Tracking(Settings):
    """Where runs are mirrored."""

    uri: str | None = Field(
        None,
        description="MLflow's URI, or `off`. Default: `MLFLOW_TRACKING_URI`, else SQLite in a local output.",
    )

    def given_uri(self) -> str:
        """The spec's, else the environment's, else nothing."""
        return self.uri or os.environ.get("MLFLOW_TRACKING_URI", "")


class Report(Settings):
    """What the summary and the report assume."""

    prevalence: float = Field(0.01, gt=0, lt=1, description="The screening prevalence for PPV and NPV.")
    gene_sets: str | None = Field(None, description="A GMT file for pathway enrichment.")


def _typed_entry(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    kind = str(entry["kind"])
    if kind in learners.MODULES:
        return _typed_entry({"learner": kind} | entry | {"kind": "baseline"})
    if kind not in methods.MODULES:
        kinds = [*methods.MODULES, *learners.MODULES]
        raise ValueError(
            f"unknown kind {kind!r}.{suggest(kind, kinds)} Set 'kind' to one of: {', '.join(kinds)}."
        )
    return methods.method(kind).settings.model_validate(entry)


class Spec(Settings):
    """A study."""

    name: str = Field(
        description="The study's name, and its MLflow experiment's.", min_length=1, max_length=200
    )
    output: str = Field(description="The folder or `s3://` prefix for results.", min_length=1)
    data: Data
    external: Files | None = Field(None, description="A cohort that only the final model scores.")
    validation: Validation = Validation()
    methods: dict[str, Annotated[SerializeAsAny[MethodSettings], BeforeValidator(_typed_entry)]] = Field(
        {"auto": {}},
        validate_default=True,
        min_length=1,
        description="What to run, by the name that its results get.",
    )
    report: Report = Report()
    tracking: Tracking = Tracking()
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="`cuda` fails where there is none.")

    @field_validator("methods", mode="before")
    @classmethod
    def _kind_defaults_to_name(cls, entries: Any) -> Any:
        if not isinstance(entries, dict):
            return entries
        for name in entries:
            if not re.fullmatch(NAME, str(name)):
                raise ValueError(f"{name!r} cannot name a folder. Use letters, digits, spaces and . _ + -")
        return {
            name: {"kind": name} | (entry or {}) if isinstance(entry, dict | None) else entry
            for name, entry in entries.items()
        }

    @model_validator(mode="after")
    def _batches_are_named(self) -> Self:
        if self.validation.by_batch and not self.data.batch:
            raise ValueError("validation.by_batch needs data.batch: the column of the site or plate.")
        return self

    def plain(self) -> dict[str, Any]:
        """JSON that ``Spec.model_validate`` reads back."""
        return self.model_dump(mode="json")


def json_schema() -> dict[str, Any]:
    """The spec's schema, in which an entry under ``methods`` is any one method's settings."""
    kinds: list[type[Settings]] = [methods.method(kind).settings for kind in methods.MODULES]
    roots, shared = models_json_schema([(Spec, "validation"), *((kind, "validation") for kind in kinds)])
    del shared["$defs"]["MethodSettings"]
    schema = shared["$defs"].pop("Spec") | shared
    entries = [roots[kind, "validation"] for kind in kinds]
    schema["properties"]["methods"]["additionalProperties"] = {"anyOf": [*entries, {"type": "null"}]}
    return schema


def input_slots(plain: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """Every place in ``Spec.plain()`` that names an input file, as its block and key."""
    cohorts = [plain["data"], *([plain["external"]] if plain["external"] else [])]
    slots = [(file, "path") for cohort in cohorts for file in (*cohort["tables"], *cohort["sets"])]
    slots += [(plain["validation"], "folds_file"), (plain["report"], "gene_sets")]
    return [(block, key) for block, key in slots if block[key]]


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the spec's types to read, and refuses a repeated key."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _parse(text: str | bytes, origin: str) -> Any:
    try:
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{origin}{line}: {error.problem}. "
            "Check the indentation, and quote names that hold * : # or a comma."
        ) from None
    except yaml.YAMLError as error:
        raise InputError(
            f"{origin} is not YAML text: {str(error).splitlines()[0]}. "
            "Save a spec as UTF-8; for a table, `oncosift init TABLE` writes one."
        ) from None


def _override(raw: dict[str, Any], assignment: str) -> None:
    path, equals, text = assignment.partition("=")
    if not equals or not path:
        raise InputError(
            f"--set {assignment!r} has no value. Write key.path=value, such as validation.folds=3."
        )
    *steps, last = path.split(".")
    block: Any = raw
    try:
        for step in steps:
            key = int(step) if isinstance(block, list) else step
            inner = block.get(key) if isinstance(block, dict) else block[key]
            block[key] = copy.copy(inner or {})  # a YAML anchor may share it with other places
            block = block[key]
        block[int(last) if isinstance(block, list) else last] = _parse(text, f"--set {path}")
    except InputError:
        raise
    except (IndexError, TypeError, ValueError):
        raise InputError(f"--set {path}: the spec has no such place. A list's items count from 0.") from None


def _explain(error: ValidationError, origin: str) -> InputError:
    problems = error.errors()
    places = [problem["loc"] for problem in problems]
    lines = []
    for problem in problems:
        place = problem["loc"]
        if any(other != place and other[: len(place)] == place for other in places):
            continue  # a list that is too short only because its item is wrong
        if problem["type"] == "missing":
            message = "this key is required. Add it."
        elif problem["type"] == "value_error":
            message = str(problem["ctx"]["error"])
        else:
            message = f"{problem['msg']} (got {repr(problem['input'])[:80]})."
        lines.append(f"{origin}: {'.'.join(map(str, place))}{': ' if place else ''}{message}")
    return InputError("\n".join(lines))


def load_spec(location: Any, overrides: Sequence[str] = ()) -> Spec:
    """Read a local or ``s3://`` spec, apply ``key.path=value`` overrides and make its paths absolute."""
    origin = str(location)
    raw = _parse(storage.read_input(origin), origin)
    if not isinstance(raw, dict):
        raise InputError(f"{origin} is not a spec: it has no keys. `oncosift init TABLE` writes one.")
    for assignment in overrides:
        _override(raw, assignment)
    try:
        plain = Spec.model_validate(raw).plain()
    except ValidationError as error:
        raise _explain(error, origin) from None
    for block, key in [*input_slots(plain), (plain, "output")]:
        block[key] = storage.beside(origin, block[key])
    return Spec.model_validate(plain)
