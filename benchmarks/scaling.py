"""What a job costs when it grows tenfold.

The first table gives the ratios of CPU time / peak memory. Each learner starts from a pandas frame,
and grows in full. Prediction is that of the `cart` tree, on its own table. Memory is the peak that
tracemalloc sees.

The second is of jobs whose cost could easily outgrow them. Each runs once, in a new process whose
kernels are loaded but which has traced nothing of the job. Memory is how far that process grew.
"""

import copy
import multiprocessing
import sys
import time
import tracemalloc
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import functree as ft
from benchmarks.measure import Data, Row, race, with_peak_memory

Job = Callable[[], Any]

MEMORY_CAP = 6 << 30
ROWS = 500
# What grows, and the rest of the table. Of 1,000 levels, each still needs some rows.
CASES: dict[str, tuple[str, int, dict[str, Any]]] = {
    "Rows": ("rows", ROWS, {}),
    "Rows, of 1,000 levels": ("rows", ROWS, {"levels": 1000, "columns": 2}),
    "Columns": ("columns", 10, {}),
    "Levels": ("levels", 100, {"rows": 4 * ROWS, "columns": 2}),
    "Classes": ("classes", 3, {}),
    "Rows, with 10% gaps": ("rows", 100, {"gaps": 0.1}),
}
LEARNERS: dict[str, Callable[[ft.View], Any]] = {
    "`c45`": ft.c45,
    "`cart`": ft.cart,
    "`forest` of 5": partial(ft.forest, size=5),
}


def table(
    options: Namespace,
    rows: int = ROWS,
    columns: int = 10,
    levels: int = 0,
    classes: int = 2,
    gaps: float = 0,
) -> Data:
    """Uniform columns, of which the first two decide the class, but for some noise."""
    rng = np.random.default_rng(options.seed)
    x = rng.random((round(rows * options.scale), columns))
    score = x[:, 0] + x[:, 1] + rng.normal(0, 0.1, len(x))
    frame = pd.DataFrame(np.where(rng.random(x.shape) < gaps, np.nan, x))
    if levels:
        frame = frame.apply(lambda x: pd.cut(x, levels, labels=range(levels), ordered=False))
    return frame, score.argsort().argsort() * classes // len(x)


def jobs(frame: pd.DataFrame, y: np.ndarray) -> dict[str, Callable[[], Any]]:
    def fit(learner: Callable[[ft.View], Any]) -> Any:
        nominal = frame.select_dtypes("category").columns
        return learner(ft.dataset(frame, y, task="classification", nominal=nominal))

    fits = {name: partial(fit, learner) for name, learner in LEARNERS.items()}
    predict = partial(ft.predict, fit(ft.cart), frame)
    predict()  # The first call prepares the tree for all later ones.
    return fits | {"`predict`": predict}


def peak(job: Callable[[], Any]) -> int:
    tracemalloc.start()
    job()
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most


def run(options: Namespace) -> Iterator[Row]:
    yield from learner_rows(options)
    yield from hazard_rows(options)


def learner_rows(options: Namespace) -> Iterator[Row]:
    for name, (growing, start, rest) in CASES.items():
        if options.only not in name:
            continue
        small, large = (jobs(*table(options, **rest, **{growing: n})) for n in (start, 10 * start))
        row = {"Ten times the": name, "From": f"{start:,}"}
        for job in small:
            small[job]()  # Whatever is compiled, is so before the race.
            times = race({"small": small[job], "large": large[job]}, options.repeats)
            memory = peak(large[job]) / peak(small[job])
            row[job] = f"{times['large'] / times['small']:.1f} / {memory:.1f}"
        yield row


# Each of these takes a size and a generator, and gives a job and what it is compared with.


def best_first(rows: int, rng: np.random.Generator) -> tuple[Job, Job]:
    data = ft.compiled(ft.dataset(rng.random((rows, 5)), rng.random(rows)))
    return partial(ft.cart, data, max_leaves=rows), partial(ft.cart, data)


