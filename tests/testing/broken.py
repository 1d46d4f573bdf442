"""Parts with plausible faults. `BROKEN` pairs each with its checker and the law that it breaks."""

from functools import partial
from itertools import count, pairwise

import numpy as np
from attrs import evolve, field, frozen
from toolz import groupby

import functree as ft
from functree import testing
from functree.core.errors import part_name
from functree.engine.switch import with_engine
from functree.testing.strategies import views

BROKEN = []
GINI = ft.gain(ft.gini)


def breaks(kind, law, **options):
    def register(part):
        BROKEN.append((kind, law, part, options))
        return part

    return register


def names(kind):
    """The laws that a checker applies unasked."""
    contract = getattr(testing.laws, kind).CONTRACT
    return [law.__name__ for law in (*contract.laws, *contract.advice)]


def check(kind, law, part, **options):
    """Put a part to one law alone."""
    checker, module = getattr(testing, f"check_{kind}"), getattr(testing.laws, kind)
    is_unasked = getattr(module, law) in module.LAWS and law != "same_tree_when_compiled"
    also = [] if is_unasked else [getattr(module, law)]
    options = {"examples": 30, "waive": set(names(kind)) - {law}, "also": also} | options
    if part_name(part).startswith("make_"):
        return checker(make=part, **options)
    return checker(part, **options)


def gini(p):
    return 1 - (p**2).sum(axis=-1)


# Impurities


@breaks("impurity", "leaves_input_alone")
def patches_zeros(p):
    p[p == 0] = 1
    return -(p * np.log(p)).sum(axis=-1)


@breaks("impurity", "finite")
def log_of_zero(p):
    return -(p * np.log(p)).sum(axis=-1)


@breaks("impurity", "finite")
def wrong_axis(p):
    return 1 - (p**2).sum(axis=1)


@breaks("impurity", "deterministic")
def jittered(p):
    return gini(p) * (1 + 1e-12 * np.random.default_rng().random(p.shape[:-1]))


@breaks("impurity", "same_alone_as_in_batch")
def shares_one_maximum(p):
    return gini(p) / p.max()


@breaks("impurity", "non_negative")
def lost_its_sign(p):
    return -1e-15 * gini(p)


@breaks("impurity", "zero_when_pure")
def two_classes_only(p):
    return 1 - p[..., 0] ** 2 - p[..., 1] ** 2


@breaks("impurity", "symmetric")
def forgets_late_classes(p):
    return (p * (1 - p))[..., :5].sum(axis=-1)


@breaks("impurity", "greatest_when_uniform")
def spread_of_proportions(p):
    return gini(p) * (1 + 4 * p.std(axis=-1))


@breaks("impurity", "concave")
def collision_entropy(p):  # Concave for two classes, and only just not for more.
    return -np.log((p**2).sum(axis=-1))


@breaks("impurity", "concave")
@ft.impurity(task="regression")
def squared_variance(moments):
    return ft.variance.of_proportions(moments) ** 2


@breaks("impurity", "declares_truly", waive=["concave"])
@ft.impurity(concave=True)
def squared_gini(p):
    return gini(p) ** 2


@breaks("impurity", "rows_never_lower_the_cost")
def gini_to_the_fourth(p):
    return gini(p) ** 4


# Criteria


@breaks("criterion", "leaves_input_alone")
def smooths_in_place(table):
    sums = table.sums
    sums += 1
    return GINI(sums)


@breaks("criterion", "finite")
def divides_by_empty_branch(table):
    return ((table.sums**2).sum(axis=-1) / table.weights).sum(axis=-1)


@breaks("criterion", "deterministic")
def anneals(table, calls=count(1)):  # noqa: B008
    return GINI(table) * (1 + 1 / next(calls))


@breaks("criterion", "same_alone_as_in_batch")
def one_known_weight(table):  # Right unless the candidates lack different rows.
    return -(table.weights * gini(table.proportions)).sum(axis=-1) / table.weights[0].sum()


