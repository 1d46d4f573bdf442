import pytest

import functree as ft
from tests.tools.show.zoo import KINDS, chain, each_kind_with_a_loss


@each_kind_with_a_loss
def test_there_is_a_point_for_each_subtree(tree, data, ax):
    assert ft.plot_pruning(tree, data, ax=ax) is ax
    sizes = [len(ft.leaves(subtree)) for subtree in ft.prune.weakest_links(tree)]
    assert [list(line.get_xdata()) for line in ax.lines[:2]] == [sizes, sizes]


def test_errors_are_those_of_the_subtrees_even_if_impurity_ordered_them(ax):
    train, held = ft.datasets.watermelon_holdout()
    sequence = ft.prune.weakest_links(ft.id3(train), impurity=ft.gini)
    training, held_out, ring = ft.plot_pruning(sequence, held, ax=ax).lines
    assert training.get_ydata() == pytest.approx([ft.error(tree, train) for tree in sequence])
    assert held_out.get_ydata() == pytest.approx([ft.error(tree, held) for tree in sequence])
    error, size = min((ft.error(tree, held), len(ft.leaves(tree))) for tree in sequence)
    assert ring.get_xydata()[0] == pytest.approx([size, error])
    assert ax.get_ylabel() == "error rate"


def test_cross_validated_scores_show_the_one_standard_error_rule(ax):
    scores = ft.prune.alpha_scores(ft.cart, ft.datasets.tan_customers(), folds=3)
    _, errors, _, limit = ft.plot_pruning(scores, ax=ax).lines
    assert tuple(errors.get_ydata()) == scores["error"]
    assert limit.get_ydata()[0] == sum(
        min(zip(scores["error"], scores["standard_error"], strict=True))
    )


def test_a_long_sequence_has_a_log_scale(ax):
    assert ft.plot_pruning(chain(), ax=ax).get_xscale() == "log"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([ft.Leaf("a")],), "sequence must be a tree"),
        (({"leaves": [1]},), "lacks 'risk'"),
        (({"leaves": [1]}, KINDS["cart"][1]), "held needs a tree"),
        ((ft.Leaf("a"), {"a": [1]}), "held must be a view"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.plot_pruning(*arguments)
