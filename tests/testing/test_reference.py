from functools import partial

import pytest

import functree as ft
from functree.testing import check_agreement, naive_cart
from functree.testing.strategies import views
from tests.testing.effort import effort


@pytest.mark.slow
def test_cart_agrees_with_the_naive_learner():
    check_agreement(ft.cart, naive_cart, **effort(80))


def test_cart_agrees_under_another_impurity_and_a_depth_limit():
    options = {"impurity": ft.entropy, "max_depth": 2}
    check_agreement(partial(ft.cart, **options), partial(naive_cart, **options), **effort(25))


def test_a_disagreement_shows_the_least_data_and_the_first_node_that_differs():
    stump = partial(ft.cart, max_depth=1)
    with pytest.raises(AssertionError, match=r"The trees part at node \([01],\)") as caught:
        check_agreement(ft.cart, stump, data=views(missing=False), examples=20)
    names = {"other": stump}
    with pytest.raises(AssertionError, match="The trees part"):
        exec(str(caught.value).partition("To see it again:")[2].replace("\n    ", "\n"), names)
    assert len(names["view"]) == 3


def test_the_naive_learner_refuses_what_it_cannot_do():
    numbers = ft.dataset({"x": [1, 2]}, [0.5, 1.5])
    with pytest.raises(ft.ArgumentError, match="classification only"):
        naive_cart(numbers, impurity=ft.gini)
    with pytest.raises(ft.ArgumentError, match="max_depth"):
        naive_cart(numbers, max_depth=-1)