@breaks("criterion", "indifferent_to_branch_order")
def first_two_branches(table):
    return abs(table.proportions[:, 0] - table.proportions[:, 1]).sum(axis=-1)


@breaks("criterion", "indifferent_to_empty_branches")
def per_branch(table):
    return GINI(table) / np.log2(table.weights.shape[1])


@breaks("criterion", "indifferent_to_row_order")
def first_row_is_positive(table):
    return (table.shares * table.proportions[..., table.view.class_codes[0]] ** 2).sum(axis=-1)


@breaks("criterion", "weights_are_copies")
def counts_rows(table):
    return GINI(table) * len(table.view)


@breaks("criterion", "convex_shortcuts_are_exact")
def favours_balance(table):
    return GINI(table) + 0.05 * ft.split_information(table)


favours_balance.convex = True

# Splitters


def midpoints(view):
    for name in view.schema.continuous:
        values = np.unique(view[name][~view.unknown(name)]).tolist()
        yield from (ft.Threshold(name, ft.midpoint(*gap)) for gap in pairwise(values))


@breaks("splitter", "leaves_input_alone")
def normalises_weights(view, criterion):
    weights = view.weights
    weights /= view.weight
    return ft.thresholds(view, criterion)


@breaks("splitter", "gives_candidates")
def gives_bare_tests(view, criterion):
    return list(midpoints(view))


@breaks("splitter", "deterministic")
def unseeded_sample(view, criterion):
    return ft.score(view, criterion, [x for x in midpoints(view) if np.random.random() < 0.99])


@breaks("splitter", "separates_rows")
def offers_every_feature(view, criterion):
    tests = [ft.Levels.each(f.name, f.levels) for f in view.schema.discrete]
    return [ft.Candidate(x, max(ft.score(view, criterion, [x]).scores, default=0)) for x in tests]


@breaks("splitter", "scores_truly", examples=200)
def plain_midpoint(view, criterion):  # Between adjacent floats it can round up.
    names = view.schema.continuous
    found = ft.sweep(view, criterion, lambda j, low, high: ft.Threshold(names[j], (low + high) / 2))
    return [each for each in found if ft.score(view, criterion, [each.predicate])]


@breaks("splitter", "finds_the_best", enumeration=midpoints)
def skips_small_gaps(view, criterion):
    return ft.thresholds(view, ft.vetoed(criterion, ft.weka.min_gap(1e-10).vetoes))


@breaks("splitter", "matches_brute_force")
def forgets_the_last_cut(view, criterion):
    cuts = groupby(lambda test: test.feature, midpoints(view)).values()
    return ft.score(view, criterion, [test for tests in cuts for test in tests[:-1]])


# Targets


def target_breaks(law):
    return lambda kind: breaks("target", law)(kind())


@target_breaks("leaves_input_alone")
class SortsInPlace(ft.Median):
    def fit(self, view):
        view.y.sort()
        return super().fit(view)


@target_breaks("finite")
class LogMean(ft.Mean):
    def outcomes(self, view):
        return np.log(view.y)


@target_breaks("deterministic")
class NoisyMean(ft.Mean):
    def fit(self, view):
        return super().fit(view) + np.random.laplace()


@target_breaks("statistics_add_up")
class WeightLast(ft.Mean):
    def statistics(self, view):
        return super().statistics(view)[:, ::-1]


@target_breaks("indifferent_to_row_order")
class TiesToTheFirstRow(ft.Majority):
    def fit(self, view):
        return max(view.y, key=lambda label: view.weights[view.y == label].sum())


@target_breaks("weights_are_copies")
class UnweightedRanks(ft.Mean):
    def outcomes(self, view):
        return np.searchsorted(np.sort(view.y), view.y) / len(view)


@target_breaks("true_to_its_losses")
class KeepsTheMeanLoss(ft.Mean):
    def summarise(self, view):
        summary = super().summarise(view)
        return summary._replace(loss=summary.loss / summary.weight)


