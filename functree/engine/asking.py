"""Python's answers to the kernel. Each calls a part with the arguments that `grow` gives it."""

from typing import Any, NoReturn

import numpy as np

from functree.core.common import Name, lazy
from functree.core.predicate import Predicate, branch_count
from functree.core.view import View, in_context, with_drawn
from functree.engine.fields import Fields
from functree.engine.guests import Guests
from functree.engine.kernels.growth_state import Growth
from functree.engine.kernels.records import FIRST_OFFER, NO_CODE, NO_TEST, SPAN, WRITTEN
from functree.engine.outcomes import Outcomes
from functree.engine.paths import Paths
from functree.engine.plan import Plan
from functree.engine.room import make_room_for_branches
from functree.engine.searcher import Offered, Searcher, Use
from functree.engine.table import Held
from functree.engine.tracing import Tracing
from functree.growth.best_first import priority_of
from functree.growth.decide import Parts, not_separating, settled, states_below, too_many_splits
from functree.parts.candidates import Candidate, Candidates, propose
from functree.parts.selectors import choose
from functree.tree.layout import PREDICATE, SHARED, THRESHOLD
from functree.tree.nodes import Leaf, empty_leaf
from functree.tree.notes import NO_NOTES, Notes
from functree.tree.predicates import MissingTo, Threshold

_PLACE = Fields(SPAN, "start", "size", "depth", "parent", "has_fractions", "has_weights")
_SEARCH = Fields(SPAN, "tried", "compared", "scale")


