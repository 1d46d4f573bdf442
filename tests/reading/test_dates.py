"""Dates that are held as text."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest

import functree as ft

DAYS = [dt.datetime(2020, 12, 1) + dt.timedelta(7 * week) for week in range(20)]
LATE = [day.year > 2020 for day in DAYS]


def seconds(cells, **options):
    return ft.dataset({"d": cells}, np.arange(len(cells)) % 2, **options)["d"]


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series])
@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", " %Y-%b-%d "),
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p"),
        *("%b %d %Y", "%d %B %Y", "%A, %B %d, %Y", "%d-%b-%Y", "%d%b%Y", "%a %b %d %H:%M:%S %Y"),
    ],
)
def test_text_gives_the_tree_and_the_predictions_of_real_dates(form, column):
    table = {"d": column([day.strftime(form) for day in DAYS] + [None, " "])}
    tree = ft.cart(ft.dataset(table, [*LATE, True, True]))
    assert tree == ft.cart(ft.dataset({"d": [*DAYS, None, None]}, [*LATE, True, True]))
    assert ft.predict(tree, table).tolist() == [*LATE, True, True]
    unseen = [dt.date(year, 6, 30).strftime(form) for year in (1999, 2030)]
    assert ft.predict(tree, {"d": column(unseen)}).tolist() == [False, True]


def test_a_month_is_its_first_day():
    firsts = seconds([dt.date(2021, 2, 1), dt.date(1998, 6, 1)]).tolist()
    assert seconds(["2021-02", "1998-06"]).tolist() == firsts
    assert seconds(["Feb 2021", "1998 June"]).tolist() == firsts
    assert seconds(["2021 Q1", "1998Q3"]).tolist() == seconds(["2021-01", "1998-07"]).tolist()


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        (["9:05", "14:30"], [545, 870]),
        (["12:05 AM", "2:30 pm"], [5, 870]),
        (["02:31:30", "38:00:00"], [151.5, 2280]),
    ],
)
def test_a_time_of_a_clock_is_a_time_span(cells, minutes):
    data = ft.dataset({"d": cells}, [0, 1])
    assert (data.feature("d").unit, (data["d"] / 60).tolist()) == ("timedelta", minutes)
    assert ft.predict(ft.cart(data), {"d": ["0:00:01", "99:00:00"]}).tolist() == [0, 1]


def test_a_year_in_front_is_followed_by_the_month_among_dates_that_start_with_the_day():
    assert len(set(seconds(["2021/03/04", "4/3/2021", "13/3/2021"]))) == 2


def test_an_offset_is_kept():
    data = ft.dataset({"d": ["1970-01-01T02:00+02:00", "1 Jan 1970 03:00 +0200"]}, [0, 1])
    assert (data["d"].tolist(), data.feature("d").zone) == ([0, 3600], "UTC+02:00")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024", "03/04/2024"], "'01/02/2024' may have the day or the month first"),
        (["13/02/2024", "02/13/2024"], "may have the day or the month first"),
        (["3/14/68", "3/14/69"], "'3/14/68' does not say in which century"),
        (["19:30", "1:02:00"], "'19:30' may be hours and minutes, or minutes and seconds"),
        (["2021-02-28", "2021-02-30"], "'2021-02-30' cannot be read"),
        (["2021-02-27 10:00 CST", "2021-02-28 10:00 CST"], "CST may stand for several"),
    ],
)
def test_what_could_be_misread_is_refused_in_growth_and_in_prediction(cells, cause):
    with pytest.raises(ft.DataError, match=f"'d' holds dates.*{cause}.*nominal="):
        seconds(cells)
    with pytest.raises(ft.DataError, match=cause):
        ft.predict(ft.cart(ft.dataset({"d": DAYS}, LATE)), {"d": cells})
    assert seconds(cells, nominal=["d"]).tolist() == cells


def test_a_word_among_dates_to_predict_is_named():
    with pytest.raises(ft.DataError, match="'soon' is no date"):
        ft.predict(ft.cart(ft.dataset({"d": DAYS}, LATE)), {"d": ["2021-03-04", "soon"]})


@pytest.mark.parametrize(
    "cells",
    [
        ["May", "June", "July"],
        ["50:50", "20:40", "70:30"],
        ["1.2.10", "1.3.11", "2.1.12"],
        ["Jan-21", "Feb-22", "Mar-23"],
        [f"20{year:02}-{year + 1:02}" for year in range(1, 13)] * 2,
        pd.Categorical(["2021-03-04", "2021-03-05"]),
    ],
)
def test_what_is_no_date_or_is_declared_stays_levels(cells):
    assert seconds(cells).tolist() == list(cells)
