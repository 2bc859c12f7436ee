import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import fisher_exact, mannwhitneyu
from statsmodels.stats.multitest import multipletests

from benchmarks.report_genes import GENES, METHODS, place, planted, rankings
from oncosift.cohort import BELOW, Cohort, Columns, SampleSet
from oncosift.explain import explain
from oncosift.explain.effects import Carriers
from oncosift.explain.genes import gene_rankings
from oncosift.explain.markers import marker_tests
from oncosift.explain.pathways import enrichment, read_gmt
from oncosift.explain.rankings import Folds
from oncosift.methods.detector import Detector, Member
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed
from oncosift.stats.subgroups import Levels
from tests.cohorts import simulate

ONE_FOLD = Folds(np.zeros(1), np.array(["0"]), 0.25)


@dataclass
class Rule:
    """A model whose log odds are a known function of the pooled inputs."""

    odds: object
    scored_rows: int = 0

    def score(self, inputs):
        self.scored_rows += len(inputs) + sum(len(each.x) for each in inputs.sets)
        return expit(self.odds(inputs.pooled().x))


class Attentive(Rule):
    """Its first head looks only at the first token, and its second at all alike."""

    def attention(self, inputs):
        for length in 2 + np.diff(inputs.sets[0].offsets):
            yield np.array([np.eye(length)[[0] * length], np.full((length, length), 1 / length)])


def detector(cohort, model):
    features = range(len(cohort.features))
    member = Member("multiple-instance", model, features)  # a learner that is handed the sets
    return Detector(Preprocessor.fit(cohort), [member], 1, 0, 0.5, 0.9, 10)


def known(x):
    driver, left, right = (x[:, 2 + GENES.index(name)] for name in ("DRIVER", "LEFT", "RIGHT"))
    return 2 * driver + 3 * left * right - 1


def test_occlusion_recovers_a_known_model_and_its_subgroups():
    cohort = planted(200, Seed(0))
    carriers = Carriers.of(cohort, cohort.sets[0])
    explanation = json.loads(json.dumps(explain(detector(cohort, Rule(known)), cohort, Seed(0))))
    stage = pd.Series(np.where(np.isin(np.arange(200), carriers.with_all(["DRIVER"])), "late", "early"))
    found = gene_rankings([explanation], ONE_FOLD, carriers, {"stage": Levels.of(stage, cohort.groups)})

    driver, pair = found["genes"][place(found["genes"], "DRIVER") - 1], found["pairs"][0]
    assert driver["value"] == pytest.approx(2 * (driver["cases"] - driver["controls"]) / 100)
    assert found["genes"][place(found["genes"], "PASSENGER") - 1]["value"] == 0
    assert (pair["genes"], pair["per_carrier"], pair["controls"]) == (["LEFT", "RIGHT"], 3, 0)
    assert pair["synergy"] == pytest.approx(3 * pair["cases"] / 100)
    by_stage = found["subgroups"]["stage"]["genes"]
    assert sorted(by_stage["shared"]) == [["LEFT"], ["RIGHT"]]
    assert [row["genes"] for row in by_stage["levels"]["late"] if row["specific"]] == [["DRIVER"]]


def test_a_trained_method_puts_the_planted_gene_and_pair_above_the_passenger():
    found = rankings(planted(400, Seed(0)), *METHODS["forest"], Seed(0))
    assert place(found["genes"], "DRIVER") == place(found["pairs"], "LEFT", "RIGHT") == 1
    passenger = found["genes"][place(found["genes"], "PASSENGER") - 1]
    assert passenger["value"] < found["genes"][0]["value"] / 10
    assert passenger["frequency_rank"] <= 4


