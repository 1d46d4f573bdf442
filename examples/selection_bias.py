"""Selection bias

On pure noise, CART prefers the column with the most splits to try. A conditional inference tree has
no favourite.

Paper: Hothorn, Hornik and Zeileis (2006), *Unbiased recursive partitioning: a conditional inference
framework*.
"""

from collections import Counter

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

TABLES = 400
ROWS = 100
rng = np.random.default_rng(0)
roots = {"cart": Counter(), "ctree": Counter()}
significant = 0
for _ in range(TABLES):
    table = {
        "2 levels": rng.choice(list("ab"), ROWS),
        "12 levels": rng.choice(list("abcdefghijkl"), ROWS),
        "3 numbers": rng.integers(3, size=ROWS),
        "100 numbers": rng.random(ROWS),
    }
    data = ft.dataset(table, rng.normal(size=ROWS))
    roots["cart"][ft.cart(data, max_depth=1).predicate.feature] += 1
    forced = ft.ctree(data, alpha=1, max_depth=1)  # With alpha=1 it must choose.
    roots["ctree"][forced.predicate.feature] += 1
    significant += forced.notes["p"] < 0.05

print(f"{'At the root':12} {'cart':>5} {'ctree':>5}")
for name in table:
    print(f"{name:12} {roots['cart'][name] / TABLES:5.0%} {roots['ctree'][name] / TABLES:5.0%}")
print(f"At alpha=0.05, ctree would split {significant / TABLES:.1%} of these tables.")

assert roots["cart"]["12 levels"] > 0.5 * TABLES > 10 * roots["cart"]["2 levels"]
assert all(0.17 < roots["ctree"][name] / TABLES < 0.33 for name in table)
assert significant < 0.09 * TABLES

_, panels = plt.subplots(1, 2, figsize=(7, 4), sharex=True, sharey=True, layout="constrained")
for ax, (learner, counts) in zip(panels, roots.items(), strict=True):
    ax.barh(list(table), [counts[name] / TABLES for name in table])
    ax.set(title=learner, xlabel="share of roots")
plt.show()
