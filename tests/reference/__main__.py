"""Check functree's references against the real Weka and rpart. See README.md in this folder."""

import argparse
import sys

from tests.reference.compare import PROGRAMS, compare, random_jobs, recorded_jobs
from tests.reference.record import regenerate

parser = argparse.ArgumentParser(prog="python -m tests.reference", description=__doc__)
modes = parser.add_subparsers(dest="mode", required=True)
modes.add_parser("check", help="regenerate the recorded results, and list those that differ")
modes.add_parser("write", help="regenerate the recorded results, and replace those that differ")
random = modes.add_parser("random", help="compare functree with a program on random tables")
random.add_argument("program", choices=PROGRAMS)
random.add_argument("--tables", type=int, default=500, help="how many")
random.add_argument("--seed", type=int, default=0, help="the first table's; the rest count up")
recorded = modes.add_parser("recorded", help="compare ft.rpart with rpart on the recorded tables")
recorded.add_argument("program", choices=["surrogates", "cp"])

given = parser.parse_args()
if given.mode == "random":
    seeds = range(given.seed, given.seed + given.tables)
    faults = compare(given.program, random_jobs(given.program, seeds))
elif given.mode == "recorded":
    faults = compare(given.program, recorded_jobs())
else:
    faults = regenerate(write=given.mode == "write")
sys.exit(faults > 0)
