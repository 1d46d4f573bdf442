from functools import partial

import numpy as np
import pytest

import functree as ft
from tests.helpers import noisy

boost = partial(ft.boost, rounds=12, rate=0.8, min_hessian=0, compiled=False)
DATA = noisy(150, classes=2)
TRAIN, HELD = ft.holdout(DATA)


def accuracy(model, view):
    return 1 - ft.error(model, view)


@pytest.mark.parametrize(
    ("metric", "best"), [(ft.error, np.argmin), (accuracy, np.argmax), (ft.auc, np.argmax)]
)
def test_a_metric_replaces_the_loss(metric, best):
    whole = boost(TRAIN)
    rounds = best([metric(whole[:k], HELD) for k in range(13)])
    assert rounds > 0
    assert boost(TRAIN, validation=HELD, metric=metric, patience=12) == whole[:rounds]


def test_a_continued_model_keeps_all_its_own_rounds():
    overfit = boost(TRAIN)
    assert boost(TRAIN, start=overfit, validation=HELD, patience=2)[:12] == overfit
    short = boost(TRAIN, rounds=1, rate=0.1)
    stopped = partial(boost, TRAIN, rounds=100, rate=0.1, validation=HELD, patience=3)
    assert stopped(start=short) == stopped()


def test_rows_that_are_also_in_the_data_are_refused():
    for held in DATA, HELD, HELD.reweight(HELD.weights * 2):
        with pytest.raises(ft.ArgumentError, match="also in the data"):
            boost(DATA, validation=held)


def test_they_are_refused_even_if_the_table_is_read_twice():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"x": DATA[0], "c": ["a", "b", None] * 50, "y": DATA.y})
    frame.loc[::7, "x"] = None
    train = ft.dataset(frame[:100], "y")
    for shared in frame, frame[70:], frame.sample(frac=0.5, random_state=0):
        with pytest.raises(ft.ArgumentError, match="also in the data"):
            boost(train, validation=ft.dataset(shared, "y"))
    apart = frame[100:], frame[100:].reset_index(drop=True)
    first, second = (boost(train, validation=ft.dataset(each, "y")) for each in apart)
    assert first == second


def test_a_bad_metric_is_named():
    with pytest.raises(ft.ArgumentError, match="needs validation="):
        boost(TRAIN, metric=ft.auc)
    with pytest.raises(ft.PartError, match="must give a number"):
        boost(TRAIN, validation=HELD, metric=lambda model, view: np.nan)
