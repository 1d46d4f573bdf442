"""López de Mántaras's distance

A criterion in two lines that is not fooled by a column with a level for each row. The distance
between a test and the classes is 1 - gain / joint entropy, and the least distance wins.

Paper: López de Mántaras (1991), *A distance-based attribute selection measure for decision tree
induction*.
"""

import matplotlib.pyplot as plt
import numpy as np

import functree as ft


def closeness(table: ft.Table) -> np.ndarray:
    joint_entropy = ft.entropy(table.sums.reshape(len(table), -1))
    return ft.gain(ft.entropy)(table) / joint_entropy


customers = ft.datasets.tan_customers().select(["id", "gender", "car_type", "shirt_size"])
by_gain = ft.grow(customers, splitter=ft.multiway, criterion=ft.gain(ft.entropy)).predicate.feature
tree = ft.grow(customers, splitter=ft.multiway, criterion=closeness, stop=ft.stop.max_depth(1))
by_distance = tree.predicate.feature
print(f"Gain falls for {by_gain!r}, which has a level for each row; distance takes {by_distance!r}")
assert (by_gain, by_distance) == ("id", "car_type")

ft.plot_tree(tree)
plt.show()
