import math

import pytest

import functree as ft
from functree.core.order import BLOCK
from tests.helpers import GINI, noisy, tables_seen

WEATHER = ft.datasets.weather()
HUMID, WARM = ft.Threshold("humidity", 80), ft.Threshold("temperature", 70)
LINE = ft.Linear({"humidity": 1, "temperature": 1}, 150)


def test_candidates_are_a_sequence_that_knows_what_was_compared():
    found = ft.binary(WEATHER, GINI)
    assert [each.tried for each in found] == [2, 11, 9, 1]
    assert {(each.compared, each.scale, each.view) for each in found} == {
        (23, found.scale, WEATHER)
    }
    assert found.scale == pytest.approx(ft.gini([9, 5]))
    assert found[-1] == found[3]
    assert [each.predicate for each in found[1:3]] == [found[1].predicate, found[2].predicate]
    assert repr(found[:1]) == f"Candidates([{found[0]!r}])"
    assert "view" not in repr(found[0])


def test_score_sorts_by_column_and_drops_what_cannot_separate_or_is_vetoed():
    outlook = ft.Levels.each("outlook", ["sunny", "overcast", "rainy"])
    useless = [ft.Threshold("humidity", 0), ft.Levels.each("outlook", ["foggy", "sunny"])]
    found = ft.score(WEATHER, GINI, [LINE, *useless, HUMID, outlook, WARM])
    assert [each.predicate for each in found] == [outlook, WARM, HUMID, LINE]
    assert (found.scores[2], found.tried) == (pytest.approx(GINI([[6, 1], [3, 4]])), [1] * 4)
    assert found.scale == pytest.approx(ft.gini([9, 5]))
    dry = ft.vetoed(GINI, lambda table: table.features == "humidity")
    assert ft.score(WEATHER, dry, [*useless, HUMID, WARM]).features == ["temperature"]


def test_a_splitter_may_yield_plain_candidates():
    def mine(view, criterion):
        yield from [ft.Candidate(HUMID, -3), ft.Candidate(LINE, -math.inf), ft.Candidate(WARM, 2)]

    found = ft.propose(mine, WEATHER, GINI)
    assert (found.features, found.scores, found.scale) == (["temperature", "humidity"], [2, -3], 3)
    assert (found[0].tried, found[0].compared) == (1, 2)
    assert ft.propose(lambda *_: [], WEATHER, GINI).scale == 0


@pytest.mark.parametrize(
    "result", [None, [HUMID], [ft.Candidate(HUMID, math.nan)], [ft.Candidate(HUMID, math.inf)]]
)
def test_a_bad_splitter_is_named(result):
    def mine(view, criterion):
        return result

    with pytest.raises(ft.PartError, match="splitter mine must give candidates"):
        ft.grow(WEATHER, splitter=mine)


@pytest.mark.parametrize("predicate", ["humidity", lambda view: view["humidity"], lambda view: [0]])
def test_a_bad_predicate_is_refused(predicate):
    with pytest.raises(ft.PartError, match="predicate"):
        ft.score(WEATHER, GINI, [predicate])


def test_where_nothing_separates_the_rows_there_is_no_candidate_and_no_scale():
    sunny = WEATHER.filter(WEATHER["outlook"] == "sunny").select(["outlook"])
    found = ft.score(sunny, GINI, [ft.Levels.each("outlook", ["sunny", "rainy"])])
    assert (len(found), found.scale) == (0, 0)


def test_a_large_view_is_scored_one_test_at_a_time():
    data, tests = noisy(BLOCK + 1), [ft.Threshold(0, 0.3), ft.Threshold(1, 0.6)]
    seen = tables_seen(lambda view, criterion: ft.score(view, criterion, tests), data)
    assert [len(table) for table in seen] == [1, 1]


def test_candidates_are_equal_whichever_view_object_they_came_from():
    assert ft.best(ft.binary(WEATHER, GINI)) == ft.best(ft.binary(ft.datasets.weather(), GINI))


def test_a_candidate_is_its_test_its_score_and_what_it_was_compared_with():
    plain = ft.Candidate(HUMID, 1)
    assert (
        repr(ft.Candidate(HUMID, 1, WEATHER, 2, 3, 4, notes={"p": 1}))
        == f"Candidate(predicate={HUMID!r}, score=1)"
    )
    assert plain == ft.Candidate(HUMID, 1, WEATHER, None, 1, 1, notes={"p": 1})


def test_notes_follow_their_candidates_through_a_join():
    def noted(view, criterion):
        return [ft.Candidate(HUMID, 1, notes={"p": 0.5})]

    found = ft.concat(noted, ft.multiway)(WEATHER, GINI)
    assert [dict(each.notes) for each in found] == [{}, {"p": 0.5}, {}]


def test_a_view_of_no_rows_has_no_candidates():
    found = ft.score(WEATHER.filter([False] * 14), GINI, [HUMID])
    assert (len(found), found.scale, ft.score(WEATHER, GINI, []).scale) == (0, 0, 0)
    assert ft.concat()(WEATHER, GINI).scale == 0


def test_the_first_two_faults_of_a_splitter_are_shown():
    with pytest.raises(ft.PartError, match=r"but gave 1, 2, \.\.\.\.$"):
        ft.propose(lambda *_: [1, 2, 3], WEATHER, GINI)