@target_breaks("pure_only_if_alike")
class PureWithinATolerance(ft.Mean):
    def is_pure(self, view):
        return np.ptp(view.y) < 1e-6


@target_breaks("declares_truly")
class CentredValues(ft.targets.Summed):
    def values(self, view):
        return view.y - view.y.min()

    def prediction_of(self, sums):
        return sums[..., 1] / sums[..., 0]

    def loss_of(self, sums):
        return 0 * sums[..., 0]


@target_breaks("fits_best")
class MedianUnderSquares(ft.Mean):
    def fit(self, view):
        return ft.Median().fit(view)


# Selectors


@breaks("selector", "leaves_input_alone")
def charges_in_place(found):
    found.scores[0] -= 0.01
    return ft.best(found)


@breaks("selector", "gives_a_candidate")
def gives_the_test(found):
    return ft.best(found).predicate


@breaks("selector", "deterministic")
def any_candidate(found):
    return found[np.random.randint(len(found) + 1) % len(found)]


@breaks("selector", "ties_go_to_the_earliest")
def last_best(candidates):
    return ft.best(list(candidates)[::-1])


@breaks("selector", "indifferent_to_rounding")
def plain_argmax(found):
    return found[int(np.argmax(found.scores))]


@breaks("selector", "weights_are_copies")
def charges_by_the_row(found):
    winner = ft.best(found)
    return winner if winner.score > 1 / len(found.view) else None


# Stop rules


@breaks("stop_rule", "leaves_input_alone")
def rounds_the_weights(view, winner):
    np.round(view.weights, out=view.weights)
    return False


@breaks("stop_rule", "gives_a_verdict")
def gives_a_number(view, winner):
    return view.depth - 2


@breaks("stop_rule", "deterministic")
def spends_a_budget(view, winner, splits=count()):  # noqa: B008
    return next(splits) % 2 == 1


@frozen
class vetoes_the_lopsided(ft.stop.Rule):
    def vetoes(self, table):
        lightest = table.weights.min(axis=-1)
        return lightest < lightest.mean()


breaks("stop_rule", "same_alone_as_in_batch")(vetoes_the_lopsided())


@breaks("stop_rule", "indifferent_to_row_order")
def compares_the_ends(view, winner):
    return bool(view.y[0] > view.y[-1])


@breaks("stop_rule", "weights_are_copies")
def wants_three_rows(view, winner):
    return len(view) < 3


# Predicates


@breaks("predicate", "leaves_input_alone")
def keeps_a_note(view):
    view.weights = None
    return view["x"] > 0


@breaks("predicate", "one_branch_each")
def undeclared_third_branch(view):
    return np.digitize(view["age"], [18, 65])


@breaks("predicate", "deterministic")
def tosses_a_coin_on_ties(view):
    x = view["x"]
    return np.where(x == 2.5, np.random.default_rng().random(len(x)) > 0.5, x > 2.5)


@breaks("predicate", "same_alone_as_in_batch")
def imputes_the_batch_mean(view):
    x = view["x"]
    return np.where(np.isnan(x), np.nanmean(x), x) > 3


@breaks("predicate", "same_alone_as_in_batch")
def adds_in_another_order_when_alone(view):  # As `X @ w` does on many machines.
    terms = [0.1 * view["a"], 0.7 * view["b"], -0.3 * view["c"]]
    return sum(terms if len(view) > 1 else terms[::-1]) > 0.123


@breaks("predicate", "indifferent_to_target_and_weights")
def peeks_when_missing(view):
    return np.where(view.unknown("colour"), view.y == 1, view["colour"] == "red")


@breaks("predicate", "minds_missing_values")
def minds_one_of_two(view):
    return np.where(view.unknown("x"), -1, view["x"] + view["y"] > 1)


# Pruners


def bottom_up(step):
    return lambda tree: ft.fold(lambda node, below: step(ft.with_children(node, below)), tree)


