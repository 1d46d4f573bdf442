"""Seeing why a node has the test that it has."""

from __future__ import annotations

from collections.abc import Sequence

from functree.core.errors import part_name
from functree.core.predicate import Predicate, branch_count, describe, feature_of
from functree.core.report import Report
from functree.core.view import View
from functree.growth.decide import prepare
from functree.parts.candidates import Splitter, propose
from functree.parts.criteria.base import Criterion
from functree.parts.selectors import Selector, best, choose, gain_ratios
from functree.parts.splitters.combine import binary
from functree.parts.stop_rules.rules import Stop
from functree.tree.edit import subtree, view_at
from functree.tree.nodes import Split, Tree


def candidates(
    tree: Tree,
    view: View,
    path: Sequence[int] = (),
    *,
    splitter: Splitter = binary,
    criterion: Criterion | None = None,
    select: Selector = best,
    stop: Stop | None = None,
) -> Report:
    """Search again at one node of a tree, and list the candidates, their scores and the winner.

    The caption says so if the winner is not the node's own test. The column `ratio` is the score
    over the split information.

    - `tree`, `view`: a tree, and the view that it was grown on.
    - `path`: the branches that lead from the root to the node.
    - `splitter`, `criterion`, `select`, `stop`: the parts that grew it, which it does not remember.

    >>> data = ft.datasets.watermelon_2()
    >>> parts = {"splitter": ft.multiway, "criterion": ft.gain(ft.entropy)}
    >>> ft.candidates(ft.id3(data), data, (0, 1), **parts)
    Candidates at (0, 1), scored by gain(entropy)
    feature  test                                   score     ratio     winner
    colour   colour = green | colour = dark | ...   0.251629  0.274018  True
    touch    touch = hard | touch = soft            0.251629  0.274018  False
    """
    node = subtree(tree, path)
    rows = view_at(tree, view, path)
    _, parts = prepare(rows if len(rows) else view, splitter, criterion, select, stop)
    rule = parts.rule
    scorer = parts.criterion
    found = propose(splitter, rows, scorer)
    winner = choose(select, found)
    chosen = None if winner is None else winner.predicate

    caption = f"Candidates at {tuple(path)}, scored by {part_name(scorer.criterion)}"
    if winner and (rows.is_pure or rule(rows, winner)):
        caption += ". Growth stops here"
    if isinstance(node, Split) and chosen != (own := node.predicate):
        caption += f". The tree tests {_text(own, rows)} instead, so it was made with other parts"
    listed = list(found)
    # A selector may return a new test, as J48's does when it moves the threshold.
    marks = [each.predicate == chosen for each in listed]
    if winner and not any(marks):
        listed.append(winner)
        marks.append(True)
    columns: dict[str, Sequence[object]] = {
        "feature": ["" if (name := feature_of(x.predicate)) is None else str(name) for x in listed],
        "test": [_text(each.predicate, rows) for each in listed],
        "score": [each.score for each in listed],
        "ratio": gain_ratios(listed, found.scale),
        "winner": marks,
    }
    return Report(columns, caption)


def _text(predicate: Predicate, view: View) -> str:
    count = branch_count(predicate)
    shown = [describe(predicate, branch, view.schema) for branch in range(min(count, 2))]
    return " | ".join([*shown, "..."] if count > 2 else shown)
