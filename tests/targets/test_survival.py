import json
import pickle
from functools import partial

import numpy as np
import pytest
from scipy import stats

import functree as ft

Brier, Curve = ft.survival.Brier, ft.targets.Curve


def censored(seed=0, rows=120):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, 2))
    times, limits = rng.exponential(np.where(x[:, 0] > 0.5, 20, 3)), rng.exponential(25, rows)
    return ft.dataset(x, np.minimum(times, limits).round(), event=times <= limits)


def curve(times, events, weights=None):
    data = ft.dataset({"x": np.ones(len(times))}, times, event=events, weights=weights)
    return ft.cart(data).prediction


def test_the_curve_is_scipys():
    data = censored()
    theirs = stats.ecdf(stats.CensoredData.right_censored(data.y, ~data.events)).sf
    assert data.summary.prediction.at(range(80)) == pytest.approx(theirs.evaluate(range(80)))


def test_the_median_of_a_curve_that_rests_at_a_half_is_the_middle_of_that_stretch():
    assert curve([1, 2, 6, 9], [1, 1, 1, 1]).median == 4
    assert curve([1, 2, 6, 9], [1, 1, 0, 0]).median == 5.5
    assert curve([1, 2, 6], [1, 1, 1]).median == 2
    assert curve([1, 2, 6], [1, 0, 0]).median == curve([1], [0]).median == np.inf


@pytest.mark.parametrize("rows", range(2, 101, 2))
def test_a_half_is_recognised_through_rounding_error(rows):
    times = np.arange(1, rows + 1)
    assert curve(times, [1] * rows).median == np.median(times)
    assert curve([*times, *[200] * rows], [1] * rows + [0] * rows).median == (rows + 200) / 2


def test_a_subclass_that_answers_otherwise_is_asked_about_every_blend():
    class Area(ft.targets.KaplanMeier):
        def answer(self, prediction):
            return prediction.area(10)

    data = censored().as_root(Area())
    model = ft.forest(data, partial(ft.cart, max_depth=2), size=3, compiled=False)
    expected = ft.apply(model, data, lambda leaf: leaf.prediction.area(10))
    assert ft.predict(model, data) == pytest.approx(expected)


def test_weights_are_copies_and_zero_is_absence():
    assert curve([1, 2, 3, 4], [1, 0, 1, 1], [2, 1, 1, 0]) == curve([1, 1, 2, 3], [1, 1, 0, 1])


def test_a_row_with_a_gap_gets_the_mean_of_the_curves_and_its_median():
    data = ft.dataset({"x": [1, 1, 2, 2, 2]}, [1, 2, 7, 8, 9], event=[1, 1, 1, 1, 0])
    tree, rows = ft.cart(data), {"x": [None]}
    assert ft.survival.curves(tree, rows, [0, 2, 7])[0] == pytest.approx([1, 0.6, 0.4])
    assert ft.survival.curves(tree, rows, 2).shape == (1,)
    assert ft.predict(tree, rows).tolist() == [7]


@pytest.mark.parametrize("times", [[np.nan], "soon", None, [[1], [2, 3]]])
def test_times_must_be_numbers(times):
    with pytest.raises(ft.ArgumentError, match="Times must be numbers"):
        ft.survival.curves(ft.cart(censored(), max_depth=0), [[0, 0]], times)


def test_a_tally_of_nothing_as_at_a_node_without_events():
    def criterion(table):
        return table.tally(np.empty((len(table.view), 0))).sum(axis=(1, 2))

    data = ft.dataset({"x": [1, 2, 3], "c": list("abc")}, [1, 2, 3], event=[0, 0, 0])
    assert ft.concat(ft.binary, ft.multiway)(data, criterion).scores == [0, 0, 0]


def test_what_needs_a_loss_says_what_to_pass():
    tree = ft.cart(data := censored(), max_depth=1)
    with pytest.raises(ft.PartError, match=r"ft\.survival\.Brier\.of\(data\)"):
        ft.prune.cost_complexity(0)(tree)
    with pytest.raises(ft.PartError, match="keep_scores=True"):
        ft.importances(tree)
    assert ft.importances(ft.cart(data, max_depth=1, keep_scores=True), note="score")[0] == 1


def test_the_brier_score_is_its_definition():
    data, said = censored(), censored(1).summary.prediction
    target = Brier.of(data)
    # All times are whole, so a sum over the middles of the unit steps is the integral.
    grid, times = np.arange(target.horizon) + 0.5, data.y[:, None]
    present = (times > grid) * (1 - said.at(grid)) ** 2 / target.censoring.at(grid)
    failed = (times <= grid) * said.at(grid) ** 2 / target.censoring.at(times - 0.5)
    expected = (present + failed * data.events[:, None]).mean(axis=1)
    assert target.losses(said, data) == pytest.approx(expected, abs=1e-12)


def test_the_roots_brier_score_is_the_variance_of_its_curve():
    data = censored().reweight(np.arange(120) % 4 / 3)
    root = data.as_root(target := Brier.of(data)).summary
    heights = root.prediction.at(np.arange(target.horizon))
    assert root.loss / root.weight == pytest.approx((heights * (1 - heights)).mean())


def test_with_brier_pruning_cross_validation_and_importances_work():
    data = censored(rows=200)
    data = data.as_root(Brier.of(data))
    tree = ft.cart(data, min_leaf=10)
    pruned = ft.prune.reduced_error(censored(1, 400))(tree)
    assert 1 < pruned.size < tree.size
    assert ft.importances(pruned)[0] > 0.8
    stump, leaf = (lambda x, d=d: ft.cart(x, max_depth=d) for d in (1, 0))
    assert ft.cross_validate(stump, data, folds=3).error < ft.cross_validate(leaf, data).error


@pytest.mark.parametrize(("times", "events"), [([3], [1]), ([3], [0]), ([1, 2], [0, 0])])
def test_brier_on_one_row_or_no_events(times, events):
    data = ft.dataset({"x": times}, times, event=events)
    assert ft.cart(data, target=Brier.of(data)).loss == 0


def test_a_horizon_beyond_the_last_censoring_is_refused():
    with pytest.raises(ft.ArgumentError, match="No row is followed up to the horizon 5"):
        Brier.of(ft.dataset({"x": [1, 2]}, [1, 2], event=[1, 0]), horizon=5)
    with pytest.raises(ft.DataError, match="times are 0"):
        Brier.of(ft.dataset({"x": [1, 2]}, [0, 0], event=[1, 0]))


@pytest.mark.parametrize("kind", [Brier, ft.survival.LogRankScores])
def test_trees_are_saved_and_any_damage_to_a_field_is_a_data_error(kind):
    tree = ft.cart(data := censored(rows=12), target=kind.of(data), max_depth=1)
    text = ft.dumps(tree)
    assert ft.loads(text) == pickle.loads(pickle.dumps(tree)) == tree
    holders = []
    document = json.loads(text, object_hook=lambda x: holders.append(x.get("fields")) or x)
    holders = [x for x in holders if x and x.keys() & {"times", "horizon"}]
    assert holders
    for fields in holders:
        for name, kept in fields.items():
            for fields[name] in None, "1", -1, [[1], 2], [2, 1] * 9, {"float": "nan"}:
                with pytest.raises(ft.DataError):
                    ft.loads(json.dumps(document))
            fields[name] = kept


@pytest.mark.parametrize("survival", [[0.2, 0.5], [1.5, 1], [0.5, -0.1], [0.5], [0.5, np.nan]])
def test_a_curve_must_fall_from_one_to_zero(survival):
    with pytest.raises(ft.ArgumentError, match="A curve"):
        Curve([1, 2], survival)
