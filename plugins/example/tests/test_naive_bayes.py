import numpy as np

import mixprop_bridge as mp


def test_it_conforms():
    mp.testing.check_family("naive_bayes")


def test_it_finds_rows_that_differ_only_in_spread():
    rng = np.random.default_rng(0)
    reference = rng.normal(size=(500, 4))
    mixture = np.r_[rng.normal(size=(300, 4)), rng.normal(scale=10, size=(700, 4))]
    result = mp.estimate(mixture=mixture, reference=reference, families=["naive_bayes"])
    assert abs(result.kappa - 0.3) < 0.06
    assert result.upper < 0.4
