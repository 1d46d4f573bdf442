import math
from xml.etree import ElementTree

import pytest

import functree as ft


def cells(report):
    return ElementTree.fromstring(report._repr_html_().replace("<br>", "<br/>")).findall(".//td")


@pytest.mark.parametrize(
    ("numbers", "shown"),
    [
        ([0.1, 1 / 3, 0.0], ["0.100", "0.333", "0.000"]),
        ([519.26, 18.7312], ["519", "19"]),
        ([0.5, 0.00123], ["0.5000", "0.0012"]),
        ([3.0, 12.0], ["3", "12"]),
        ([1e-12, 0.25], ["1e-12", "0.25"]),
        ([1.5, math.nan, math.inf], ["1.50", "nan", "inf"]),
    ],
)
def test_the_numbers_of_a_column_are_rounded_alike(numbers, shown):
    assert [cell.text for cell in cells(ft.Report({"x": numbers}))] == shown


def test_numbers_are_aligned_on_the_right_and_text_stays_text():
    name, count = cells(ft.Report({"<a>": ["<b>&"], "n": [1]}, "<i>", measure="<u>"))
    assert name.text == "<b>&"
    assert "text-align:left" in name.get("style")
    assert "text-align:right" in count.get("style")


def test_the_measure_is_shown_unless_the_header_has_it():
    report = ft.Report({"error": [0.5]}, measure="squared error")
    assert "squared error" in report._repr_html_()
    assert repr(report) == "Measure: squared error\nerror\n0.5"
    assert repr(ft.Report(report, measure="error")) == "error\n0.5"
