"""A criterion that reads an extra column: the gain on the class, less that on a protected group."""

import numpy as np

import functree as ft

information = ft.gain(ft.entropy)


def fair_gain(table: ft.Table) -> np.ndarray:
    groups = table.view.weights[:, None] * (table.view.codes("group")[:, None] == [0, 1])
    return information(table) - information(table.tally(groups))


def gap(criterion: ft.Scorer) -> float:
    """How much more often one group is hired than the other."""
    hired = ft.predict(ft.cart(data, criterion=criterion, max_depth=3), data)
    assert np.mean(hired == data.y) > 0.7
    return abs(hired[group].mean() - hired[~group].mean())


rng = np.random.default_rng(0)
group, (skill, noise) = rng.random(3000) < 0.5, rng.normal(size=(2, 3000))
table = {"skill": skill, "district": group + 0.3 * noise, "group": group}
data = ft.dataset(table, skill + group > 0.5, extras=["group"])
plain, fair = gap(information), gap(fair_gain)
print(f"The gap in hiring is {plain:.2f} by gain, and {fair:.2f} with the penalty")
assert fair < plain / 3
