"""Fairness penalty

A criterion that reads an extra column: the gain on the class, less the gain on a protected group.
The tree then avoids `district`, which gives the group away. `table.sums_of` adds the column up by
branch, and can be traced, so the whole tree grows in machine code.

Paper: Kamiran, Calders and Pechenizkiy (2010), *Discrimination aware decision tree learning*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft

information = ft.gain(ft.entropy)


def fair_gain(table: ft.Table) -> np.ndarray:
    return information(table) - information(table.sums_of("group"))


def gap(tree: ft.Tree) -> float:
    """How much more often one group is hired than the other."""
    hired = ft.predict(tree, data)
    return abs(hired[group].mean() - hired[~group].mean())


rng = np.random.default_rng(0)
group = rng.random(3000) < 0.5
skill, noise = rng.normal(size=(2, 3000))
columns = {"skill": skill, "district": group + 0.3 * noise, "group": group}
data = ft.compiled(ft.dataset(columns, skill + group > 0.5, extras=["group"]), strict=True)
plain = ft.cart(data, criterion=information, max_depth=3)
fair = ft.cart(data, criterion=fair_gain, max_depth=3)
print(f"The gap in hiring is {gap(plain):.2f} by gain, and {gap(fair):.2f} with the penalty")
assert gap(fair) < gap(plain) / 3
assert ft.error(fair, data) < 0.3

_, (left, right) = plt.subplots(1, 2, figsize=(8, 4.4), layout="constrained")
some = data.filter(data.rows < 300)
ft.plot_regions(plain, some, ["skill", "district"], ax=left).set_title("Hired, by gain")
ft.plot_regions(fair, some, ["skill", "district"], ax=right).set_title("With the penalty")
plt.show()