@breaks("pruner", "leaves_input_alone")
def cuts_in_place(tree):
    for node in list(ft.nodes(tree)):
        if node.children:
            object.__setattr__(node, "children", tuple(map(ft.prune.collapse, node.children)))
    return tree


@breaks("pruner", "gives_a_tree")
def forgets_to_return(tree):
    if tree.children:
        return ft.prune.collapse(tree)


@breaks("pruner", "deterministic")
def random_ties(tree):
    return ft.prune.pessimistic(ties=str(np.random.choice(["keep", "prune"])))(tree)


@breaks("pruner", "never_grows")
def make_regrower(train, held):
    return lambda tree: ft.cart(train, max_depth=min(ft.depth(tree), 1))


@breaks("pruner", "true_summaries")
def raises_without_refitting(tree):
    def step(node):
        heaviest = max(node.children, key=lambda child: child.weight, default=node)
        return heaviest if heaviest.weight > 0.95 * node.weight else node

    return bottom_up(step)(tree)


@breaks("pruner", "true_summaries")
def make_refitter_on_held(train, held):
    return lambda tree: ft.refit(ft.prune.reduced_error(held)(tree), held)


@breaks("pruner", "idempotent")
def one_pass_from_the_top(tree):
    def step(node, below):
        alike = all(not c.children and c.prediction == node.prediction for c in node.children)
        return node.leaf if alike else ft.with_children(node, below)

    return ft.fold(step, tree)


# Learners


@breaks("learner", "leaves_input_alone")
def rescales_weights(view):
    view.weights.setflags(write=True)
    view.weights[:] /= view.weights.max()
    return ft.cart(view)


@breaks("learner", "gives_a_tree")
def assumes_a_split(view):
    return ft.force(view, ft.cart(view, max_depth=1).predicate, ft.cart)


@breaks("learner", "deterministic")
def seeds_numpy(view):
    np.random.seed(0)
    return ft.cart(view)


# Few rows: whether rounding shows is luck, which makes a large example hard to shrink.
@breaks("learner", "indifferent_to_row_order", data=views(max_rows=6))
def exact_ties(view):  # Rounding settles them.
    return ft.grow(
        view, select=lambda found: found[np.argmax(found.scores)], stop=ft.stop.max_depth(4)
    )


@breaks("learner", "indifferent_to_zero_weights")
def counts_the_stored_rows(view):
    return ft.cart(view, max_depth=int(np.log2(view.rows.max() + 1)))


@breaks("learner", "weights_are_copies")
def limits_rows(view):
    return ft.cart(view, stop=ft.stop.min_rows(split=3))


@breaks("learner", "indifferent_to_duplicate_columns")
def ties_to_the_last_column(view):
    return ft.grow(view, select=last_best, stop=ft.stop.max_depth(3))


@breaks("learner", "indifferent_to_constant_columns")
def first_column_only(view):
    return ft.cart(view.select(view.schema.names[:1]))


@breaks("learner", "indifferent_to_increasing_transforms")
def absolute_gap(view):
    return ft.cart(view, stop=ft.weka.min_gap(1e-14))


@breaks("learner", "indifferent_to_increasing_transforms")
def cuts_at_midrange(view):
    def splitter(rows, criterion):
        known = {name: rows[name][~rows.unknown(name)] for name in rows.schema.continuous}
        tests = [ft.Threshold(name, (x.min() + x.max()) / 2) for name, x in known.items() if len(x)]
        return ft.score(rows, criterion, tests)

    return ft.grow(view, splitter=splitter, stop=ft.stop.max_depth(2))


@breaks("learner", "indifferent_to_a_duplicate_column", data=views(max_rows=12), examples=100)
def by_mean_gain(view):  # As C4.5 does.
    return ft.grow(view, select=first_above_the_mean, stop=ft.stop.max_depth(1))


def first_above_the_mean(found):
    return next(each for each in found if each.score >= np.mean(found.scores) - 1e-9)


