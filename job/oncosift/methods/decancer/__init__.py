"""DEcancer (Halner et al., iScience 2023): augment, eliminate features, then choose a learner."""

from oncosift.cohort import Cohort
from oncosift.methods import Context, Method
from oncosift.methods.decancer.settings import DEcancerSettings
from oncosift.methods.detector import Detector


def fit(cohort: Cohort, settings: DEcancerSettings, context: Context) -> Detector:
    # Reading a spec imports this module, and should not wait for numba.
    from oncosift.methods.decancer.pipeline import run

    return run(cohort, settings, context)


METHOD = Method(DEcancerSettings, fit, version=2)
