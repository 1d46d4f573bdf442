from datetime import UTC, datetime

import numpy as np
import pytest

import functree as ft
from functree.testing import check_monotone

RNG = np.random.default_rng(0)
TABLE = {
    "dose": RNG.random(200),
    "age": np.where(RNG.random(200) < 0.1, np.nan, RNG.random(200)),
    "site": RNG.choice(["p", "q"], 200),
    "grade": RNG.choice(["low", "high"], 200),
}
NOISY = TABLE["dose"] + RNG.normal(0, 0.3, 200)


def data_of(y):
    return ft.dataset(TABLE, y, ordinal={"grade": ["low", "high"]})


def counterexample(model, monotone, **options):
    with pytest.raises(AssertionError) as caught:
        check_monotone(model, monotone, **options)
    return eval(str(caught.value).splitlines()[-1])


def steps(*values, name="dose"):
    tree = ft.Leaf(values[0])
    for cut, value in enumerate(values[1:]):
        tree = ft.Split(ft.Threshold(name, cut), [tree, ft.Leaf(value)])
    return tree


@pytest.mark.parametrize("learner", [ft.cart, lambda view: ft.boost(view, compiled=False)])
@pytest.mark.parametrize("y", [NOISY, NOISY > 0.5])
def test_a_failure_is_two_rows_that_differ_in_one_column(learner, y):
    model = learner(data_of(y))
    rows = counterexample(model, {"dose": 1}, examples=50)
    assert [name for name, (low, high) in rows.items() if low != high] == ["dose"]
    assert rows["dose"][0] < rows["dose"][1]
    before, after = (
        ft.predict_proba(model, rows)[:, 1] if y.dtype == bool else ft.predict(model, rows)
    )
    assert before > after


def test_a_monotone_model_passes_in_its_own_direction_alone():
    tree = ft.cart(data_of(TABLE["dose"] - 2.0 * (TABLE["grade"] == "high")), max_depth=4)
    check_monotone(tree, {"dose": 1, "grade": -1})
    assert counterexample(tree, {"grade": 1})["grade"] == ["low", "high"]


@pytest.mark.parametrize("dip", [1, 60, 119])
def test_one_dip_among_many_steps_is_found(dip):
    values = np.arange(120.0)
    values[dip] -= 1.5
    assert counterexample(steps(*values.tolist()), {"dose": 1})["dose"][0] == dip - 1


def test_a_fault_that_needs_a_gap_in_another_column_is_found():
    tree = ft.Split(ft.IsMissing("age"), [steps(0.0, 1.0), steps(1.0, 0.0)])
    assert counterexample(tree, {"dose": 1})["age"] == [None, None]


def test_a_model_without_trees_is_tried_on_the_data():
    class Parabola(ft.ensemble.Model):
        schema = data_of(NOISY).schema

        def predict(self, view):
            return np.nan_to_num(view["dose"] - 0.1) ** 2

    assert counterexample(Parabola(), {"dose": 1}, data=data_of(NOISY))["dose"][0] < 0.1
    with pytest.raises(ft.ArgumentError, match="pass data="):
        check_monotone(Parabola(), {"dose": 1})


@pytest.mark.parametrize("zone", [None, UTC])
def test_dates_are_tried_as_dates(zone):
    days = [datetime(2020, 1, day, tzinfo=zone) for day in (1, 2, 3)]
    tree = ft.cart(ft.dataset({"day": days}, [1.0, 2.0, 3.0]))
    check_monotone(tree, {"day": 1})
    with pytest.raises(AssertionError, match=r"datetime\(2020, 1, "):
        check_monotone(tree, {"day": -1})


@pytest.mark.parametrize(
    ("y", "monotone", "message"),
    [
        (NOISY, {"site": 1}, "continuous and ordinal columns are 'dose', 'age', 'grade'"),
        (NOISY, {"dose": 2}, "to 1 or -1"),
        (NOISY, ["dose"], "to 1 or -1"),
        (np.arange(200) % 3, {"dose": 1}, "or of two classes"),
        (np.c_[NOISY, NOISY], {"dose": 1}, "one number"),
    ],
)
def test_bad_arguments_are_named(y, monotone, message):
    with pytest.raises(ft.ArgumentError, match=message):
        check_monotone(ft.cart(data_of(y), max_depth=1), monotone)
