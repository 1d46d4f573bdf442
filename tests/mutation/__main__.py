"""Make a seeded sample of small faults in the core and the engine, and count those caught."""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from difflib import ndiff
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

ROOT = Path(__file__).parents[2]
CORE = ["core", "criteria", "search", "growth", "prune"]
# The rest of the suite could only kill more, and would make each survivor four times as slow.
ENGINE_TESTS = ["tests/engine", "functree/engine", "tests/ensemble"]
CORE_TESTS = [
    *(f"{folder}/{package}" for package in CORE for folder in ("functree", "tests")),
    *(f"tests/{name}" for name in ["test_arguments.py", "weka", "ensemble", "targets", "tree"]),
    *(f"tests/hard_cases/test_{name}.py" for name in ["slips", "parts", "purity", "many_levels"]),
    *(f"tests/{name}" for name in ["release", "test_textbooks.py", "test_promises.py", "recipes"]),
    *(f"tests/{name}" for name in ["test_layout.py", "evaluation"]),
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
    folders = [ROOT / "functree" / package for package in [*CORE, "engine"]]
    for path in sorted(path for folder in folders for path in folder.rglob("*.py")):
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


def tests_for(path):
    """The tests that are likeliest to notice a fault in a file, its own first."""
    package = path.parts[1]
    own = [path, *ROOT.glob(f"tests/{'/'.join(path.parts[1:-1])}/test_{path.name}")]
    rest = ENGINE_TESTS if package == "engine" else CORE_TESTS
    rest = sorted(rest, key=lambda test: not test.endswith(package))
    return [*(os.path.relpath(ROOT / test, ROOT) for test in own), *rest]


def tests_pass(folder, tests, patience=None):
    command = [sys.executable, "-m", "pytest", "-x", "--tb=no", "--keep-duplicates", *tests]
    try:
        run = subprocess.run(command, cwd=folder, capture_output=True, timeout=patience)
    except subprocess.TimeoutExpired:
        print(f"A mutant ran out of time, under {tests[:1]}.", flush=True)
        return False
    return run.returncode == 0


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__)
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of the mutants to run")
    parser.add_argument("--whole", action="store_true", help="run the whole suite on each")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))  # A mutant may never stop growing.
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "NUMBA_BOUNDSCHECK": "1"}
    faults = sample(options.size, options.seed)

    with TemporaryDirectory() as original, ThreadPoolExecutor(os.cpu_count()) as pool:
        shutil.copytree(ROOT, original, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        # This also compiles the kernels, and each copy takes the result along.
        start = time.monotonic()
        if not all(pool.map(partial(tests_pass, original), [ENGINE_TESTS, CORE_TESTS])):
            raise SystemExit("The tests fail without a mutant.")
        patience = (time.monotonic() - start) * (8 if options.whole else 2)

        def survives(number):
            path, source, operator, occurrence, place = faults[number]
            mutant = mutate_code(source, operator, occurrence)
            with TemporaryDirectory() as copy:
                shutil.copytree(original, copy, dirs_exist_ok=True)
                (copy / path).write_text(mutant)
                survived = tests_pass(copy, [] if options.whole else tests_for(path), patience)
            if survived:
                lines = ndiff(source.splitlines(), mutant.splitlines())
                changed = "\n".join(line for line in lines if line[0] in "+-")
                print(f"Mutant {number} survives, at {path}:{place[0][0]}\n{changed}", flush=True)
            return survived

        numbers = options.only or range(len(faults))
        results = list(pool.map(survives, numbers))
    drawn = Counter(faults[number][0].parent.as_posix() for number in numbers)
    print(f"Killed {results.count(False)} of {len(results)}, drawn from {dict(drawn)}.")


main()
