import pytest

import functree as ft
from tests.helpers import noisy

TRAIN, HELD = ft.holdout(noisy())


@pytest.mark.parametrize("options", [{"size": 4}, {"rounds": 4}])
def test_each_view_has_a_curve_that_measures_the_first_trees(options, ax):
    model = (ft.forest if "size" in options else ft.boost)(TRAIN, compiled=False, **options)
    views = {"_training": TRAIN, "$held$": HELD}
    assert ft.evaluation.plot_staged(model, views, metric=ft.log_loss, ax=ax) is ax
    for line, view in zip(ax.lines, views.values(), strict=True):
        assert list(line.get_xdata()) == [1, 2, 3, 4]
        assert line.get_ydata() == pytest.approx(
            [ft.log_loss(model[:k], view) for k in range(1, 5)]
        )
    assert [text.get_text() for text in ax.get_legend().get_texts()] == list(views)
    assert "log" in ax.get_ylabel()


def test_one_view_needs_no_legend_and_none_is_refused(ax):
    model = ft.boost(TRAIN, rounds=1, compiled=False)
    assert ft.evaluation.plot_staged(model, HELD, ax=ax).get_legend() is None
    with pytest.raises(ft.ArgumentError, match="one view at least"):
        ft.evaluation.plot_staged(model, {})
