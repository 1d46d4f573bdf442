"""Run the benchmarks, on one thread, and print each as a Markdown table."""

import argparse
import platform
from importlib.metadata import version

from threadpoolctl import threadpool_limits

from benchmarks import (
    boosting_options,
    ctree,
    ensembles,
    evaluation,
    j48,
    losses,
    node_sums,
    oblique,
    optimal,
    out_of_bag,
    parts,
    prediction,
    pruning,
    quantile_forest,
    real,
    rpart,
    saving,
    scaling,
    searches,
    shap_values,
    speed,
    startup,
    survival,
)

SUITES = {
    "real": real,
    "speed": speed,
    "parts": parts,
    "searches": searches,
    "prediction": prediction,
    "ensembles": ensembles,
    "out_of_bag": out_of_bag,
    "quantile_forest": quantile_forest,
    "node_sums": node_sums,
    "losses": losses,
    "boosting_options": boosting_options,
    "j48": j48,
    "rpart": rpart,
    "ctree": ctree,
    "survival": survival,
    "startup": startup,
    "pruning": pruning,
    "evaluation": evaluation,
    "saving": saving,
    "scaling": scaling,
    "oblique": oblique,
    "optimal": optimal,
    "shap": shap_values,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; by default, all")
parser.add_argument("--only", default="", help="run only the rows whose name contains this")
parser.add_argument("--repeats", type=int, default=3, help="times are the median of so many runs")
parser.add_argument("--seed", type=int, default=0, help="for the data and the folds")
parser.add_argument("--scale", type=float, default=1, help="multiplies the rows of generated data")
parser.add_argument("--without", nargs="*", default=[], help="peers to leave out, such as LightGBM")
options = parser.parse_args()
if unknown := set(options.suites) - SUITES.keys():
    parser.error(f"there is no suite {unknown.pop()}")

versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn"))
print(f"Python {platform.python_version()}, {versions}, {platform.machine()}")
with threadpool_limits(1):
    for name in options.suites or SUITES:
        print(f"\n## {name}\n\n{SUITES[name].__doc__}")
        header: list[str] = []
        for row in SUITES[name].run(options):
            if list(row) != header:
                header = list(row)
                print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
            print(f"| {' | '.join(row.values())} |", flush=True)
