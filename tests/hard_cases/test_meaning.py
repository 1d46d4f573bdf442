"""Labels, indexes, zones and levels that say something else than positions and numbers do."""

import datetime as dt
import pickle

import narwhals
import narwhals.stable.v1
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from dateutil import tz

import functree as ft

WARD = ft.dataset({"x": range(8)}, ["well"] * 3 + ["ill", "well", "well", "ill", "ill"])
BY_POSITION = [[0, 5], [1, 0]]  # The classes are sorted: ill, well.


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame([[0, 1], [5, 0]], index=["well", "ill"], columns=["well", "ill"]),
        pd.DataFrame([[1, 0], [0, 5]], index=["well", "ill"], columns=["ill", "well"]),
        pd.DataFrame([[0, 1], [5, 0]], index=["well", "ill"]),
        pd.DataFrame({"well": [0, 5], "ill": [1, 0]}),
        pd.DataFrame({"well": [0, 5, 9], "ill": [1, 0, 9], "dead": [9, 9, 0]}),
        pl.DataFrame({"well": [0, 5], "ill": [1, 0]}),
        pa.table({"well": [0, 5], "ill": [1, 0]}),
        pd.DataFrame(BY_POSITION),
    ],
)
def test_costs_are_read_by_their_labels(frame):
    for options in (
        lambda costs: {"target": ft.Costs(costs)},
        lambda costs: {"criterion": ft.cost_sensitive(costs)},
    ):
        tree, plain = (ft.cart(WARD, max_depth=1, **options(x)) for x in (frame, BY_POSITION))
        assert tree.prediction == "ill"
        assert ft.dumps(tree) == ft.dumps(plain)


@pytest.mark.parametrize("labels", [["sick", "well"], ["Well", "Ill"]])
def test_costs_whose_labels_are_not_the_classes_are_refused(labels):
    frame = pd.DataFrame(BY_POSITION, index=labels, columns=labels)
    for options in {"target": ft.Costs(frame)}, {"criterion": ft.cost_sensitive(frame)}:
        with pytest.raises(ft.ArgumentError, match=f"{labels[0]}.*classes are 'ill', 'well'"):
            ft.cart(WARD, **options)


FRAME = pd.DataFrame({"x": [4.0, 1, 3, 2], "w": [1.0, 2, 3, 4], "e": [1, 0, 1, 1], "y": [*"baba"]})
SORTED = FRAME.sort_values("x")


def test_series_in_different_orders_are_refused_at_prediction():
    tree = ft.cart(ft.dataset(FRAME[["x", "w"]], FRAME["y"]))
    ft.predict(tree, {"x": SORTED["x"], "w": SORTED["w"]})
    with pytest.raises(ft.DataError, match="indexes of 'x' and 'w'"):
        ft.predict(tree, {"x": FRAME["x"], "w": SORTED["w"]})


@pytest.mark.parametrize(
    "use",
    [
        lambda view, frame: view.filter(frame["x"] > 2),
        lambda view, frame: view.reweight(frame["w"]),
        lambda view, frame: view.assign(target=frame["w"]),
        lambda view, frame: view.assign(extras={"z": frame["w"]}),
    ],
)
def test_a_series_in_another_order_than_the_view_is_refused(use):
    view = ft.dataset(SORTED, "y").filter([True, True, False, True])
    kept = SORTED.iloc[[0, 1, 3]]
    use(view, kept)
    with pytest.raises(ft.DataError, match=r"indexes of 'the table' and .* different orders"):
        use(view, kept.sort_index())
    assert b"pandas" not in pickle.dumps(view)


def test_a_dask_frame_is_refused():
    frame = pytest.importorskip("dask.dataframe").from_pandas(FRAME[["x", "w"]])
    tree = ft.cart(ft.dataset(FRAME[["w", "x"]], FRAME["y"]))
    for call in (lambda: ft.dataset(frame, FRAME["y"]), lambda: ft.predict(tree, frame)):
        with pytest.raises(ft.DataError, match="compute a lazy frame"):
            call()


