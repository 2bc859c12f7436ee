"""Whether planted genes reach the top of the rankings, and how a study's top genes overlap AutoCancer's.

    python benchmarks/report_genes.py               # simulated cohorts
    python benchmarks/report_genes.py SUMMARY.json  # an NSCLC study

DRIVER is in 45% of cases and 5% of controls, and PASSENGER in 25% of both. LEFT and RIGHT are each in 35% of
both classes, together in cases and apart in controls: only the pair says anything.
"""

import json
import sys
from pathlib import Path

import numpy as np

from oncosift.cohort import Cohort, Columns, SampleSet
from oncosift.explain import explain
from oncosift.explain.effects import Carriers
from oncosift.explain.genes import gene_rankings
from oncosift.explain.rankings import Folds
from oncosift.methods import Context, method
from oncosift.seeds import Seed
from oncosift.splits import k_fold

GENES = ("DRIVER", *(f"G{k:02d}" for k in range(30)), "LEFT", "PASSENGER", "RIGHT")
METHODS = {
    "forest": ("baseline", {"learner": "forest", "trials": 1}),
    "auto": ("auto", {"trials": 10}),
    "autocancer": ("autocancer", {"trials": 12, "inner_folds": 3, "copies": 2, "select_features": False}),
}
# Those that Liu et al. (iScience 2024) name among their top 50.
NAMED = (
    "TP53",
    "ARID1A",
    "FGFR1",
    "PIK3CA",
    "KRAS",
    "ALK",
    "CDKN2A",
    "NF1",
    "FAT3",
    "FAM135B",
    "ZNF536",
    "SLC8A1",
)


def planted(people: int, seed: Seed) -> Cohort:
    rng = seed.rng()
    y = np.arange(people) % 2
    carries = rng.random((people, len(GENES))) < 0.06
    carries[:, GENES.index("DRIVER")] = rng.random(people) < np.where(y, 0.45, 0.05)
    carries[:, GENES.index("PASSENGER")] = rng.random(people) < 0.25
    lot = rng.random(people)
    carries[:, GENES.index("LEFT")] = lot < 0.35
    carries[:, GENES.index("RIGHT")] = np.where(y, lot < 0.35, lot > 0.65)
    genes = np.nonzero(carries)[1]
    rows = Columns.of(["gene", "vaf"], np.column_stack([genes, rng.random(len(genes))]), {"gene": GENES})
    variants = SampleSet(rows, np.concatenate([[0], carries.sum(axis=1).cumsum()]), "gene")
    table = np.column_stack([rng.normal(0.5 * y), rng.normal(size=people)])
    return Cohort.of(Columns.of(["protein", "noise"], table), y, (variants,))


def rankings(cohort: Cohort, kind: str, settings: dict, seed: Seed, folds: int = 3) -> dict:
    chosen, explanations = method(kind), []
    for fold, (train, held) in enumerate(k_fold(cohort.y, cohort.groups, folds, seed)):
        detector = chosen.fit(
            cohort.take(train), chosen.settings(kind=kind, **settings), Context(seed / fold)
        )
        explanations.append(explain(detector, cohort.take(held), seed / fold))
    explained = Folds(np.zeros(folds), np.arange(folds).astype(str), 1 / (folds - 1))
    return gene_rankings(explanations, explained, Carriers.of(cohort, cohort.sets[0]), {})


def place(rows: list[dict], *genes: str) -> int | None:
    return next((at for at, row in enumerate(rows, 1) if row["genes"] == list(genes)), None)


def simulated(cohorts: int = 5) -> None:
    for name, (kind, settings) in METHODS.items():
        found = [rankings(planted(400, Seed(each)), kind, settings, Seed(each)) for each in range(cohorts)]
        print(name, "pair", [place(each["pairs"], "LEFT", "RIGHT") for each in found])
        scores = [{row["genes"][0]: row["value"] for row in each["genes"]} for each in found]
        print(name, "passenger / driver", [round(each["PASSENGER"] / each["DRIVER"], 2) for each in scores])
        for gene in ("DRIVER", "PASSENGER"):
            print(name, gene, [place(each["genes"], gene) for each in found], flush=True)
            if found[0]["attention"]:
                print(name, gene, "by attention", [place(each["attention"]["genes"], gene) for each in found])


def overlap(summary: dict) -> None:
    for name, each in summary["methods"].items():
        for ranked in each["interpretation"]["sets"]:
            for score, own in (("occlusion", ranked), ("attention", ranked["attention"])):
                if own:
                    places = {gene: at for gene in NAMED if (at := place(own["genes"], gene))}
                    print(
                        f"{name}, {score}: {len(places)} of {len(NAMED)} in the top 50 of {ranked['assayed']}"
                    )
                    print(f"  {places}; folds agree {own['agreement']}, frequency {own['against_frequency']}")


if __name__ == "__main__":
    overlap(json.loads(Path(sys.argv[1]).read_text())) if sys.argv[1:] else simulated()
