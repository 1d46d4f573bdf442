"""Python's answers to the kernel. Each calls a part with the arguments that `grow` gives it."""

from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from functree.core.common import Ints
from functree.core.path import Turn
from functree.core.predicate import Predicate, branch_count
from functree.core.view import View, with_drawn
from functree.engine.kernels.records import Growth
from functree.engine.plan import Plan
from functree.engine.room import make_room_for_branches
from functree.engine.searcher import Searcher, predicate_of
from functree.growth.best_first import priority_of
from functree.growth.decide import Parts, not_separating, settled, states_below, too_many_splits
from functree.parts.candidates import Candidate, Candidates, propose
from functree.parts.selectors import choose
from functree.tree.layout import PREDICATE, SHARED
from functree.tree.nodes import Leaf, empty_leaf
from functree.tree.notes import NO_NOTES, Notes


class _Fork(NamedTuple):
    """What the children of a split share of their paths."""

    turn: Turn | None
    predicate: Predicate
    weights: Sequence[float]
    first: int


class Asker:
    """The answers of one growth, and the Python objects that its tree will hold.

    Each answer gets the number of a node, and gives the kernel a whole number.
    """

    def __init__(
        self, root: View, parts: Parts, plan: Plan, space: Growth, searcher: Searcher, rows: Ints
    ) -> None:
        """`rows` are the root's, as the kernel numbers them."""
        self.root = root
        self.parts = parts
        self.plan = plan
        self.space = space
        self.searcher = searcher
        self.predicates: list[Predicate] = []
        self.notes: dict[int, Notes] = {}
        self.leaves: dict[int, Leaf] = {}
        self._is_renumbered = rows is not root.rows
        self._forks: dict[int, _Fork] = {}
        self._tests: dict[int, Predicate] = {}
        self._winners: dict[int, Candidate] = {}
        self._latest = (0, root)

    # The arguments of the parts

    def view(self, at: int) -> View:
        """A node's rows. They are copies, so a part may keep them."""
        latest, view = self._latest
        if latest == at:
            return view
        if not at:
            return self.root
        space = self.space
        root = self.root
        start, size, depth, parent, has_fractions = space.spans.item(at)[:5]
        rows = space.rows[start : start + size]
        view = View(
            root.store,
            root.schema,
            root.rows.take(rows) if self._is_renumbered else rows.copy(),
            space.weights[start : start + size].copy(),
            space.fractions[start : start + size].copy() if has_fractions else None,
            self._turn(at, parent, depth),
            state=space.states[at].copy() if self.parts.inherit else root.state,
            context=root.context,
        )
        self._latest = (at, view)
        return view

    def _turn(self, at: int, parent: int, depth: int) -> Turn:
        fork = self._forks.get(parent) or self._make_forks(parent)
        return Turn(fork.turn, fork.predicate, at - fork.first, fork.weights, depth)

    def _make_forks(self, at: int) -> _Fork:
        """Make the fork of a split, after those above it that no earlier question needed."""
        spans = self.space.spans
        nodes = self.space.nodes
        line = []
        while at >= 0 and at not in self._forks:
            depth, parent = spans.item(at)[2:4]
            line.append((at, parent, depth))
            at = parent
        for at, parent, depth in reversed(line):
            first, branches = nodes.item(at)[2:4]
            weights = spans["weight_in_turn"][first : first + branches].tolist()
            turn = self._turn(at, parent, depth) if at else None
            fork = self._forks[at] = _Fork(turn, self._test(at), weights, first)
        return fork

    def _test(self, at: int) -> Predicate:
        if at not in self._tests:
            space = self.space
            shared = space.search.shared_entries
            features = self.root.schema.features
            self._tests[at] = predicate_of(features, space.nodes[at], space.entries, shared)
        return self._tests[at]

    def _offered(self, at: int) -> View:
        space = self.space
        view = self.view(at)
        if not space.drawn:
            return view
        drawn = space.offered[: space.offered_count].tolist()
        return with_drawn(view, sorted(drawn, key=space.turn_of_column.item))

    def _winner(self, at: int) -> Candidate:
        """A node's winner: the one that Python chose, or else the kernel's."""
        if at in self._winners:
            return self._winners[at]
        tried, compared, scale = self.space.spans[["tried", "compared", "scale"]].item(at)
        score = self.space.nodes["score"].item(at)
        notes = Notes({"score": score}) if self.parts.keep_scores else NO_NOTES
        return Candidate(self._test(at), score, self.view(at), scale, tried, compared, notes=notes)

    # The steps of deciding a node

    def leaf(self, at: int) -> int:
        parent = self.space.spans.item(at)[3]
        self.leaves[at] = leaf = Leaf.of(self.view(at), self.leaves.get(parent))
        self.space.nodes["weight"][at] = leaf.weight
        return 0

    def is_pure(self, at: int) -> bool:
        return self.view(at).is_pure

    def before(self, at: int) -> bool:
        return self.parts.rule.before(self.view(at))

    def statistics(self, at: int) -> bool:
        return self.searcher.give_statistics(self.view(at))

    def search(self, at: int) -> bool:
        return self._choose(
            at, propose(self.parts.splitter, self._offered(at), self.parts.criterion)
        )

    def select(self, at: int) -> bool:
        return self._choose(
            at, self.searcher.candidates(self._offered(at), self.root.schema.features)
        )

    def _choose(self, at: int, candidates: Candidates) -> bool:
        winner = choose(self.parts.select, candidates)
        return winner is not None and self._settle(at, winner)

    def after(self, at: int) -> bool:
        winner = self._winner(at)
        if self.plan.routing is None:
            return self._settle(at, winner)
        return not self.parts.rule.after(winner.view, winner)

    def _settle(self, at: int, chosen: Candidate) -> bool:
        """Route a winner and ask the rule about it. If it stands, make it the node's test."""
        view = self.view(at)
        winner = settled(view, chosen, self.parts)
        if self.parts.rule.after(view, winner):
            return False
        self._winners[at] = winner
        if winner.notes:
            self.notes[at] = winner.notes
        if winner.predicate is self._tests.get(at):
            return True
        self._tests[at] = winner.predicate
        branches = branch_count(winner.predicate)
        make_room_for_branches(self.space, branches)
        record = (PREDICATE, branches, SHARED, len(self.predicates), 0, winner.score)
        self.space.nodes[["test", "branches", "missing", "start", "count", "score"]][at] = record
        self.predicates.append(winner.predicate)
        if not at:  # The root's scale says which priorities tie.
            self.space.spans["scale"][0] = winner.scale or 0
        return True

    def priority(self, at: int) -> int:
        self.space.spans["best_below"][at] = priority_of(self.parts.priority, self._winner(at))
        return 0

    # The steps of dividing it

    def branches(self, at: int) -> int:
        winner = self._winners[at] if self.parts.inherit else self._winners.pop(at)
        view = winner.view
        count = branch_count(winner.predicate)
        self.space.taken[: len(view)] = view.branches(winner.predicate, count)
        return 0

    def shares(self, at: int) -> int:
        count = self.space.nodes["branches"].item(at)
        self.space.shares[:count] = self.root.schema.target.shares(self.space.known[:count].copy())
        return 0

    def states(self, at: int) -> int:
        winner = self._winner(at)
        self._winners.pop(at, None)
        assert self.parts.inherit is not None
        states = states_below(winner.view, winner, self.parts.inherit)
        first = self.space.nodes["first"].item(at)
        self.space.states[first : first + len(states)] = states
        return 0

    def refuse_test(self, at: int) -> NoReturn:
        raise not_separating(self._test(at))

    def refuse_more_splits(self, _: int) -> NoReturn:
        raise too_many_splits(self.parts.max_splits, len(self.root))

    # The result

    def all_leaves(self) -> list[Leaf]:
        """The leaf of every node. One that no row reached answers as its parent."""
        leaves: list[Leaf] = []
        for at, parent in enumerate(self.space.spans["parent"][: self.space.node_count].tolist()):
            leaves.append(self.leaves.get(at) or empty_leaf(leaves[parent], self.root.schema))
        return leaves