@pytest.mark.parametrize("library", [narwhals, narwhals.stable.v1])
@pytest.mark.parametrize("native", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_narwhals_frame_is_read_as_what_it_wraps(library, native):
    frame = library.from_native(native(FRAME.to_dict("list")))
    tree = ft.cart(ft.dataset(frame, "y"))
    assert (
        tree == ft.cart(ft.dataset(FRAME, "y")) == ft.cart(ft.dataset(frame.drop("y"), frame["y"]))
    )
    assert ft.predict(tree, frame).tolist() == [*"baba"]


@pytest.mark.parametrize("name", ["toarray", "column_names", "keys", "iloc", "_asdict"])
def test_a_column_may_have_the_name_of_a_method(name):
    frame = pd.DataFrame({name: [1, 2], "y": [0, 1]})
    tree = ft.cart(ft.dataset(frame, "y"))
    assert ft.predict(tree, frame).tolist() == [0, 1]
    assert ft.predict(tree, [frame.iloc[1]]).tolist() == [1]


def test_balanced_is_no_column_of_weights():
    with pytest.raises(ft.DataError, match=r"same total weight.*ft\.evaluation\.balanced"):
        ft.dataset(FRAME, "y", weights="balanced")


NAIVE = pd.to_datetime(["2024-03-01 08:00", "2024-03-01 12:00"])
ZONED = NAIVE.tz_localize("America/New_York")


def tree_of(times):
    return ft.cart(ft.dataset({"t": times, "u": [0, 0]}, ["early", "late"]))


@pytest.mark.parametrize(
    "column", [pd.Series, pl.from_pandas, pa.array, lambda times: list(times.to_pydatetime())]
)
def test_times_with_a_zone_and_without_one_are_not_compared(column):
    for grown, asked in (ZONED, NAIVE), (NAIVE, ZONED):
        tree, rows = tree_of(column(grown)), {"t": column(asked), "u": [0, 0]}
        for table in rows, ft.dataset(rows, [0, 0]):
            with pytest.raises(ft.DataError, match=r"'t' had.*time zone America/New_York"):
                ft.predict(tree, table)
    elsewhere = {"t": column(ZONED.tz_convert("Asia/Tokyo")), "u": [0, 0]}
    assert ft.predict(tree_of(column(ZONED)), elsewhere).tolist() == ["early", "late"]


def test_one_column_with_both_is_refused():
    with pytest.raises(ft.DataError, match="'t' mixes times with and without"):
        tree_of([NAIVE[0], ZONED[1]])


def test_a_zoned_threshold_prints_its_zone():
    tree = tree_of(ZONED)
    for shown in tree, ft.rules(tree), ft.explain(tree, {"t": ZONED[0], "u": 0}):
        assert "t <= 2024-03-01 10:00:00-05:00 America/New_York" in str(shown)


@pytest.mark.parametrize("column", [pd.Series, lambda times: list(times.to_pydatetime())])
@pytest.mark.parametrize(
    ("zone", "name", "printed"),
    [
        (dt.timezone(dt.timedelta(hours=2)), "UTC+02:00", "+02:00"),
        (dt.timezone(-dt.timedelta(hours=3.5), "CET"), "UTC-03:30", "-03:30"),
        (tz.tzoffset(None, 19800), "UTC+05:30", "+05:30"),
        (tz.gettz("Europe/Paris"), "Europe/Paris", "+01:00 Europe/Paris"),
        (tz.tzutc(), "UTC", "+00:00 UTC"),
    ],
)
def test_any_kind_of_zone_prints_and_is_saved_with_its_own_offset(column, zone, name, printed):
    tree = ft.loads(ft.dumps(tree_of(column(NAIVE.tz_localize(zone)))))
    assert tree.schema.features[0].zone == name
    assert f"t <= 2024-03-01 10:00:00{printed} -> early" in str(tree)


def test_an_arrow_offset_and_a_zone_without_a_name_print_their_own_offset():
    arrow = pa.array([0, 7200], pa.timestamp("s", "+05:30"))
    assert "t <= 1970-01-01 06:30:00+05:30 ->" in str(tree_of(arrow))
    nameless = [time.replace(tzinfo=tz.tzstr("EST5EDT")) for time in NAIVE.to_pydatetime()]
    assert "t <= 2024-03-01 10:00:00-05:00 ->" in str(tree_of(nameless))


def test_a_zone_is_saved_with_its_tree():
    for times in NAIVE, ZONED:
        text = ft.dumps(tree_of(times))
        assert ('"zone"' in text) == (times is ZONED)
        assert str(ft.loads(text)) == str(tree_of(times))
    with pytest.raises(ft.DataError, match="zone"):
        ft.loads(text.replace('"America/New_York"', "7"))


def test_the_regions_of_a_zoned_column_are_drawn_without_complaint():
    pytest.importorskip("matplotlib")
    data = ft.dataset({"t": ZONED, "u": [0, 1], "v": ZONED}, [0, 1])
    assert ft.plot_regions(ft.cart(data), data, ["t", "u"]).get_xlabel() == "t (UTC)"


def test_a_batch_whose_levels_are_all_new_is_told_if_the_column_is_tested():
    x = np.linspace(0, 1, 30)
    tree = ft.cart(ft.dataset({"bin": pd.cut(x, 3), "shop": ["a"] * 30}, x > 0.66))
    shops = ["b", "c"] * 15
    assert ft.predict(tree, {"bin": pd.cut(x, 3), "shop": shops}).sum() == 10
    with pytest.warns(ft.DataWarning, match="Every level of column 'bin' is new") as caught:
        ft.predict(tree, {"bin": pd.cut(x * 0.9 + 0.01, 3), "shop": shops})
    assert len(caught) == 1


@pytest.mark.parametrize(
    "y",
    [
        np.arange(16),
        np.arange(400) % 40,
        pl.Series(2700 + 25 * (np.arange(333) % 93)),
        pd.array(np.arange(900) % 30, "Int64"),
        [f" {age}" for age in range(20, 60)],
    ],
)
def test_over_fifteen_integers_need_a_task(y):
    table = {"x": range(len(y))}
    with pytest.raises(ft.DataError, match=r"\d+ different integers.*task="):
        ft.dataset(table, y)
    assert len(ft.dataset(table, y, task="classification").schema.classes) == len(set(y))


@pytest.mark.parametrize("y", [np.arange(15), np.arange(90) % 3 * 100])
def test_a_few_integers_are_classes(y):
    assert ft.dataset({"x": range(len(y))}, y).schema.classes == tuple(np.unique(y))


@pytest.mark.parametrize("target", ["c", "other"])
@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([str(n % 20) for n in range(250)] + [f"about {n}" for n in range(6)], "numbers"),
        ([f"2024-01-{n % 28 + 1:02}" for n in range(56)] + ["TBD"], "dates"),
        ([f"{n % 3 + 1} May 2024" for n in range(56)] + ["TBD"], "dates"),
    ],
)
def test_stray_cells_among_numbers_or_dates_are_refused(cells, kind, target):
    with pytest.raises(ft.DataError, match=f"'c' looks like {kind}.*'(about 0|TBD)'.*na_values"):
        ft.dataset({"c": cells, "other": np.arange(len(cells)) % 2}, target)


@pytest.mark.parametrize("target", ["c", "other"])
def test_a_stray_cell_among_a_few_numbers_is_told(target):
    cells = ["1", "2", "3", "2"] * 14 + ["about 1"]
    with pytest.warns(ft.DataWarning, match="'c' looks like numbers.*'about 1'.*na_values"):
        ft.dataset({"c": cells, "other": np.arange(57) % 2}, target)


@pytest.mark.parametrize(
    "cells", [["2", "4", "more"] * 20, ["0"] * 35 + ["1", "2", "2", "2", "3+"] * 5]
)
def test_a_word_that_is_a_level_among_numbers_is_not(cells):
    assert ft.dataset({"c": cells}, [0, 1] * 30).feature("c").kind == "nominal"
