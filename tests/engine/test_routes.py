import numpy as np

import functree as ft


def test_a_view_that_codes_its_levels_otherwise_is_routed_by_their_names():
    tree = ft.cart(ft.compiled(ft.dataset({"c": list("bbcd")}, [0, 0, 1, 2])))
    for cells in list("dcb"), list("dcba"):
        other = ft.dataset({"c": cells}, np.arange(len(cells)) % 3)
        assert ft.predict(tree, other).tolist()[:3] == [2, 1, 0]


class uncut(ft.Threshold):
    exact_cut = None


def test_a_threshold_with_no_exact_cut_is_left_to_python():
    data = ft.dataset({"x": [1.0, 2.0, 3.0, 4.0]}, [0, 0, 1, 1])

    def splitter(view, criterion):
        return ft.score(view, criterion, [uncut("x", 2.5)])

    tree = ft.grow(data, splitter=splitter)
    assert ft.predict(tree, ft.compiled(data)).tolist() == [0, 0, 1, 1]
