"""Make a seeded sample of small faults in the core, and count those that the tests catch."""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from difflib import ndiff
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

ROOT = Path(__file__).parents[2]
PACKAGES = ["criteria", "search", "growth", "prune"]
# The rest of the suite could only kill more, and would make each survivor four times as slow.
TESTS = [
    *(f"{folder}/{package}" for package in PACKAGES for folder in ("functree", "tests")),
    *(f"tests/{name}" for name in ["test_arguments.py", "test_layout.py", "weka"]),
    *(f"tests/{name}" for name in ["hard_cases/test_slips.py", "test_textbooks.py", "recipes"]),
    "tests/test_promises.py",
]
# Swaps such as `+` for `>>` are left out. They merely crash, and would flatter the figure.
IMPLAUSIBLE = re.compile(
    r"Variable|Exception|Decorator|ReplaceComparisonOperator_(?!Is)\w+_Is"
    r"|ReplaceComparisonOperator_Is\w*_(Lt|Gt|Eq|NotEq)|_(UAdd|USub)_(Not|Invert)"
    r"|ReplaceBinaryOperator_(?!(Add|Sub|Mul|Div|FloorDiv|Mod|Pow)_(Add|Sub|Mul|Div)$"
    r"|BitAnd_BitOr|BitOr_BitAnd)"
)


def is_annotation(node):
    while node.parent is not None:
        before = node.get_previous_sibling()
        hint = before == ":" and node.parent.type in ("tfpdef", "annassign")
        if hint or before == "->":
            return True
        node = node.parent
    return False


def sample(size, seed):
    """Draw places in the source, and then one of the faults that each can have."""
    operators = [get_operator(name)() for name in operator_names() if not IMPLAUSIBLE.search(name)]
    faults = defaultdict(list)
    for path in sorted(path for x in PACKAGES for path in (ROOT / "functree" / x).glob("*.py")):
        nodes = list(ast_nodes(get_ast(source := path.read_text())))
        for operator in sorted(operators, key=lambda each: type(each).__name__):
            occurrence = count()
            for node in nodes:
                for place in operator.mutation_positions(node):
                    fault = (path.relative_to(ROOT), source, operator, next(occurrence), place)
                    if not is_annotation(node):
                        faults[path, place].append(fault)
    print(f"{size} of {len(faults)} places", flush=True)
    random = Random(seed)
    return [random.choice(faults[place]) for place in random.sample(sorted(faults), size)]


def tests_pass(original, path=None, source=None):
    """Run the tests in a copy in which one file is replaced, that file's own tests first."""
    with TemporaryDirectory() as copy:
        shutil.copytree(original, copy, dirs_exist_ok=True)
        own = []
        if path:
            (copy / path).write_text(source)
            own = [path, *Path(copy).glob(f"tests/{path.parent.name}/test_{path.name}")]
        rest = sorted(TESTS, key=lambda test: not (path and test.endswith(path.parent.name)))
        command = [sys.executable, "-m", "pytest", "-x", "--tb=no", "--keep-duplicates"]
        try:
            run = subprocess.run(
                [*command, *own, *rest], cwd=copy, capture_output=True, timeout=300
            )
        except subprocess.TimeoutExpired:
            return False
        return run.returncode == 0


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__)
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of the mutants to run")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))  # A mutant may never stop growing.
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    faults = sample(options.size, options.seed)

    with TemporaryDirectory() as original, ThreadPoolExecutor(os.cpu_count()) as pool:
        shutil.copytree(ROOT, original, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        if not tests_pass(original):
            raise SystemExit("The tests fail without a mutant.")

        def survives(number):
            path, source, operator, occurrence, place = faults[number]
            mutant = mutate_code(source, operator, occurrence)
            if survived := tests_pass(original, path, mutant):
                lines = ndiff(source.splitlines(), mutant.splitlines())
                changed = "\n".join(line for line in lines if line[0] in "+-")
                print(f"Mutant {number} survives, at {path}:{place[0][0]}\n{changed}", flush=True)
            return survived

        results = list(pool.map(survives, options.only or range(len(faults))))
    print(f"Killed {results.count(False)} of {len(results)}.")


main()