def best_first_with_gaps(rows: int, rng: np.random.Generator) -> tuple[Job, Job]:
    x = np.where(rng.random((rows, 10)) < 0.3, np.nan, rng.random((rows, 10)))
    data = ft.compiled(ft.dataset(x, rng.random(rows)))
    return partial(ft.cart, data, max_leaves=rows // 3), partial(ft.cart, data)


def survival_medians(rows: int, rng: np.random.Generator) -> tuple[Job, Job]:
    x = rng.random((rows, 5))
    data = ft.dataset(x, rng.exponential(1 + x[:, 0]), event=rng.random(rows) < 0.7)
    forest = ft.forest(data, partial(ft.cart, max_depth=3), size=10)
    ft.predict(forest, x[:1])
    return partial(ft.predict, forest, x), partial(ft.survival.curves, forest, x, 1)


def many_widths(columns: int, rng: np.random.Generator) -> tuple[Job, Job]:
    levels = {column: rng.integers(column + 2, size=2000) for column in range(columns)}
    data = ft.dataset(levels, rng.integers(2, size=2000), nominal=list(levels), compiled=False)
    return partial(ft.id3, ft.compiled(data)), partial(ft.id3, data)


def many_classes(classes: int, rng: np.random.Generator) -> tuple[Job, Job]:
    def second_largest(p: np.ndarray) -> np.ndarray:
        return np.sort(p, axis=-1)[..., -2]

    y = np.arange(2000) % classes
    data = ft.dataset(rng.random((2000, 3)), y, task="classification", compiled=False)
    learner = partial(ft.cart, impurity=second_largest, max_depth=3)
    return partial(learner, ft.compiled(data)), partial(learner, data)


def many_parameters(count: int, rng: np.random.Generator) -> tuple[Job, Job]:
    def try_all(view: ft.View) -> None:
        for order in np.linspace(1.1, 2.9, count).tolist():
            ft.cart(view, impurity=lambda p, q=order: 1 - (p**q).sum(axis=-1), max_depth=3)

    data = ft.dataset(rng.random((200, 3)), rng.integers(2, size=200))
    return partial(try_all, ft.compiled(data)), partial(try_all, data)


def constrained(option: str, columns: int, rng: np.random.Generator) -> tuple[Job, Job]:
    x = rng.random((200, columns))
    data = ft.dataset(x, x[:, 0] + x[:, 1], compiled=True)
    each = dict.fromkeys(range(columns), 1) if option == "monotone" else np.c_[:columns].tolist()
    ft.cart(data, max_depth=1)  # The table is coded now, for both.
    return partial(ft.cart, data, **{option: each}), partial(ft.cart, data)


def compare_levels(levels: int, rng: np.random.Generator) -> tuple[Job, Job]:
    table = {"code": np.arange(3 * levels) % levels, "x": rng.random(3 * levels)}
    views = {"table": ft.dataset(table, table["x"], nominal=["code"])}
    run = partial(ft.compare, views=views, folds=3)
    ours = partial(ft.cart, max_depth=3)
    return partial(run, {"tree": DecisionTreeRegressor(max_depth=3)}), partial(run, {"tree": ours})


def compare_columns(columns: int, rng: np.random.Generator) -> tuple[Job, Job]:
    x = rng.random((100, columns))
    views = {"table": ft.dataset(x, x[:, 0])}
    model = make_pipeline(make_column_transformer(("passthrough", slice(None))), Ridge())
    theirs = partial(cross_val_score, model, pd.DataFrame(x), x[:, 0], cv=3)
    return partial(ft.compare, {"ridge": model}, views, folds=3), theirs


def staged_survival(trees: int, rng: np.random.Generator) -> tuple[Job, Job]:
    x = rng.random((500, 5))
    data = ft.dataset(x, rng.exponential(1 + x[:, 0]), event=rng.random(500) < 0.7)
    forest = ft.forest(data, size=trees)
    ft.survival.concordance(forest, data)
    return partial(ft.evaluation.staged, forest, data), partial(
        ft.survival.concordance, forest, data
    )


def comparing(forest: ft.ensemble.Forest) -> tuple[Job, Job]:
    again = ft.loads(ft.dumps(forest))
    return lambda: (forest == again, hash(forest)), partial(copy.deepcopy, forest)


def comparing_wide(columns: int, rng: np.random.Generator) -> tuple[Job, Job]:
    return comparing(ft.forest(ft.dataset(rng.random((100, columns)), rng.random(100) < 0.5)))


def comparing_deep(rows: int, rng: np.random.Generator) -> tuple[Job, Job]:
    return comparing(ft.forest(ft.dataset(rng.random((rows, 5)), rng.random(rows)), size=10))


def blank_rows(
    work: Callable[[ft.Tree, ft.View], Any], count: int, rng: np.random.Generator
) -> tuple[Job, Job]:
    """Each blank row reaches all the leaves of a full tree. They come after its training rows."""
    x = rng.random((100_000, 5))
    data = ft.dataset(x, x.sum(axis=1) + rng.random(len(x)))
    tree = ft.cart(data)
    blanked = np.concatenate([x, np.full((count, 5), np.nan)])
    rows = ft.dataset(blanked, rng.random(len(blanked)))
    work(tree, rows.filter(rows.rows < 2))  # Whatever the tree keeps for later is made now.
    return partial(work, tree, rows), partial(work, tree, data)


def leaf_weights(tree: ft.Tree, view: ft.View) -> np.ndarray:
    return ft.apply(tree, view, lambda leaf: leaf.weight)


def outcome_sums(tree: ft.Tree, view: ft.View) -> np.ndarray:
    return ft.node_sums(tree, view, view.y)


ON_BLANK_ROWS = {
    "`predict`": ft.predict,
    "`apply`": leaf_weights,
    "`node_sums`": outcome_sums,
    "`refit`": ft.refit,
    "`squared_error`": ft.squared_error,
}


class Hazard(NamedTuple):
    make: Callable[[int, np.random.Generator], tuple[Job, Job]]
    size: int
    unit: str
    compared_with: str


HAZARDS = {
    "`==` and `hash` of a wide forest": Hazard(comparing_wide, 1000, "columns", "Copying it"),
    "`==` and `hash` of ten full trees": Hazard(comparing_deep, 4000, "rows", "Copying them"),
    "Compiled `max_leaves`, a leaf a row": Hazard(best_first, 10_000, "rows", "Depth first"),
    "Compiled `max_leaves`, 30% gaps": Hazard(best_first_with_gaps, 3000, "rows", "Depth first"),
    "`predict` of a survival forest": Hazard(
        survival_medians, 1000, "rows", "`curves` at one time"
    ),
    "Compiled `id3`, each column its own width": Hazard(many_widths, 4, "columns", "Python"),
    "Compiled impurity that sorts": Hazard(many_classes, 100, "classes", "Python"),
    "Compiled impurity with a parameter": Hazard(many_parameters, 25, "values", "Python"),
    **{
        f"`{option}` on each column": Hazard(partial(constrained, option), 1000, "columns", "Free")
        for option in ("interactions", "monotone")
    },
    "`compare` of an estimator, many levels": Hazard(compare_levels, 1400, "levels", "`cart`"),
    "`compare` of an estimator, many columns": Hazard(
        compare_columns, 1000, "columns", "`cross_val_score`"
    ),
    "`staged` of a survival forest": Hazard(staged_survival, 30, "trees", "One `concordance`"),
    **{
        f"{name}, blank rows in a full tree": Hazard(
            partial(blank_rows, work), 250, "blank rows", "Its 100,000 rows alone"
        )
        for name, work in ON_BLANK_ROWS.items()
    },
}


def hazard_rows(options: Namespace) -> Iterator[Row]:
    spawn = multiprocessing.get_context("spawn")
    for name, hazard in HAZARDS.items():
        if options.only not in name:
            continue
        size = round(hazard.size * options.scale) if hazard.unit == "rows" else hazard.size
        with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
            small, _ = pool.submit(costs, hazard, size, options.seed).result()
            large, compared = pool.submit(costs, hazard, 10 * size, options.seed).result()
        yield {
            "Work": name,
            "Size": f"{size:,} {hazard.unit}",
            "At that size": small,
            "At ten times": large,
            "Beside, at ten times": f"{hazard.compared_with}: {compared}",
        }


def costs(hazard: Hazard, size: int, seed: int) -> list[str]:
    """The time and memory of a hazard's job, and then of the one that it is compared with."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    with threadpool_limits(1):
        rng = np.random.default_rng(seed)
        ft.cart(ft.compiled(ft.dataset(rng.random((20, 2)), rng.random(20))))  # Loads the kernels.
        return [cost(job) for job in hazard.make(size, rng)]


def cost(job: Job) -> str:
    start = time.process_time()
    try:
        _, grown = with_peak_memory(job)
    except MemoryError:
        return f"over {MEMORY_CAP >> 30} GB"
    return f"{time.process_time() - start:.2f} s, {grown / 1e6:.0f} MB"
