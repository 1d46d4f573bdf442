"""Make a seeded sample of small faults in the source, and count those that the tests catch."""

import argparse
import ast
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict, namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from difflib import ndiff
from itertools import count, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

ROOT = Path(__file__).parents[2]
PACKAGES = ["core", "engine", "growth", "parts"]
ACROSS = ["tests/test_arguments.py", "tests/test_declarations.py", "tests/test_layout.py"]
# Swaps such as `+` for `>>` are left out. They merely crash, and would flatter the figure.
IMPLAUSIBLE = re.compile(
    r"Variable|Exception|Decorator|ReplaceComparisonOperator_(?!Is)\w+_Is"
    r"|ReplaceComparisonOperator_Is\w*_(Lt|Gt|Eq|NotEq)|_(UAdd|USub)_(Not|Invert)"
    r"|ReplaceBinaryOperator_(?!(Add|Sub|Mul|Div|FloorDiv|Mod|Pow)_(Add|Sub|Mul|Div)$"
    r"|BitAnd_BitOr|BitOr_BitAnd)"
)
Mutant = namedtuple("Mutant", "path line source text")


def is_annotation(node):
    while node.parent is not None:
        before = node.get_previous_sibling()
        hint = before == ":" and node.parent.type in ("tfpdef", "annassign")
        if hint or before == "->":
            return True
        node = node.parent
    return False


def places():
    """The faults that each place in the source can have."""
    operators = [get_operator(name)() for name in operator_names() if not IMPLAUSIBLE.search(name)]
    faults = defaultdict(list)
    for path in sorted(x for name in PACKAGES for x in (ROOT / "functree" / name).rglob("*.py")):
        nodes = list(ast_nodes(get_ast(source := path.read_text())))
        for operator in sorted(operators, key=lambda each: type(each).__name__):
            occurrence = count()
            for node in nodes:
                for start, end in operator.mutation_positions(node):
                    fault = (source, operator, next(occurrence))
                    if not is_annotation(node):
                        faults[path.relative_to(ROOT), *start, *end].append(fault)
    return faults


def mutants(seed):
    """Draw places, and one fault of each, unless it is not Python or is the same program."""
    random = Random(seed)
    faults = places()
    print(f"There are {len(faults)} places.", flush=True)
    for place in random.sample(sorted(faults), len(faults)):
        source, operator, occurrence = random.choice(faults[place])
        mutant = mutate_code(source, operator, occurrence)
        with suppress(SyntaxError):
            if ast.dump(ast.parse(mutant)) != ast.dump(ast.parse(source)):
                yield Mutant(place[0], place[1], source, mutant)


def tests_for(path):
    """The tests of a file's own package, with the file's own first."""
    own = ROOT.glob(f"tests/{'/'.join(path.parts[1:-1])}/test_{path.name}")
    package = path.parts[1]
    return [*(x.relative_to(ROOT) for x in own), f"functree/{package}", f"tests/{package}", *ACROSS]


def tests_pass(folder, tests, patience=None):
    """Run pytest, and then end every process that it started, for broken code may never stop."""
    command = [sys.executable, "-m", "pytest", "-x", "--tb=no", "--keep-duplicates", *tests]
    silent = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    with subprocess.Popen(command, cwd=folder, start_new_session=True, **silent) as run:
        try:
            return run.wait(patience) == 0
        except subprocess.TimeoutExpired:
            return False
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__)
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of the mutants to run")
    parser.add_argument("--whole", action="store_true", help="run the whole suite on each")
    options = parser.parse_args()
    for kind, most in (resource.RLIMIT_DATA, 4 << 30), (resource.RLIMIT_FSIZE, 1 << 28):
        resource.setrlimit(kind, (most, most))
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "NUMBA_BOUNDSCHECK": "1"}
    drawn = list(islice(mutants(options.seed), options.size))
    chosen = {number: drawn[number] for number in options.only or range(options.size)}

    with TemporaryDirectory() as original, ThreadPoolExecutor(os.cpu_count()) as pool:
        shutil.copytree(ROOT, original, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))

        def sound_seconds(package):
            """This also compiles the kernels, and each copy takes the result along."""
            start = time.monotonic()
            if not tests_pass(original, tests_for(Path("functree", package, "__init__.py"))):
                raise SystemExit(f"The tests of {package} fail without a mutant.")
            return time.monotonic() - start

        def survives(number):
            path, line, source, mutant = chosen[number]
            start = time.monotonic()
            tests = ["-m", ""] if options.whole else tests_for(path)
            with TemporaryDirectory() as copy:
                shutil.copytree(original, copy, dirs_exist_ok=True)
                (copy / path).write_text(mutant)
                survived = tests_pass(
                    copy, tests, 3600 if options.whole else patience[path.parts[1]]
                )
            lines = ndiff(source.splitlines(), mutant.splitlines())
            verdict = f"{'SURVIVES' if survived else 'killed'} in {time.monotonic() - start:.0f} s"
            changed = [text for text in lines if text[0] in "+-"]
            print("\n".join([f"{number} at {path}:{line}: {verdict}", *changed]), flush=True)
            return survived

        sound = zip(PACKAGES, pool.map(sound_seconds, PACKAGES), strict=True)
        patience = {package: 3 * seconds for package, seconds in sound}
        results = list(pool.map(survives, chosen))
    folders = Counter(each.path.parent.as_posix() for each in chosen.values())
    print(f"Killed {results.count(False)} of {len(results)}, drawn from {dict(folders)}.")


main()
