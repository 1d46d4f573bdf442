import attrs
import pandas as pd
import polars as pl
import pytest

import functree as ft
from tests.helpers import GINI

WEATHER = ft.datasets.weather()
TREE = ft.cart(WEATHER)


def test_the_winner_is_the_trees_test_at_every_split():
    for path, node in ft.paths(TREE):
        if node.children:
            report = ft.candidates(TREE, WEATHER, path)
            (row,) = pd.DataFrame(report).query("winner").itertuples()
            assert row.feature == node.predicate.feature
            assert row.test.startswith(ft.describe(node.predicate, 0, TREE.schema) + " | ")
            assert row.test.count("|") == 1
            counts = [child.counts for child in node.children]
            assert (row.score, row.ratio) == pytest.approx((GINI(counts), ft.ratio(GINI)(counts)))
            assert report.caption == f"Candidates at {path}, scored by gain(gini)"
            assert pl.DataFrame(report).columns == ["feature", "test", "score", "ratio", "winner"]


def test_the_caption_says_why_the_tree_differs():
    assert "Growth stops here" in ft.candidates(TREE, WEATHER, [1]).caption
    assert "Growth stops here" in ft.candidates(TREE, WEATHER, stop=ft.stop.max_depth(0)).caption
    other = ft.candidates(TREE, WEATHER, splitter=ft.thresholds)
    assert "The tree tests outlook in {sunny, rainy} | outlook = overcast instead" in other.caption


def test_a_winner_that_the_selector_made_is_listed_too():
    def moved(found):
        return attrs.evolve(found[2], predicate=ft.Threshold("humidity", 80))

    assert ft.candidates(TREE, WEATHER, select=moved)["winner"] == (*[False] * 4, True)
    assert ft.candidates(TREE, WEATHER, select=lambda _: None)["winner"] == (False,) * 4


def test_a_node_that_no_row_reaches_has_no_candidates():
    assert ft.candidates(TREE, WEATHER.filter(WEATHER["outlook"] != "overcast"), [1])["test"] == ()
