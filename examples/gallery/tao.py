"""Tree alternating optimisation

Improve a greedy tree by choosing one test at a time again. With all else fixed, a test matters only
to the rows that one child gets right and the other wrong. Sending those the right way is a small
problem of classification, so the error never rises. The search is local, and may stop short of the
best tree.

Paper: Carreira-Perpiñán and Tavallali (2018), *Alternating optimization of decision trees, with
application to learning sparse oblique trees*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


def improve(tree: ft.Tree, view: ft.View, path: tuple[int, ...]) -> ft.Tree:
    node = ft.subtree(tree, path)
    rows = ft.view_at(tree, view, path)
    if isinstance(node, ft.Leaf) or not len(rows):
        return tree
    first, second = (ft.predict(child, rows) == rows.y for child in node.children)
    caring = rows.assign(target=second).filter(first != second)
    if caring.is_pure:
        return tree
    winner = ft.best(ft.binary(caring, ft.gain(ft.classification_error)))
    if winner is None:
        return tree
    options = [ft.Split(winner.predicate, node.children[::way], node.leaf) for way in (1, -1)]
    return ft.replace(tree, path, min([node, *options], key=lambda each: ft.error(each, rows)))


def tao(tree: ft.Tree, view: ft.View, passes: int = 3) -> ft.Tree:
    for _ in range(passes):
        for path in [path for path, _ in ft.paths(tree)][::-1]:
            tree = improve(tree, view, path)
        tree = ft.refit(tree, view)
    return tree


x = np.random.default_rng(1).random((500, 2))
data = ft.dataset(x, (x[:, 0] > 0.5) ^ (x[:, 1] > 0.5))
greedy = ft.cart(data, max_depth=2)
improved = tao(greedy, data)
before = ft.error(greedy, data)
after = ft.error(improved, data)
print(f"Training error at depth 2: {before:.3f} greedy, {after:.3f} after TAO")
assert after < before / 2

_, (left, right) = plt.subplots(1, 2, figsize=(8, 4.4), layout="constrained")
ft.plot_regions(greedy, data, ax=left).set_title("Greedy")
ft.plot_regions(improved, data, ax=right).set_title("After TAO")
plt.show()
