import pytest

import functree as ft
from tests.helpers import ENTROPY, noisy

WEATHER = ft.datasets.weather()


def test_each_part_is_used():
    assert ft.grow(WEATHER, splitter=ft.thresholds).predicate.feature == "humidity"
    assert ft.grow(WEATHER, select=lambda found: found[-1]).predicate.feature == "windy"
    assert ft.grow(WEATHER, select=lambda found: None).size == 1
    assert ft.grow(WEATHER, stop=lambda view, winner: len(view) < 14).size == 3
    assert ft.grow(noisy(classes=0), target=ft.Median()).schema.target == ft.Median()


def test_a_target_that_is_given_overrules_the_criterions():
    tree = ft.grow(noisy(classes=0), criterion=ft.absolute_error(), target=ft.Mean())
    assert tree.schema.target == ft.Mean()


def test_depth_counts_from_the_view_that_is_given():
    part = WEATHER.partition(ft.Threshold("humidity", 70))[1]
    assert ft.depth(ft.cart(part, max_depth=1)) == 1


def test_an_empty_branch_is_a_leaf_that_answers_as_its_parent():
    data = ft.dataset({"c": list("abb")}, [0, 1, 1], nominal={"c": "abz"})
    tree = ft.grow(data, splitter=ft.multiway, criterion=ENTROPY)
    assert (tree.children[2].weight, tree.children[2].prediction) == (0, 1)
    assert ft.predict_proba(tree, {"c": ["z"]}).tolist() == [[1 / 3, 2 / 3]]


def test_growth_gives_up_just_past_its_limit():
    splits = ft.grow(WEATHER).size // 2
    assert ft.grow(WEATHER, max_splits=splits) == ft.grow(WEATHER)
    with pytest.raises(ft.LimitError, match=f"passed {splits - 1} splits on 14 rows"):
        ft.grow(WEATHER, max_splits=splits - 1)


def test_the_default_limit_allows_more_splits_than_rows():
    assert ft.grow(noisy(30, gaps=0.4, columns=4)).size > 3 * 30


def test_a_winner_that_does_not_separate_is_refused():
    with pytest.raises(ft.PartError, match="does not separate"):
        ft.grow(WEATHER, splitter=lambda *_: [ft.Candidate(ft.Threshold("humidity", 0), 1)])


def test_a_selector_must_give_a_candidate():
    with pytest.raises(ft.PartError, match="selector len must give a candidate, not 4"):
        ft.grow(WEATHER, select=len)


@pytest.mark.parametrize(
    ("option", "role"),
    [("splitter",) * 2, ("criterion",) * 2, ("select", "selector"), ("stop", "stop rule")],
)
def test_a_parts_exception_comes_through_with_a_note(option, role):
    def mine(*_):
        raise KeyError("oops")

    with pytest.raises(KeyError, match="oops") as caught:
        ft.grow(WEATHER, **{option: mine})
    assert caught.value.__notes__ == [f"Raised by the {role} mine."]
