"""``demographics``: classes that differ in who they are, so that a marker of age passes for one of cancer."""

from oncosift.audit.alone import NOTABLE_AUC, as_clues, auc_alone, by_ridge, side_by_side
from oncosift.audit.chance import beyond_chance, value_chance
from oncosift.audit.finding import Declared, Finding, listed
from oncosift.audit.people import People


def demographics(people: People, declared: Declared) -> list[Finding]:
    if declared.demographics is None:
        return []
    table = declared.demographics.take(people.first)
    values = dict(zip(table.names, table.values.T, strict=True))
    columns = beyond_chance(
        {name: value_chance(values[name], people.y, name in table.levels) for name in values}
    )
    if not columns:
        return []
    clues = side_by_side(as_clues(values[name], name in table.levels) for name in values)
    auc = auc_alone(clues, people.y, by_ridge)
    message = (
        f"Cases and controls differ in {listed(columns)}; demographics alone give AUC {auc:.2f}. Judge a "
        "panel against that and not against 0.5: add an entry under methods with only these features, or "
        "match the controls."
    )
    return [Finding("demographics", columns, auc, False, message)] if auc >= NOTABLE_AUC else []
