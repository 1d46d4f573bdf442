"""Several outputs

Predict two numbers with one tree, by giving a list of targets. Their variances are added, and each
leaf gives both means.

Paper: Segal (1992), *Tree-structured methods for longitudinal data*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

a, b = np.random.default_rng(0).random((2, 200))
table = {"a": a, "b": b, "first": 1.0 * (a > 0.6), "second": 2.0 * (b > 0.3)}
data = ft.dataset(table, target=["first", "second"])
tree = ft.cart(data)
print(tree)
assert len(ft.leaves(tree)) == 4
assert np.allclose(ft.predict(tree, table), data.y)

ft.plot_tree(tree)
plt.show()
