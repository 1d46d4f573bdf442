"""Pruning a tree of over 10,000 leaves: CPU time as a share of the time that growing it took."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import functree as ft
from benchmarks.measure import Row, classes, race


def run(options: Namespace) -> Iterator[Row]:
    data = ft.dataset(*classes(round(285_000 * options.scale), options.seed))
    train, held = ft.holdout(data, 1 / 3)
    tree = ft.cart(train)
    pruners = {
        "cost_complexity": ft.prune.cost_complexity(1e-4),
        "pessimistic": ft.prune.pessimistic(1),
        "mdl": ft.prune.mdl(),
        "upper_bound": ft.prune.upper_bound(),
        "reduced_error": ft.prune.reduced_error(held),
        "raising": ft.prune.raising(train),
        "error_based": ft.prune.error_based(train),
    }
    jobs = {"growing": lambda: ft.cart(train.filter(train.weights > 0))}  # Not yet sorted.
    jobs |= {name: partial(pruner, tree) for name, pruner in pruners.items()}
    jobs["weakest_links, with every size and held-out error"] = lambda: whole_sequence(tree, held)
    times = race(jobs, options.repeats)
    for name, job in jobs.items():
        yield {
            "Step": name,
            "Leaves": f"{len(ft.leaves(job())):,}",
            "Seconds": f"{times[name]:.2f}",
            "Share": f"{times[name] / times['growing']:.2f}",
        }


def whole_sequence(tree: ft.Tree, held: ft.View) -> ft.Tree:
    sequence = ft.prune.weakest_links(tree)
    *_, best = min(zip(sequence.errors(held), sequence.sizes, sequence.alphas, strict=True))
    return sequence.at(best)