def test_attention_goes_to_the_right_tokens_head_by_head():
    cohort = planted(100, Seed(1))
    explanation = explain(detector(cohort, Attentive(known)), cohort, Seed(0))
    share = 1 / (2 + np.diff(cohort.sets[0].offsets))
    scalars = explanation["attention"][""]
    assert scalars["names"] == ["protein", "noise"]
    assert np.allclose(scalars["heads"], [[1, 0], [share.mean()] * 2], atol=1e-5)
    links = dict(zip(scalars["cells"], scalars["links"], strict=True))
    to_first, to_second = (1 + share.mean()) / 2, share.mean() / 2
    assert links == pytest.approx({0: to_first, 1: to_second, 2: to_first, 3: to_second}, abs=1e-5)
    carriers = Carriers.of(cohort, cohort.sets[0])
    top = gene_rankings([explanation], ONE_FOLD, carriers, {})["attention"]["genes"][0]
    assert top["per_carrier"] == pytest.approx(share[carriers.with_all(top["genes"])].mean() / 2, abs=1e-5)


def test_only_features_that_the_model_uses_matter():
    cohort = simulate(n=200)
    falls = explain(detector(cohort, Rule(lambda x: 2 * x[:, 0] + x[:, 1])), cohort, Seed(0))["importance"]
    assert falls.pop("marker0") > falls.pop("marker1") > 0.02
    assert set(falls.values()) == {0}


def test_the_work_is_capped_however_large_the_cohort():
    genes = np.random.default_rng(0).integers(0, 500, (300 * 400, 1))
    rows = Columns.of(["gene"], genes, {"gene": tuple(f"G{k:03d}" for k in range(500))})
    cohort = replace(simulate(n=300), sets=(SampleSet(rows, np.arange(301) * 400, "gene"),))
    model = Rule(lambda x: x[:, 0])
    explanation = explain(detector(cohort, model), cohort, Seed(0))
    assert len(explanation["samples"]) == 25
    assert model.scored_rows < 800_000  # every gene of every sample would be 30 million


def test_a_fold_without_any_variant_is_explained():
    cohort = planted(100, Seed(0))
    bare = replace(cohort, sets=(SampleSet(cohort.sets[0].columns.take([]), np.zeros(101, int), "gene"),))
    explanation = explain(detector(cohort, Attentive(known)), bare, Seed(0))
    assert gene_rankings([explanation], ONE_FOLD, Carriers.of(bare, bare.sets[0]), {})["genes"] == []


def test_marker_tests_count_people_and_every_column():
    cohort = simulate(n=80)
    cohort.table.values[:] = cohort.table.values.round()
    (found,) = marker_tests(cohort.take(np.arange(80).repeat(3)), ["marker0"])
    values = cohort.table.values[:, 0]
    assert (found["u"], found["p"]) == pytest.approx(
        mannwhitneyu(values[cohort.y == 1], values[cohort.y == 0])
    )
    assert found["q"] == pytest.approx(15 * found["p"])


def test_printed_limits_make_no_marker():
    y = np.arange(200) % 2
    values, limit = np.random.default_rng(0).random(200), np.where(y, 0.8, 0.1)
    table = Columns(("m",), np.maximum(values, limit)[:, None], np.where(values < limit, BELOW, 0)[:, None])
    assert marker_tests(Cohort.of(table, y), ["m"])[0]["p"] > 0.05


def test_enrichment_is_fishers_test_against_the_assayed_genes():
    assayed = [f"g{k}" for k in range(40)]
    sets = {"hit": range(6), "half": range(8, 14), "none": range(20, 30), "unassayed": range(39, 90)}
    gmt = "".join(f"{name}\tnote\t" + "\t".join(f"G{k}" for k in own) + "\r\n" for name, own in sets.items())
    found = enrichment(assayed, assayed, read_gmt(gmt))
    p = [fisher_exact([[hits, 10 - hits], [6 - hits, 24 + hits]], "greater").pvalue for hits in (6, 2)]
    assert (found["top"], found["tested"]) == (10, 3)
    assert [row["p"] for row in found["pathways"]] == pytest.approx(p)
    assert [row["q"] for row in found["pathways"]] == pytest.approx(
        multipletests([*p, 1], method="fdr_bh")[1][:2]
    )
    assert enrichment([], ["other"], read_gmt(gmt))["pathways"] == []
