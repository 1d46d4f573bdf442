"""Seeded random tables, made to reach the corners of the programs' rules."""

import numpy as np


def random_table(rng, *, gaps, regression=False, ordinal=False, most_levels=None):
    """A declaration and a table, in the form of the recorded ones. `gaps` is for the features."""
    rows = int(rng.choice([3, 8, 15, 15, 30, 30, 60, 60, 120, 120, 300, 700]))
    columns, table, signal = [], {}, np.zeros(rows)
    for at in range(rng.integers(1, 7)):
        if at and rng.random() < 0.1:  # A copy ties with the original at every node.
            column, cells, effect = columns[-1], table[columns[-1]["name"]], 0
        elif rng.random() < 0.55:
            column, cells, effect = _numeric(rng, rows)
        else:
            column, cells, effect = _discrete(rng, rows, ordinal, most_levels or rows)
        signal += effect * rng.choice([0, 1, 2, 2])
        columns.append(column | {"name": f"a{at}"})
        share = rng.choice([0, 0, 0, 0.1, 0.1, 0.4, 0.8, 1], p=[0.14] * 7 + [0.02]) * gaps
        table[f"a{at}"] = _with_gaps(rng, cells, share)

    signal += rng.normal(size=rows) * rng.choice([0.1, 0.5, 1.5])
    count = rng.choice([2, 2, 2, 3, 4, 6, 15])
    classes = None if regression else [f"c{code}" for code in range(count)]
    if classes:
        present = _some_of(rng, len(classes))
        bands = np.quantile(signal, np.sort(rng.uniform(0.1, 0.9, len(present) - 1)))
        y = [classes[code] for code in present[bands.searchsorted(signal)]]
    else:
        y = (signal.round(rng.choice([0, 2, 12])) + 0.5).tolist()  # Not whole, as labels are.
    table["y"] = y[:1] + _with_gaps(rng, y[1:], rng.choice([0, 0, 0.15]))
    if weighted := rng.random() < 0.5:
        table["w"] = (_weights(rng, rows) * rng.choice([1.0, 1.0, 1.0, 0.1, 20.0])).tolist()
    declaration = {"target": "y", "classes": classes, "weight_column": "w" if weighted else None}
    return declaration | {"columns": columns}, table


def _numeric(rng, rows):
    """Distinct, repeated, or in clusters whose spacing is near Weka's 1e-6 and 1e-5."""
    whole = rng.integers(0, rng.choice([2, 5, 20]), rows)
    spacing = rng.choice([4e-7, 1e-6, 3e-6, 1e-5, 1.2e-5])
    kinds = [rng.normal(size=rows), rng.normal(size=rows).round(1), whole * 1.0]
    kinds += [whole + spacing * rng.integers(0, 5, rows), spacing * rng.integers(0, 40, rows)]
    values = kinds[rng.integers(len(kinds))] + rng.choice([0, 0, 0, -3, 1e10])
    ranks = np.unique(values, return_inverse=True)[1]
    return (
        {"kind": "numeric"},
        values.tolist(),
        np.sin(ranks / (ranks.max() + 1) * rng.uniform(2, 9)),
    )


def _discrete(rng, rows, ordinal, most_levels):
    # J48 treats a column apart once it has 0.3 levels for each row.
    counts = [1, 2, 2, 3, 3, 4, 6, 9, int(0.3 * rows), int(0.3 * rows) - 1, rows // 2]
    count = int(np.clip(rng.choice(counts), 1, most_levels))
    levels = [f"v{code}" for code in range(count)]
    used = _some_of(rng, count)
    codes = rng.choice(used, rows, p=rng.dirichlet(np.full(len(used), rng.choice([1, 50]))))
    kind = "ordinal" if ordinal and rng.random() < 0.3 else "nominal"
    cells = [levels[code] for code in codes]
    return {"kind": kind, "levels": levels}, cells, rng.normal(size=count)[codes]


def _weights(rng, rows):
    """Whole, fractional, within Weka's tolerance of each other, or of very different sizes."""
    kinds = [rng.integers(1, 5, rows), rng.uniform(0.05, 3, rows), rng.integers(1, 9, rows) / 4]
    kinds += [1 + 3.7e-7 * rng.integers(-2, 3, rows), 10 ** rng.uniform(-8, 2, rows)]
    return kinds[rng.integers(len(kinds))]


def _some_of(rng, count):
    """The codes that occur: at times, one that is declared does not."""
    return rng.permutation(count)[: count - (count > 2 and rng.random() < 0.3)]


def _with_gaps(rng, cells, share):
    return [None if rng.random() < share else cell for cell in cells]
