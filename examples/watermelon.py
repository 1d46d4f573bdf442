"""Zhou's watermelons

Every tree in chapter 4 of the book, in its order: gains, pruning, numbers, gaps and oblique tests.

Paper: Zhou (2016), *Machine Learning*.
"""

import matplotlib.pyplot as plt

import functree as ft
from functree import datasets


def show(title: str, *results: object) -> None:
    print(f"\n--- {title}", *results, sep="\n")


information = ft.gain(ft.entropy)
id3_parts = {"splitter": ft.concat(ft.thresholds, ft.multiway), "criterion": information}

melons = datasets.watermelon_2()
tree = ft.id3(melons)
show("The entropy of 8 good melons and 9 bad", ft.entropy([8, 9]))
show("The gain of texture, from its counts", information([[7, 2], [1, 4], [0, 3]]))
show("Every gain and gain ratio at the root", ft.candidates(tree, melons, **id3_parts))
show("Among the clear ones, three tie", ft.candidates(tree, melons, [0], **id3_parts))
show("Figure 4.4", tree)
assert tree.predicate.feature == "texture"

train, held = datasets.watermelon_holdout()
full = ft.id3(train)
early = ft.id3(train, stop=ft.stop.unless_improves(ft.estimate.validation(held)))
late = ft.prune.reduced_error(held, ties="keep")(full)
for title, each, right in [
    ("Figure 4.5, unpruned", full, 3),
    ("Figure 4.6, pre-pruned", early, 5),
    ("Figure 4.7, post-pruned", late, 5),
]:
    show(title, each, f"Held-out accuracy: {1 - ft.error(each, held):.1%}")
    assert round(7 * (1 - ft.error(each, held))) == right

measured = datasets.watermelon_3()
tree = ft.id3(measured)
show("Numbers are cut at midpoints", ft.candidates(tree, measured, **id3_parts))
show("Figure 4.8", tree)

gappy = datasets.watermelon_2a()
tree = ft.id3(gappy)
show("Gain counts the known rows", ft.candidates(tree, gappy, **id3_parts))
show("Figure 4.9: melons 8 and 10 enter every branch, as 7/15, 5/15 and 3/15", tree)

plane = datasets.watermelon_3a()
show("Figure 4.10", ft.id3(plane))
lower = ft.Split(
    ft.Linear({"density": -0.365, "sugar": 0.366}, -0.158), map(ft.Leaf, ["no", "yes"])
)
by_hand = ft.Split(ft.Linear({"density": -0.8, "sugar": -0.044}, -0.313), [lower, ft.Leaf("no")])
show("Figure 4.13, written by hand", ft.refit(by_hand, plane))
assert ft.error(by_hand, plane) == 0

ft.plot_tree(ft.id3(melons))
ft.plot_regions(ft.refit(by_hand, plane), plane)
plt.show()