class Asker:
    """The answers of one growth, and the Python objects that its tree will hold.

    Each answer gets the number of a node, and gives the kernel a whole number.
    """

    def __init__(
        self,
        root: View,
        parts: Parts,
        plan: Plan,
        outcomes: Outcomes,
        space: Growth,
        searcher: Searcher,
        held: Held,
        tracing: Tracing,
    ) -> None:
        self.root = root
        self.parts = parts
        self.plan = plan
        self.outcomes = outcomes
        self.space = space
        self.sapling = space.sapling
        self.searcher = searcher
        self.predicates: list[Predicate] = []
        self.notes: dict[int, Notes] = {}
        self.leaves: dict[int, Leaf] = {}
        self._is_renumbered = held.rows is not root.rows
        self.paths = Paths(root.schema.features, space.sapling)
        self._winners: dict[int, Candidate] = {}
        self._keeps_winners = not (plan.takes_states and plan.takes_priority)
        later_steps = (self._keeps_winners, parts.rule.acting_after, parts.keep_scores)
        self._leaves_winner_alone = plan.routing == "fractions" and not any(later_steps)
        self._leaves_winner_alone &= root.context.interactions is None
        self._latest = (-1, root)
        self.use = Use(root, held, root.schema.names, tracing, self._view_in_focus)

    def close(self) -> None:
        """Break the cycles of references, so that the table is freed as soon as it is dropped."""
        del self.use
        self.paths.close()
        if lent := Asker._lent_root.peek(self):
            lent.context.engine.growing.clear()  # type: ignore[union-attr]
        if guests := Asker.guests.peek(self):
            guests.close()
            del self.guests

    @lazy
    def guests(self) -> Guests:
        """What serves the searches that the parts call."""
        return Guests(self.parts.criterion, self.use, self.outcomes, self.space)

    @lazy
    def _lent_root(self) -> View:
        """The root as the parts get it. Most growths never need it."""
        engine: Any = self.root.context.engine
        return in_context(self.root, engine=engine.within_growth(self.guests))

    @lazy
    def _numeric_columns(self) -> dict[Name, int]:
        schema = self.root.schema
        return {name: schema.positions[name] for name in schema.continuous}

    # The arguments of the parts

    def view(self, at: int) -> View:
        """A node's rows. They are copies, so a part may keep them."""
        latest, view = self._latest
        if latest == at:
            return view
        root = self._lent_root
        if not at:
            return root
        arena = self.space.arena
        start, size, depth, parent, has_fractions, has_weights = _PLACE.at(self.sapling.spans, at)
        places = slice(start, start + size)
        rows = arena.rows[places].astype(np.intp)
        view = View(
            root.store,
            root.schema,
            root.rows.take(rows) if self._is_renumbered else rows,
            arena.weights[places].copy() if has_weights else arena.weight_of_row.take(rows),
            arena.fractions[places].copy() if has_fractions else None,
            self.paths.turn(at, parent, depth),
            state=self.sapling.states[at].copy() if self.parts.inherit else root.state,
            context=root.context,
        )
        self._latest = (at, view)
        return view

    def _view_in_focus(self) -> View:
        return self.view(self.sapling.focus)

    def _offered(self, view: View) -> View:
        deck = self.space.deck
        if deck.drawn:
            return with_drawn(view, deck.offered[deck.turns[: deck.count]].tolist())
        return with_drawn(view, deck.offered[: deck.count].tolist()) if deck.is_restricted else view

    def _winner(self, at: int) -> Candidate:
        """A node's winner: the one that Python chose, or else the kernel's."""
        if at in self._winners:
            return self._winners[at]
        tried, compared, scale = _SEARCH.at(self.sapling.spans, at)
        score = self.sapling.nodes["score"].item(at)
        notes = Notes({"score": score}) if self.parts.keep_scores else NO_NOTES
        return Candidate(
            self.paths.test(at), score, self.view(at), scale, tried, compared, notes=notes
        )

    # The steps of deciding a node

    def leaf(self, at: int) -> int:
        parent = self.sapling.spans["parent"].item(at)
        self.leaves[at] = leaf = Leaf.of(self.view(at), self.leaves.get(parent))
        self.sapling.nodes["weight"][at] = leaf.weight
        return 0

    def is_pure(self, at: int) -> bool:
        return self.view(at).is_pure

    def before(self, at: int) -> bool:
        return self.parts.rule.before(self.view(at))

    def allowed(self, at: int) -> int:
        interactions = self.root.context.interactions
        assert interactions is not None
        names = self.root.schema.names
        self.space.deck.is_allowed[: len(names)] = interactions.allows(self.view(at).path, names)
        return 0

    def take_over_constraints(self) -> None:
        """From now on Python may write tests, whose columns the kernel could not tell."""
        if self.root.context.interactions:
            self.space.ask.allowed = self.allowed
        if self.plan.bounds:
            self.space.steps.release("directions")
            self.space.ask.states = self.states
            self._keeps_winners = True
            self._leaves_winner_alone = False

    def statistics(self, at: int) -> bool:
        return self.searcher.give_statistics(self.view(at))

    def search(self, at: int) -> bool:
        guests = self.guests
        guests.node = self.view(at)
        guests.offered = self._offered(guests.node)
        candidates = propose(self.parts.splitter, guests.offered, self.parts.criterion)
        guests.node = guests.offered = None
        winner = choose(self.parts.select, candidates)
        return winner is not None and self._settle(at, winner)

    def select(self, at: int) -> int:
        offered = self._offered(self.view(at))
        in_turns = bool(self.space.deck.drawn)
        candidates = self.searcher.candidates(offered, self.root.schema.features, in_turns)
        winner = choose(self.parts.select, candidates)
        if winner is None:
            return NO_TEST
        offer = _offer_of(winner, candidates)
        if offer is None:
            return WRITTEN if self._settle(at, winner) else NO_TEST
        if self.plan.routing != "heaviest":  # Or else the kernel is yet to change the test.
            self.paths.tests[at] = winner.predicate
        return FIRST_OFFER + offer

    def after(self, at: int) -> bool:
        winner = self._winner(at)
        if self.plan.routing is None:
            return self._settle(at, winner)
        return not self.parts.rule.after(winner.view, winner)

    def _settle(self, at: int, chosen: Candidate) -> bool:
        """Route a winner and ask the rule about it. If it stands, make it the node's test."""
        winner = chosen
        if not self._leaves_winner_alone:
            view = self.view(at)
            winner = settled(view, chosen, self.parts)
            if self.parts.rule.after(view, winner):
                return False
        if self._keeps_winners:
            self._winners[at] = winner
        if winner.notes:
            self.notes[at] = winner.notes
        if winner.predicate is not self.paths.tests.get(at):
            self._write_test(at, winner.predicate, winner.score)
        if not at:  # The root's scale says which priorities tie.
            self.sapling.spans["scale"][0] = winner.scale or 0
        return True

    def _write_test(self, at: int, test: Predicate, score: float) -> None:
        """Give a node a test from Python. The kernel can apply a plain threshold by itself."""
        self.paths.tests[at] = test
        node = self.sapling.nodes[at]  # So far it is a leaf, or has the kernel's test.
        self.sapling.spans["last_code"][at] = NO_CODE
        node["score"] = score
        node["start"] = node["count"] = 0
        cut = test.predicate if type(test) is MissingTo else test
        if type(cut) is Threshold and cut.feature in self._numeric_columns:
            node["test"] = THRESHOLD
            node["branches"] = 2
            node["column"] = self._numeric_columns[cut.feature]
            node["cut"] = cut.value
            node["margin"] = cut.margin
            node["missing"] = test.branch if type(test) is MissingTo else SHARED
            return
        node["test"] = PREDICATE
        node["missing"] = SHARED
        node["branches"] = branch_count(test)
        node["start"] = len(self.predicates)
        self.predicates.append(test)
        make_room_for_branches(self.space, branch_count(test))

    def priority(self, at: int) -> int:
        self.sapling.spans["best_below"][at] = priority_of(self.parts.priority, self._winner(at))
        if not self.parts.inherit:
            self._winners.pop(at, None)
        return 0

    # The steps of dividing it

    def branches(self, at: int) -> int:
        view = self.view(at)
        test = self.paths.tests[at]
        self.space.division.taken[: len(view.rows)] = view.branches(test, branch_count(test))
        return 0

    def shares(self, at: int) -> int:
        count = self.sapling.nodes["branches"].item(at)
        division = self.space.division
        division.shares[:count] = self.root.schema.target.shares(division.known[:count].copy())
        return 0

    def states(self, at: int) -> int:
        winner = self._winner(at)
        self._winners.pop(at, None)
        assert self.parts.inherit is not None
        states = states_below(winner.view, winner, self.parts.inherit)
        first = self.sapling.nodes["first"].item(at)
        self.sapling.states[first : first + len(states)] = states
        return 0

    def refuse_test(self, at: int) -> NoReturn:
        raise not_separating(self.paths.test(at))

    def refuse_more_splits(self, _: int) -> NoReturn:
        raise too_many_splits(self.parts.max_splits, len(self.root))

    # The result

    def all_leaves(self) -> list[Leaf]:
        """The leaf of every node. One that no row reached answers as its parent."""
        leaves: list[Leaf] = []
        for at, parent in enumerate(
            self.sapling.spans["parent"][: self.sapling.node_count].tolist()
        ):
            leaves.append(self.leaves.get(at) or empty_leaf(leaves[parent], self.root.schema))
        return leaves


def _offer_of(winner: Candidate, candidates: Candidates) -> int | None:
    """Which of the kernel's offers a selector chose, if it left that as it was."""
    assert isinstance(candidates.predicate, Offered)
    for at, predicate in candidates.predicate.made.items():
        if predicate is winner.predicate:
            found = (winner.score, winner.scale, winner.tried, winner.compared)
            offered = (
                candidates.scores[at],
                candidates.scale,
                candidates.tried[at],
                sum(candidates.tried),
            )
            is_unchanged = found == offered and not winner.notes
            return candidates.predicate.places[at] if is_unchanged else None
    return None
