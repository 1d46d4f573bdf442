import html
import re

import numpy as np
import pytest

import functree as ft
from functree.tools.show.summaries import ensemble_html, view_html
from tests import references
from tests.tools.show.zoo import AWKWARD, KINDS, each_kind, named


def words(page):
    """The text that a browser shows, with a bar between the cells of a table."""
    page = re.sub(r"<style>.*?</style>", "", page, flags=re.S)
    page = re.sub(r"</t[dh]>|<br>", "|", page)
    return html.unescape(re.sub("<[^>]*>", "", page))


def test_a_view_shows_its_target_and_each_columns_kind_values_and_gaps():
    shown = words(view_html(references.view("j48", "labor")))
    assert "View of 57 rows, weight 57, classification" in shown
    assert "Target: bad (35.1%), good (64.9%)" in shown
    assert "duration|continuous|1 to 3|1|" in shown
    assert "pension|nominal|3 levels: none, ret_allw, empl_contr|30|" in shown


def test_a_view_describes_its_own_rows_and_marks_what_is_no_feature():
    data = ft.datasets.weather()
    shown = words(view_html(data.filter(data["outlook"] == "overcast")))
    assert "yes (100%), no (0%)" in shown
    assert "humidity|continuous|65 to 90|0|" in shown
    assert "id|nominal, not a feature|14 levels: 1, 2, 3, 4, 5, 6, 7, 8, ... 6 more" in shown


@each_kind
def test_every_kind_of_view_has_a_display_even_without_rows(tree, data):
    for view in data, data.filter(np.zeros(len(data), bool)):
        assert f"{len(view)} rows" in words(view_html(view))


def test_dates_events_and_unlabelled_rows_are_told():
    assert "day|datetime|2024-01-01 to 2024-01-15" in words(view_html(KINDS["dates"][1]))
    times = ft.dataset({"x": [1, 2, 3]}, [4, 5, 6], event=[1, 0, 1])
    assert "Target: 4 to 6|Events: 2. Censored: 1" in words(view_html(times))
    with pytest.warns(ft.DataWarning):
        unlabelled = ft.dataset({"x": [1, 2, 3]}, ["a", None, "b"])
    assert "no target: 1" in words(view_html(unlabelled))


def test_a_wide_view_says_how_many_columns_it_leaves_out():
    shown = words(view_html(ft.dataset(np.eye(2, 3000), [0, 1])))
    assert "of 3,000 columns" in shown
    assert len(shown) < 5000


@pytest.mark.parametrize("text", AWKWARD)
def test_text_appears_as_typed(text):
    data = named(text)[1]
    assert f"{text}|nominal|2 levels: " in words(view_html(data))
    shown = words(ensemble_html(ft.ensemble.Forest([ft.cart(data)])))
    assert f"{text}|1" in shown
    assert text in shown.partition("Classes: ")[2].partition("feature")[0]


def test_a_forest_shows_its_size_settings_and_importances_in_order():
    model = ft.forest(ft.datasets.weather(), size=5, share=0.8, compiled=False)
    shown = words(ensemble_html(model))
    assert "Forest of 5 trees" in shown
    assert f"depth up to {max(map(ft.depth, model.trees))}," in shown
    assert "share=0.8, honest=False" in shown
    listed = {name: float(share) for name, share in re.findall(r"(\w+)\|([\d.]+)\|", shown)}
    assert listed == pytest.approx(ft.importances(model), abs=5e-4)
    assert list(listed.values()) == sorted(listed.values(), reverse=True)


@pytest.mark.parametrize("rounds", [0, 3])
def test_a_boosted_model_shows_its_loss_and_rate(rounds):
    model = ft.boost(KINDS["regression"][1], rounds=rounds, rate=0.25, compiled=False)
    shown = words(ensemble_html(model))
    assert f"Boosted of {rounds} trees" in shown
    assert "loss=Squared(" in shown
    assert "rate=0.25" in shown


def test_a_forest_without_a_loss_says_why_it_has_no_importances():
    model = ft.forest(KINDS["survival"][1], size=2, compiled=False)
    assert "No importances: The target KaplanMeier has no loss" in words(ensemble_html(model))
