"""Tree alternating optimisation (Carreira-Perpinan and Tavallali, 2018): mend one test at a time.

With all else fixed, a test matters only to the rows that one child gets right and the other wrong.
Sending those the right way is a small problem of classification, so the error never rises.
"""

import numpy as np

import functree as ft


def improve(tree: ft.Tree, view: ft.View, path: tuple[int, ...]) -> ft.Tree:
    node, rows = ft.subtree(tree, path), ft.view_at(tree, view, path)
    if isinstance(node, ft.Leaf) or not len(rows):
        return tree
    first, second = (ft.predict(child, rows) == rows.y for child in node.children)
    caring = rows.assign(target=second).filter(first != second)
    winner = (
        None if caring.is_pure else ft.best(ft.binary(caring, ft.gain(ft.classification_error)))
    )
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


x = np.random.default_rng(0).random((500, 2))
data = ft.dataset(x, (x[:, 0] > 0.5) ^ (x[:, 1] > 0.4))
greedy = ft.cart(data, max_depth=2)
before, after = ft.error(greedy, data), ft.error(tao(greedy, data), data)
print(f"Training error at depth 2: {before:.3f} greedy, {after:.3f} after TAO")
assert after < before / 2
