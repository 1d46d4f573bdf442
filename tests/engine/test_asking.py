"""Any mix of built-in and user-written parts grows Python's tree, from the same arguments."""

import gc
import pickle
import weakref
from itertools import combinations, product

import numpy as np
import pytest
from attrs import evolve, frozen
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from functree.core.context import Draw
from functree.core.view import in_context
from functree.testing.strategies import views
from tests.engine.agreement import MULTIWAY, mixed, same
from tests.helpers import noisy


class Log:
    """What the parts were given: exact facts, and numbers that may differ by rounding."""

    def __init__(self):
        self.facts = []
        self.numbers = []

    def view(self, step, view):
        turns = list(view.path or ())
        path = [(turn.predicate, turn.branch, turn.depth) for turn in turns]
        names = view.schema.names, view.context.precedence
        self.facts.append((step, view.rows.tolist(), view.fractions is None, path, names))
        self.numbers += [*view.weights, *view.state, view.rng(1).random()]
        self.numbers += [] if view.fractions is None else [*view.fractions]
        self.numbers += [weight for turn in turns for weight in turn.weights]
        assert not (view.rows.flags.writeable or view.weights.flags.writeable)
        assert not view.state.flags.writeable

    def candidate(self, step, each):
        self.view(step, each.view)
        self.facts.append((each.predicate, each.tried, each.compared, [*each.notes]))
        self.numbers += [each.score / (each.scale or 1)]


@frozen
class Thirds:
    """A predicate that the kernel does not know, with three branches and unknown rows."""

    feature: object
    branches = 3

    def __call__(self, view):
        return np.where(view.unknown(self.feature), -1, view.rows % 3)


def choices(log, task):
    """For each argument of `grow`, some built-in parts and some of a user's."""

    def after(view, winner):
        log.view("after", view)
        log.candidate("after", winner)
        return view.depth == 2 and len(view) % 2 == 0

    class before(ft.stop.Rule):
        def before(self, view):
            log.view("before", view)
            return len(view) == 4

    def last_good(candidates):
        for each in candidates:
            log.candidate("select", each)
        return candidates[-1] if len(candidates.view) % 5 else None

    def noting(candidates):
        return evolve(ft.best(candidates), notes={"offered": len(candidates)})

    def calling(view, criterion):
        log.view("split", view)
        return ft.binary(view, criterion)

    def scoring(view, criterion):
        return ft.score(view, criterion, map(Thirds, view.schema.names))

    def sweeping(view, criterion):
        names = view.schema.continuous

        def cut(at, low, high):
            return ft.Threshold(names[at], ft.midpoint(low, high))

        return ft.sweep(view, criterion, cut, values=[view[name] for name in names])

    def to_the_first(view, predicate):
        log.view("route", view)
        return ft.MissingTo(predicate, 0) if view.depth % 2 else predicate

    def shallowest(view, winner):
        log.candidate("priority", winner)
        return -view.depth

    def count_turns(view, winner):
        log.candidate("inherit", winner)
        return [view.state + np.array([1, branch]) for branch in range(winner.predicate.branches)]

    usual = ft.Majority if task == "classification" else ft.Mean
    gain = ft.gain(ft.gini if task == "classification" else ft.variance)

    class OwnLeaves(usual):
        def fit(self, view):
            log.view("fit", view)
            return None if view.depth == 3 else super().fit(view)

    class OwnStatistics(usual):
        def statistics(self, view):
            return super().statistics(view)[:, :: -1 if view.schema.classes else 1]

    class OwnPurity(usual):
        def is_pure(self, view):
            log.view("pure", view)
            return view.depth > 3 or super().is_pure(view)

        def shares(self, known):
            return np.eye(len(known))[-1] / 2 + super().shares(known) / 2

    class counting_rows(ft.Scorer):
        reads_rows = True

        def score(self, table):
            return table.tally(np.ones(len(table.view))).min(axis=-1)

    class reading_state(ft.Scorer):
        def scale(self, table):
            return gain.scale(table)

        def score(self, table):
            return gain(table) * (1 + table.state.sum() * table.shares[:, 0])

    limit = ft.stop.max_depth(4)
    return {
        "splitter": [
            ft.binary,
            MULTIWAY,
            ft.learn_missing(),
            ft.ensemble.random_cuts(count=2),
            ft.ensemble.random_projections(),
            calling,
            scoring,
            ft.concat(sweeping, ft.subsets()),
        ],
        "criterion": [gain, gain, reading_state(), counting_rows()],
        "select": [ft.best, ft.best, last_good, noting],
        "stop": [limit, limit | ft.stop.min_leaf(1), limit | after, before() | limit],
        "target": [None, None, OwnLeaves(), OwnStatistics(), OwnPurity()],
        "missing": [None, ft.missing.heaviest, to_the_first],
        "order": [{}, {"max_leaves": 6}, {"max_leaves": 6, "priority": shallowest}],
        "inheritance": [{}, {"inherit": count_turns, "state": [0, 0]}],
        "keep_scores": [False, True],
        "draw": [None, Draw(1, 5), Draw(2, 6), Draw(None, 7)],
    }


