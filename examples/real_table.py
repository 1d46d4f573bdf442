"""A real table with gaps

C4.5 on 57 labour contracts, in text and numbers, with a third of the cells missing. It prints the
tree, its rules, the reasons for one prediction, and its errors.

Paper: Quinlan (1993), *C4.5: Programs for Machine Learning*.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import functree as ft

frame = pd.read_csv(Path(__file__).parent.parent / "tests/reference/j48/labor.csv")
data = ft.dataset(frame, target="class")
print(data, f"{frame.isna().to_numpy().mean():.0%} of the cells are missing", sep="\n", end="\n\n")

tree = ft.c45(data)
print(tree, ft.rules(tree), ft.explain(tree, frame.iloc[[1]]), sep="\n\n", end="\n\n")
print(ft.confusion_matrix(tree, data), end="\n\n")

result = ft.cross_validate(ft.c45, data, repeats=3)
print(f"Cross-validated: {result}")
assert result.error < ft.error(tree.leaf, data)

ft.plot_tree(tree)
plt.show()
