"""What a locked model remembers of its training samples, to recognise them again and to notice drift."""

import hashlib
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from oncosift.audit.duplicates import identifying_columns
from oncosift.cohort import Cohort
from oncosift.preprocess import Category, Number, Preprocessor

# A drift is reported if it is both large and beyond chance, over all markers.
SHIFT_SDS, SHARE, DRIFT_ALPHA = 0.5, 0.2, 0.01
# Fewer measured values than this could match by chance.
IDENTIFYING_VALUES = 3


def _hash(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def fingerprints(cohort: Cohort, columns: list[str], least: int = IDENTIFYING_VALUES) -> np.ndarray:
    """(n,): a hash of each sample's values in ``columns``; empty where under ``least`` are measured."""
    at = [cohort.table.position[name] for name in columns]
    values = cohort.table.values[:, at]
    measured = ~np.isnan(values) & (cohort.table.censored[:, at] == 0) & (values != 0)
    rows = np.ascontiguousarray(np.where(measured, values, 0), "<f4")
    enough = measured.sum(axis=1) >= least
    return np.array([_hash(row.tobytes()) if ok else "" for row, ok in zip(rows, enough, strict=True)])


def _profile(preprocessor: Preprocessor, cohort: Cohort) -> dict[str, tuple[int, float, float]]:
    """Per marker: its rows, its missing share, and its mean normal score or share of unseen levels."""
    profile = {}
    for rule in preprocessor.rules:
        block = next(block for block in cohort.blocks if rule.name in block.position)
        encoded = rule.encode(block, preprocessor.censored)
        if isinstance(rule, Number):
            known, level = ~np.isnan(encoded[:, 0]), encoded[:, 0]
        else:
            known, level = ~np.isnan(block.values[:, block.position[rule.name]]), encoded.sum(axis=1) == 0
        missing = float(1 - known.mean()) if len(known) else 0.0
        profile[rule.name] = (len(known), missing, float(level[known].mean()) if known.any() else 0.0)
    return profile


@dataclass(frozen=True)
class Reference:
    ids: list[str]
    columns: list[str]
    fingerprints: list[str]
    profile: dict[str, tuple[int, float, float]]

    @classmethod
    def of(cls, preprocessor: Preprocessor, training: Cohort) -> "Reference":
        columns = identifying_columns(training.select(preprocessor.names.values()))
        ids = sorted(_hash(sample.encode()) for sample in training.ids)
        prints = sorted(set(fingerprints(training, columns).tolist()) - {""})
        return cls(ids, columns, prints, _profile(preprocessor, training))

    def same_id(self, cohort: Cohort) -> np.ndarray:
        return np.isin([_hash(sample.encode()) for sample in cohort.ids.tolist()], self.ids)

    def same_values(self, cohort: Cohort) -> np.ndarray:
        return np.isin(fingerprints(cohort, self.columns), self.fingerprints)

    def drift(self, preprocessor: Preprocessor, cohort: Cohort) -> dict[str, str]:
        """For each marker that looks unlike its training values, how."""
        found, profile = {}, _profile(preprocessor, cohort)
        critical = ndtri(1 - DRIFT_ALPHA / (4 * len(profile)))
        for rule in preprocessor.rules:
            (rows, missing, level), (had_rows, had_missing, had_level) = (
                profile[rule.name],
                self.profile[rule.name],
            )
            measured, had_measured = rows * (1 - missing), had_rows * (1 - had_missing)
            # In standard deviations; a share's is at most a half.
            chance = critical * np.sqrt(1 / max(measured, 1) + 1 / max(had_measured, 1))
            rise = level - had_level
            if missing - had_missing > max(SHARE, critical / 2 / np.sqrt(max(rows, 1))):
                found[rule.name] = f"missing in {missing:.0%} of rows, against {had_missing:.0%} in training"
            elif isinstance(rule, Category) and rise > max(SHARE, chance / 2):
                found[rule.name] = f"{level:.0%} of values are unknown to the model, against {had_level:.0%}"
            elif isinstance(rule, Number) and abs(rise) > max(SHIFT_SDS, chance):
                found[rule.name] = f"{abs(rise):.1f} SD {'higher' if rise > 0 else 'lower'} than in training"
        return found
