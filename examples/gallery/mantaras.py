"""A criterion: Lopez de Mantaras's distance (1991), 1 - gain / joint entropy, which is least."""

import numpy as np

import functree as ft


def closeness(table: ft.Table) -> np.ndarray:
    joint_entropy = ft.entropy(table.sums.reshape(len(table), -1))
    return ft.gain(ft.entropy)(table) / joint_entropy


customers = ft.datasets.tan_customers().select(["id", "gender", "car_type", "shirt_size"])
by_gain, by_distance = (
    ft.grow(customers, splitter=ft.multiway, criterion=criterion).predicate.feature
    for criterion in (ft.gain(ft.entropy), closeness)
)
print(f"Gain falls for {by_gain!r}, which has a level for each row; distance takes {by_distance!r}")
assert (by_gain, by_distance) == ("id", "car_type")
