"""Explain a forest on a table with gaps, and hand the values to the shap package's plots."""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import shap
from sklearn.datasets import load_diabetes

import functree as ft

table, progress = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
table = table.mask(np.random.default_rng(0).random(table.shape) < 0.05)
data = ft.dataset(table, progress, task="regression")
model = ft.forest(data, lambda view: ft.cart(view, max_depth=4), size=10, compiled=False)

values = ft.shap_values(model, table)
base = ft.predict(model, table) - values.sum(axis=1)
explanation = shap.Explanation(values, base, table.to_numpy(), feature_names=list(table.columns))

folder = Path(tempfile.mkdtemp())
for plot, shown in [(shap.plots.beeswarm, explanation), (shap.plots.waterfall, explanation[0])]:
    plot(shown, show=False)
    plt.savefig(folder / f"{plot.__name__}.png", bbox_inches="tight")
    plt.close()
print(f"With nothing known, the forest predicts {base[0]:.1f}. The plots are in {folder}.")

assert np.allclose(base, ft.predict(model, [dict.fromkeys(table.columns)]))
assert not values[table.isna()].any()  # A gap tells the forest nothing.
