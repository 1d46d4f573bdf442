import tracemalloc

import numpy as np
import pytest
from scipy import stats

import functree as ft
from tests import references
from tests.reference import partykit

logrank = ft.survival.logrank()


def censored(seed, rows=40, weights=None):
    rng = np.random.default_rng(seed)
    x = np.where(rng.random((rows, 3)) < [0, 0.3, 0.9], np.nan, rng.integers(12, size=(rows, 3)))
    x[:2] = [[0], [1]]
    times = rng.integers(rng.choice([3, 10, 1000]), size=rows)
    return ft.dataset(x, times, event=rng.random(rows) < rng.random(), weights=weights)


def every_cut(view):
    """The predicate and the score of each cut of the sweep."""
    found = {}

    def recorded(table):
        scores = logrank(table)
        found.update(zip(map(table.predicate, range(len(table))), scores, strict=True))
        return scores

    ft.thresholds(view, recorded)
    return found


def test_the_statistic_is_survdiffs_on_the_veterans():
    """From survdiff(Surv(time, status) ~ ..., veteran), in survival 3.5-3."""
    data = partykit.as_view(*references.load("ctree", "veteran"))
    assert ft.multiway(data, logrank).scores == pytest.approx(
        [0.00822734320235, 25.4037003458, 0.501382651467], rel=1e-10
    )
    assert every_cut(data)[ft.Threshold("karno", 45)] == pytest.approx(44.4950194317, rel=1e-10)


def test_the_statistic_is_scipys():
    data = censored(4)
    for test, score in every_cut(data.select([0, 1])).items():
        sides = [data.filter(test(data) == side) for side in (0, 1)]
        samples = [stats.CensoredData.right_censored(x.y, ~x.events) for x in sides]
        assert score == pytest.approx(stats.logrank(*samples).statistic ** 2, abs=1e-12)


@pytest.mark.parametrize("seed", range(24))
def test_the_quick_sweep_is_the_definition_under_any_weights(seed):
    rng = np.random.default_rng(seed)
    weights = [None, rng.integers(1, 4, 40), rng.random(40), 10 ** rng.uniform(-4, 4, 40)][seed % 4]
    found = every_cut(data := censored(seed, weights=weights))
    for each in ft.score(data, logrank, found):
        assert found[each.predicate] == pytest.approx(each.score, rel=1e-6, abs=1e-9)


def test_the_sweep_of_a_large_node_is_the_definition_too():
    found = every_cut(data := censored(3, rows=600, weights=np.arange(600) % 7 + 0.5))
    for each in ft.score(data, logrank, found):
        assert found[each.predicate] == pytest.approx(each.score, rel=1e-9)


def test_weights_are_copies_and_zero_is_absence():
    data, weights = censored(1), np.arange(40) % 3
    rows = np.arange(40).repeat(weights)
    copies = ft.dataset({x: data[x][rows] for x in range(3)}, data.y[rows], event=data.events[rows])
    assert every_cut(data.reweight(weights)) == pytest.approx(every_cut(copies), abs=1e-12)


def test_rows_that_cannot_be_compared_score_zero():
    for events in [0, 0, 0], [0, 0, 1]:
        data = ft.dataset({"x": [1, 2, 3], "c": list("abc")}, [1, 2, 3], event=events)
        assert ft.binary(data, logrank).scores == ft.multiway(data, logrank).scores * 2 == [0, 0]
        assert ft.cart(data, criterion=logrank).size == 1


def test_memory_is_linear_in_the_rows():
    def peak(rows):
        rng = np.random.default_rng(0)
        table = {"x": rng.random(rows), "c": rng.choice(list("ab"), rows)}
        data = ft.dataset(table, rng.random(rows), event=rng.random(rows) < 0.5, compiled=False)
        tracemalloc.start()
        ft.binary(data, logrank)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(4000) < min(4 * peak(1000), 4000 * 2000 * 8 / 10)


def test_other_tasks_are_refused():
    with pytest.raises(ft.PartError, match="is for survival, not classification"):
        ft.cart(ft.datasets.weather(), criterion=logrank)
