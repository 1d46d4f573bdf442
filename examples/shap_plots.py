"""SHAP values, plotted

Explain a forest on a table with gaps, and hand the values to the plots of the shap package.

Paper: Lundberg and others (2020), *From local explanations to global understanding with explainable
AI for trees*.
"""

import matplotlib.pyplot as plt
import numpy as np
import shap
from sklearn.datasets import load_diabetes

import functree as ft

table, progress = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
table = table.mask(np.random.default_rng(0).random(table.shape) < 0.05)
data = ft.dataset(table, progress, task="regression")
model = ft.forest(data, lambda view: ft.cart(view, max_depth=4), size=10)

values = ft.shap_values(model, table)
base = ft.predict(model, table) - values.sum(axis=1)
explanation = shap.Explanation(values, base, table.to_numpy(), feature_names=list(table.columns))

print(f"The base value, from which each row's SHAP values lead to its prediction: {base[0]:.1f}")

assert np.allclose(base, base[0])

shap.plots.beeswarm(explanation, show=False)
plt.figure()
shap.plots.waterfall(explanation[0], show=False)
plt.show()
