import pytest

import functree as ft
from tests.tools.show.zoo import named

plot = ft.evaluation.plot_importances


def bars(ax):
    names = [label.get_text() for label in ax.get_yticklabels()]
    return list(zip(names, [bar.get_width() for bar in ax.patches], strict=True))


def test_a_models_importances_are_drawn_with_the_largest_at_the_top(ax):
    model = ft.forest(ft.datasets.weather(), size=5, compiled=False)
    assert plot(model, ax=ax) is ax
    assert bars(ax) == sorted(ft.importances(model).items(), key=lambda pair: -pair[1])
    assert ax.yaxis_inverted()


def test_any_numbers_can_be_drawn_and_the_plot_says_how_many_it_leaves_out(ax):
    plot({"a": -0.5, "b": 2.0, "c": -1.0}, most=2, ax=ax)
    assert bars(ax) == [("b", 2), ("a", -0.5)]
    assert "2 of 3 features" in ax.get_xlabel()


@pytest.mark.parametrize("text", ["$\\bad{$", "_x"])
def test_text_appears_as_typed(text, ax):
    plot(named(text)[0], ax=ax).figure.canvas.draw()
    assert bars(ax)[0] == (text, 1)


@pytest.mark.parametrize(
    ("model", "most", "message"),
    [({}, 5, "a number for each"), ({"a": "b"}, 5, "a number for each"), ({"a": 1}, 0, "most")],
)
def test_bad_arguments_are_named(model, most, message):
    with pytest.raises(ft.ArgumentError, match=message):
        plot(model, most=most)


def test_permutation_importances_are_drawn_under_their_measures_name(ax):
    data = ft.datasets.weather()
    plot(
        ft.evaluation.permutation_importances(ft.id3(data, max_depth=1), data, metric=ft.auc), ax=ax
    )
    assert (bars(ax)[0][0], ax.get_xlabel()) == ("outlook", "fall in auc")
