from math import comb

import pytest

from functree.algorithms.optimal.columns import MOST_LEVELS, orders_of_levels


@pytest.mark.parametrize("count", range(1, MOST_LEVELS + 1))
def test_the_fewest_orders_give_every_division(count):
    orders, levels = orders_of_levels(count), frozenset(range(count))
    assert all(sorted(order) == sorted(levels) for order in orders)
    sides = {frozenset(order[:cut]) for order in orders for cut in range(1, count)}
    assert len(sides | {levels - side for side in sides}) == 2**count - 2
    assert len(orders) == comb(count - 1, (count - 1) // 2)