@breaks("learner", "indifferent_to_any_increasing_transform")
def wants_a_gap_of_one(view):
    return ft.cart(view, stop=ft.weka.min_gap(0.9), max_depth=2)


@breaks("learner", "true_summaries")
def forgets_the_leaves_loss(view):
    def step(node, below):
        return ft.with_children(node, below) if below else evolve(node, loss=0.0)

    return ft.fold(step, ft.cart(view))


# Losses


@frozen
class Huber(ft.ensemble.Loss):
    """This one is sound, kinks and all."""

    def losses(self, raw, view):
        miss = abs(raw - view.y)
        return np.where(miss < 1, miss**2 / 2, miss - 0.5)

    def gradients(self, raw, view):
        return (raw - view.y).clip(-1, 1)


@frozen
class SubtractsInPlace(ft.ensemble.Squared):
    def gradients(self, raw, view):
        raw -= view.y
        return raw


@frozen
class AddsUp(Huber):
    def losses(self, raw, view):
        return super().losses(raw, view).sum()


@frozen
class Noisy(Huber):
    def gradients(self, raw, view):
        return super().gradients(raw, view) + np.random.normal(size=raw.shape)


@frozen
class Weighs(Huber):
    def gradients(self, raw, view):
        return view.weights * super().gradients(raw, view)


@frozen
class ClipsOneSide(Huber):
    def gradients(self, raw, view):
        return (raw - view.y).clip(max=1)


@frozen
class ForgetsTheComplement(ft.ensemble.Softmax):
    def hessians(self, raw, view):
        return self.answer(raw)


@frozen
class StartsAtTheMean(Huber):
    def start(self, view):
        return np.average(view.y, weights=view.weights)


@frozen
class StepsByTheMean(Huber):
    def leaf_value(self, raw, view):
        return np.average(view.y - raw, weights=view.weights)


@frozen
class StepsForEachRow(Huber):
    def leaf_value(self, raw, view):
        return view.y - raw


breaks("loss", "leaf_value_is_the_best_step")(StepsByTheMean())
breaks("loss", "leaf_value_is_the_best_step")(StepsForEachRow())
breaks("loss", "leaves_input_alone")(SubtractsInPlace())
breaks("loss", "finite")(AddsUp())
breaks("loss", "deterministic")(Noisy())
breaks("loss", "indifferent_to_weights")(Weighs())
breaks("loss", "gradients_are_its_slopes")(ClipsOneSide())
breaks("loss", "hessians_are_its_curvatures")(ForgetsTheComplement())
breaks("loss", "starts_at_the_best_constant")(StartsAtTheMean())


# Samples


@breaks("sample", "leaves_input_alone")
def zeroes_a_weight(view, seed):
    view.weights[seed % len(view)] = 0
    return view


@breaks("sample", "gives_views")
def gives_row_numbers(view, seed):
    return np.random.default_rng(seed).integers(len(view), size=len(view))


@breaks("sample", "deterministic")
def has_no_seed(view, seed):
    return view.reweight(np.random.default_rng().exponential(size=len(view)))


@breaks("sample", "no_out_of_bag_row_reaches_its_tree", data=views(task="regression"))
def shrinks_towards_the_mean_of_all(view, seed):
    return ft.bootstrap(view.assign(target=(view.y + view.y.mean()) / 2), seed=seed)


@breaks("sample", "halves_are_apart")
def two_bootstraps(view, seed):
    return ft.bootstrap(view, seed=seed), ft.bootstrap(view, seed=seed + 1)


@breaks("sample", "follows_the_seed")
def forgets_to_pass_the_seed(view, seed):
    return ft.bootstrap(view)


# Parts for inherit=

inherit_breaks = partial(breaks, "inherit", state=[0.0])


@inherit_breaks("leaves_input_alone")
def counts_in_place(view, winner):
    state = view.state
    state += 1
    return [state, state]


