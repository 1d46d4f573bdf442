"""Run the benchmarks, on one thread, and print each as a Markdown table."""

import argparse
import platform
from importlib import import_module
from importlib.metadata import version

from threadpoolctl import threadpool_limits

# Those on real tables come first. Each is imported only if it is run, since some need rare peers.
SUITES = (
    *("fitting", "prediction", "saving", "boosting_options", "quantile_forest", "evaluation"),
    *("small_tables", "losses", "out_of_bag", "survival", "optimal", "oblique"),
    *("speed", "parts", "searches", "ensembles", "node_sums", "j48", "rpart", "ctree"),
    *("pruning", "shap_values", "scaling", "startup"),
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; by default, all")
parser.add_argument("--only", default="", help="run only the rows whose name contains this")
parser.add_argument("--repeats", type=int, default=3, help="times are the median of so many runs")
parser.add_argument("--seed", type=int, default=0, help="for the data and the folds")
parser.add_argument("--scale", type=float, default=1, help="multiplies the rows of generated data")
parser.add_argument("--without", nargs="*", default=[], help="peers to leave out, such as LightGBM")
options = parser.parse_args()
if unknown := set(options.suites) - set(SUITES):
    parser.error(f"there is no suite {unknown.pop()}")

versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn"))
print(f"Python {platform.python_version()}, {versions}, {platform.machine()}")
with threadpool_limits(1):
    for name in options.suites or SUITES:
        suite = import_module(f"benchmarks.{name}")
        print(f"\n## {name}\n\n{suite.__doc__}")
        header: list[str] = []
        for row in suite.run(options):
            if list(row) != header:
                header = list(row)
                print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
            print(f"| {' | '.join(row.values())} |", flush=True)
