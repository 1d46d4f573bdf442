"""What a user is told when an optional library is missing."""

import sys

import pytest

import functree as ft


def test_a_missing_library_is_named_with_the_extra_that_brings_it(monkeypatch):
    data = ft.datasets.weather()
    tree = ft.cart(data)
    monkeypatch.setitem(sys.modules, "scipy.sparse", None)
    with pytest.raises(ImportError, match="needs scipy, which comes with functree's 'sparse'"):
        ft.ensemble.membership(tree, data)
