import numpy as np
import pytest

import functree as ft
from functree import stop
from tests.helpers import GINI, noisy

DATA = noisy()
WINNER = ft.best(ft.thresholds(DATA, GINI))


def never(view, winner):
    return np.False_


def test_rules_and_functions_combine_into_one_flat_rule():
    rule = never | stop.max_depth(3) | stop.any_of(None, stop.min_leaf(4))
    assert rule.rules == (never, stop.max_depth(3), stop.min_leaf(4))
    assert repr(rule) == "any_of(never, max_depth(depth=3), min_leaf(weight=4))"
    assert ft.cart(DATA, stop=rule) == ft.cart(DATA, max_depth=3, min_leaf=4)


def test_vetoes_add_up():
    both = ft.cart(DATA, stop=stop.min_leaf(9) | stop.min_rows(leaf=2))
    assert both == ft.cart(DATA, stop=stop.min_rows(leaf=2) | stop.min_leaf(9))
    assert both == ft.cart(DATA, min_leaf=9)


@pytest.mark.parametrize(
    ("rule", "stops"),
    [
        (stop.Rule(), False),
        (stop.max_depth(0), True),
        (stop.max_depth(1), False),
        (stop.min_gain(1), True),
        (stop.min_rows(leaf=31), True),
        (stop.min_rows(leaf=1), False),
    ],
)
def test_a_rule_can_be_asked_about_a_winner(rule, stops):
    assert rule(DATA, WINNER) is stop.any_of(rule)(DATA, WINNER) is stops


def test_a_subclass_may_override_the_call_itself():
    class always(stop.Rule):
        def __call__(self, view, candidate):
            return True

    assert ft.cart(DATA, stop=always()).size == 1


def test_a_rule_must_say_yes_or_no():
    def forgetful(view, winner):
        pass

    with pytest.raises(ft.PartError, match="forgetful must give True or False, not None"):
        ft.cart(DATA, stop=forgetful)


@pytest.mark.parametrize("mask", [[True], 0.5, np.zeros((177, 2), bool)])
def test_a_veto_must_be_one_boolean_for_each_candidate(mask):
    class mine(stop.Rule):
        def vetoes(self, table):
            return mask

    with pytest.raises(ft.PartError, match=r"mine.* one boolean for each"):
        ft.cart(DATA, stop=mine())
