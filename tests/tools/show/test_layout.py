import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from functree.tools.show.layout import arrange
from functree.tools.show.outline import outline
from tests.tools.show.zoo import trees


@given(trees(3), st.integers(0, 99))
def test_boxes_keep_their_order_and_their_distance(tree, seed):
    entries = outline(tree)
    sizes = np.random.default_rng(seed).uniform(1, 50, (len(entries), 2))
    centres = arrange(entries, sizes, (2, 3))
    lows, highs = centres - sizes / 2, centres + sizes / 2
    np.testing.assert_allclose(lows.min(axis=0), 0, atol=1e-9)
    depths = np.array([entry.depth for entry in entries])
    for depth in range(1, depths.max() + 1):
        level = depths == depth
        assert (lows[level, 0][1:] - highs[level, 0][:-1] > 2 - 1e-9).all()
        assert lows[level, 1].min() - highs[depths < depth, 1].max() > 3 - 1e-9
