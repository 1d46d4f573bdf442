"""The checkers take forests, boosted models, samples, and losses in which the rows interact."""

from functools import partial

import numpy as np
import pytest

import functree as ft
from functree.testing import check_learner, check_loss, check_sample, laws, strategies
from tests.helpers import noisy
from tests.testing.learnable import learnable

forest = partial(ft.forest, size=2)
boost = partial(ft.boost, rounds=2)


@pytest.mark.parametrize("learner", [forest, partial(forest, share=0.8), boost])
def test_the_built_in_ensembles_keep_the_laws(learner):
    check_learner(learner, examples=10)


def test_the_laws_of_a_tree_apply_to_a_model_on_request():
    law = laws.learner.indifferent_to_row_order
    check_learner(boost, data=learnable(), also=[law], examples=4)
    check_learner(forest, waive=[law.__name__], examples=4)
    with pytest.raises(AssertionError, match=r"(?s)indifferent_to_row_order.*models answer"):
        check_learner(forest, data=strategies.views(max_rows=5), also=[law], examples=10)


def test_a_forest_without_a_seed_is_not_deterministic():
    def unseeded(view):
        return forest(view, seed=int(np.random.default_rng().integers(2**30)))

    with pytest.raises(AssertionError, match="It gave"):
        laws.learner.deterministic(unseeded, noisy(30))


def test_a_forests_trees_must_be_true_to_their_samples():
    def on_all_rows(view):
        return forest(view, lambda rows: ft.refit(ft.cart(rows), view))

    with pytest.raises(AssertionError, match="but its rows give"):
        laws.learner.true_summaries(on_all_rows, noisy(30))


@pytest.mark.parametrize("learner", [forest, boost])
def test_an_ensemble_is_really_grown_once_in_python_and_once_in_the_kernel(learner):
    pytest.importorskip("numba")

    def shallower_in_python(rows):
        return ft.cart(rows, max_depth=1 if rows.context.engine is None else 2)

    large = noisy(700, classes=0)
    for view in ft.compiled(large), ft.dataset({0: large[0], 1: large[1], 2: large[0]}, large.y):
        laws.learner.same_tree_when_compiled(partial(learner, learner=SHALLOW), view)
        with pytest.raises(AssertionError, match="Compiled, it grows"):
            laws.learner.same_tree_when_compiled(
                partial(learner, learner=shallower_in_python), view
            )


SHALLOW = partial(ft.cart, max_depth=2)


class Cox(ft.ensemble.Loss):
    """Each row's loss depends on the scores of all the rows that outlast it."""

    task = "survival"

    def shares(self, raw, view):
        """`(rows, rows)`: the share of j's hazard, for a unit of weight, in i's risk set."""
        hazards = (view.y >= view.y[:, None]) * np.exp(raw)
        return hazards / (hazards @ view.weights)[:, None]

    def losses(self, raw, view):
        return -np.log(self.shares(raw, view).diagonal()) * view.events

    def gradients(self, raw, view):
        return (view.weights * view.events) @ self.shares(raw, view) - view.events


class CoxByOwnTermAlone(Cox):
    def gradients(self, raw, view):
        return view.events * (view.weights * self.shares(raw, view).diagonal() - 1)


def test_a_loss_is_differentiated_as_a_total():
    check_loss(Cox(), examples=30)
    with pytest.raises(AssertionError, match="breaks the law gradients_are_its_slopes"):
        check_loss(CoxByOwnTermAlone(), examples=10)


def halves(view, seed):
    first = view.filter(np.random.default_rng(seed).permutation(len(view)) % 2 == 0)
    return first, view.without(first)


@pytest.mark.parametrize(
    ("sample", "data"),
    [
        (halves, None),
        (ft.ensemble.by_group("site"), strategies.views(extras={"site": list("abcdef")})),
        (ft.ensemble.by_group("outlook", share=0.5), ft.datasets.weather()),
    ],
)
def test_sound_samples_keep_the_laws(sample, data):
    check_sample(sample, data=data, examples=20)


def test_the_law_of_out_of_bag_rows_does_not_take_the_forests_word(monkeypatch):
    monkeypatch.setattr(ft.ensemble, "in_bag", lambda model, data: np.zeros((3, len(data))))
    with pytest.raises(AssertionError, match="out of bag, but the tree was given them"):
        laws.sample.no_out_of_bag_row_reaches_its_tree(halves, ft.datasets.weather(), 0)