def require_the_same_questions(view, pick):
    log = Log()
    options = {name: pick(parts) for name, parts in choices(log, view.schema.task).items()}
    view = in_context(view, draw=options.pop("draw"))
    options |= options.pop("order") | options.pop("inheritance")
    seen = []

    def learner(rows):
        log.__init__()
        tree = ft.grow(rows, **options)
        seen.append((log.facts, log.numbers))
        return tree

    same(learner, view, strict=False)
    (facts, numbers), (expected_facts, expected_numbers) = seen
    assert facts == expected_facts
    assert numbers == pytest.approx(expected_numbers, rel=1e-9, abs=1e-9)


@settings(max_examples=3 * settings().max_examples)
@given(views(), st.data())
def test_any_mix_of_parts(view, data):
    require_the_same_questions(view, lambda parts: parts[data.draw(st.integers(0, len(parts) - 1))])


@pytest.mark.parametrize("seed", range(3 * settings().max_examples))
def test_any_mix_of_parts_on_larger_tables(seed):
    rng = np.random.default_rng(seed)
    view = mixed(seed, classes=[0, 2, 3][seed % 3], rows=50, gaps=rng.choice([0, 0.15]))
    require_the_same_questions(view, lambda parts: parts[rng.integers(len(parts))])


@pytest.mark.slow
def test_every_pair_of_parts():
    view = mixed(1, rows=16, gaps=0.15)
    sizes = [len(parts) for parts in choices(Log(), view.schema.task).values()]
    for pair in combinations(range(len(sizes)), 2):
        for chosen in product(*(range(1, sizes[at]) for at in pair)):
            places = iter(
                [dict(zip(pair, chosen, strict=True)).get(at, 0) for at in range(len(sizes))]
            )
            require_the_same_questions(view, lambda parts, places=places: parts[next(places)])


def test_a_part_may_keep_its_arguments():
    def kept_by(view):
        kept = []
        ft.cart(view, stop=lambda rows, winner: kept.append((rows, winner)) or False)
        return [
            (pickle.loads(pickle.dumps(rows)).rows.tolist(), winner.table.weights.round(9).tolist())
            for rows, winner in kept
        ]

    view = mixed(0, gaps=0.2)
    assert kept_by(ft.compiled(view)) == kept_by(view)


@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt])
def test_what_a_part_raises_comes_through_and_the_engine_goes_on(kind):
    def failing(view, winner):
        if view.depth == 2:
            raise kind("mine")
        return False

    notes = []
    for view in noisy(), ft.compiled(noisy()):
        with pytest.raises(kind, match="mine") as caught:
            ft.cart(view, stop=failing)
        notes.append(getattr(caught.value, "__notes__", None))
    assert notes[0] == notes[1]
    same(ft.cart, noisy())


@pytest.mark.parametrize(
    "options",
    [
        {"stop": lambda view, winner: 1},
        {"select": lambda found: 0},
        {"splitter": lambda view, criterion: [ft.Candidate(ft.Threshold(0, 9), 1.0)]},
        {"splitter": lambda view, criterion: [ft.Candidate(lambda rows: rows.rows + 1, 1.0)]},
        {"missing": lambda view, test: None},
        {"max_leaves": 3, "priority": lambda view, winner: np.nan},
        {"inherit": lambda view, winner: [[1], [2]], "state": [0, 0]},
    ],
)
def test_a_wrong_answer_gets_pythons_error(options):
    messages = []
    for view in noisy(), ft.compiled(noisy()):
        with pytest.raises(ft.PartError) as caught:
            ft.grow(view, **options)
        messages.append(str(caught.value).split(" at 0x")[0])
    assert messages[0] == messages[1]


def test_a_part_may_grow_trees_of_its_own():
    def unless_a_stump_does(view, winner):
        return ft.error(ft.cart(view, max_depth=1), view) < 0.1

    same(lambda view: ft.cart(view, stop=unless_a_stump_does), noisy(), strict=False)


def test_a_growth_leaves_nothing_that_holds_its_table():
    gc.disable()
    try:
        view = ft.compiled(noisy())
        table = weakref.ref(view.store)
        ft.cart(view, stop=lambda rows, winner: False)
        del view
        assert table() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("read", [lambda view: view.depth, lambda view: view.state.sum()])
def test_summed_values_that_vary_by_node_are_asked_for_at_each(read):
    class Shifting(ft.targets.Summed):
        def values(self, view):
            return np.sin(view.y * (1 + read(view)))

        def prediction_of(self, sums):
            return sums[..., 1] / sums[..., 0]

        def loss_of(self, sums):
            return sums[..., 0]

    def learner(view):
        return ft.grow(
            view,
            target=Shifting(),
            criterion=lambda table: (table.sums[..., 1] ** 2 / table.weights).sum(axis=-1),
            stop=ft.stop.max_depth(3),
            inherit=lambda rows, winner: [rows.state + 1, rows.state + 2],
            state=[0],
        )

    same(learner, noisy(classes=0), strict=False)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("max_leaves", [None, 4])
def test_a_winner_whose_score_is_nan_is_refused(compiled, max_leaves):
    def spoiling(candidates):
        return evolve(ft.best(candidates), score=np.nan)

    data = ft.compiled(ft.datasets.weather()) if compiled else ft.datasets.weather()
    with pytest.raises(ft.PartError, match=r"selector .*spoiling.* NaN"):
        ft.grow(data, select=spoiling, max_leaves=max_leaves)