@inherit_breaks("one_state_each")
def gives_one_state(view, winner):
    return view.state + 1


@inherit_breaks("one_state_each")
def subtracts_infinities(view, winner):
    return np.full((2, 1), np.inf) - np.inf


@inherit_breaks("deterministic")
def jitters_the_state(view, winner):
    return view.state + np.random.default_rng().random((2, 1))


@inherit_breaks("indifferent_to_row_order")
def hands_on_the_first_weight(view, winner):
    return [view.weights[:1]] * 2


@inherit_breaks("weights_are_copies")
def hands_on_the_number_of_rows(view, winner):
    return [[len(view)]] * 2


# Parts that the engine does not run as Python does


@breaks("impurity", "compiled_equals_python")
def halved_for_arrays(p):
    return (p * (1 - p)).sum(axis=-1) / (2 if type(p) is np.ndarray else 1)


@breaks("criterion", "compiled_equals_python")
def leaves_numpy(table):
    return np.array([float(score) for score in GINI(table)])


@breaks("stop_rule", "compiled_equals_python")
def has_no_form(view, winner):
    return view.weight < 3


@frozen
class FitsTheLargest(ft.Mean):
    def fit(self, view):
        return float(view.y.max())


breaks("target", "compiled_equals_python")(FitsTheLargest())


@frozen
class FromTheNodesLeast(ft.targets.Summed):  # The kernel reads the values once, at the root.
    def values(self, view):
        return view.y - view.y.min()

    def prediction_of(self, sums):
        return sums[..., 1] / sums[..., 0]

    def loss_of(self, sums):
        return sums[..., 1]


@breaks("learner", "compiled_equals_python")
def drops_the_engine(view):
    return ft.cart(with_engine(view, False))


@breaks("learner", "compiled_equals_python")
def deeper_when_fast(view):
    return ft.cart(view, max_depth=2 if view.context.engine else 1)


def is_compiled(view):
    return view.context.engine is not None


@breaks("impurity", "same_tree_when_compiled")
def scaled_at_random(p):
    return gini(p) * np.random.default_rng().uniform(0.1, 10, p.shape[:-1])


@breaks("criterion", "same_tree_when_compiled")
def refuses_when_compiled(table):
    return GINI(table) - (np.inf if is_compiled(table.view) else 0)


@breaks("splitter", "same_tree_when_compiled")
def no_search_when_compiled(view, criterion):
    return [] if is_compiled(view) else ft.binary(view, criterion)


@breaks("selector", "same_tree_when_compiled")
def no_winner_when_compiled(found):
    return None if is_compiled(found.view) else ft.best(found)


@frozen
class claims_other_limits(ft.stop.Rule):
    kernel_form = ft.stop.max_depth(0).kernel_form

    def before(self, view):
        return False


@breaks("sample", "same_tree_when_compiled")
def other_seed_when_compiled(view, seed):
    return ft.bootstrap(view, seed=seed + is_compiled(view))


@breaks("predicate", "same_tree_when_compiled")
def flipped_when_compiled(view):
    return np.where(view.unknown("x"), -1, (view["x"] > 0) ^ is_compiled(view))


@breaks("pruner", "same_tree_when_compiled")
def cuts_every_other_time(tree, calls=count()):  # noqa: B008
    return tree.leaf if next(calls) % 2 else tree


@inherit_breaks("same_tree_when_compiled")
def notes_the_engine(view, winner):
    return [[is_compiled(view)]] * 2


@frozen
class SteeperEachTime(Huber):
    calls: count = field(factory=partial(count, 1), repr=False)

    def gradients(self, raw, view):
        return super().gradients(raw, view) * next(self.calls)


breaks("loss", "same_tree_when_compiled")(SteeperEachTime())
breaks("stop_rule", "same_tree_when_compiled")(claims_other_limits())
breaks("target", "same_tree_when_compiled")(FromTheNodesLeast())
breaks("learner", "same_tree_when_compiled")(deeper_when_fast)
