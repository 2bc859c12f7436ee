import numpy as np

from oncosift.subsample import without_outsize
from tests.learners.neural.networks import mixed


def test_only_a_sample_far_beyond_its_own_class_is_outsize():
    sizes = np.where(np.arange(60) % 2, 300, 5)
    sizes[:3] = 1000, 1000, 60  # a control, a case and a control
    assert without_outsize(mixed(60, sizes)).groups.tolist() == list(range(1, 60))
