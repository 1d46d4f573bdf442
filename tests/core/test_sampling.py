import pytest

import functree as ft
from functree.core.sampling import subsample
from tests.helpers import noisy

SKEWED = ft.dataset({"x": range(100)}, [0] * 70 + [1] * 23 + [2] * 7)


def test_a_bootstrap_is_whole_multiples_of_the_weights():
    data = noisy(1000, weighted=True)
    sample = ft.bootstrap(data)
    assert (sample.weights / data.weights[sample.rows]).sum() == pytest.approx(1000)
    assert len(sample) == pytest.approx(632, abs=40)


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: ft.holdout(SKEWED, seed=seed)[1],
        lambda seed: ft.folds(SKEWED, seed=seed)[0][1],
        lambda seed: ft.bootstrap(SKEWED, seed=seed),
    ],
)
def test_the_seed_decides(draw):
    assert draw(1).rows.tolist() == draw(1).rows.tolist() != draw(2).rows.tolist()


def test_one_row_is_enough_for_a_side_or_a_subsample():
    assert [len(side) for side in ft.holdout(SKEWED, 0.01)] == [99, 1]
    assert [len(subsample(SKEWED, share)) for share in (1e-9, 0.02, 1)] == [1, 2, 100]
    assert subsample(SKEWED, 0.1).rows.tolist() == subsample(SKEWED, 0.1, seed=0).rows.tolist()
