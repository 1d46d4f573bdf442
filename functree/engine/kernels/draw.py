"""The columns that a node is offered, as `View.offered` has them."""

import math

from functree.core.common import Array
from functree.engine.compiler.subroutines import subroutine
from functree.engine.compiler.workspace import ask
from functree.engine.kernels.codes import code_at, codes_of, values_of
from functree.engine.kernels.growth_state import Deck, Growth, Sapling
from functree.engine.kernels.hashing import place_to_swap
from functree.engine.kernels.search import has_bit, set_bit
from functree.engine.kernels.search_state import Columns


@subroutine
def offer_columns(g: Growth, at: int) -> None:
    """Tell the search of the node in focus which columns to try, and in which turn."""
    deck = g.deck
    node = g.search.node
    width = len(g.search.columns.records)
    if not deck.drawn:  # The search then notes which columns no longer vary.
        node.constant = g.sapling.constant[at]
    if not (deck.drawn or deck.is_restricted):
        return
    if g.ask.allowed:
        ask(g.ask.allowed, at)
    elif deck.is_restricted:
        mark_allowed(deck, g.sapling, at, width)

    turn_of_column = deck.turn_of_column
    if deck.drawn:
        draw(g, at, width)
    else:
        for column in range(width):
            turn_of_column[column] = 0 if deck.is_allowed[column] else width
    offered = deck.offered
    turns = deck.turns
    count = 0
    for column in range(width):  # One that is not offered is overwritten, or has the spare turn.
        offered[count] = column
        turns[turn_of_column[column]] = count
        count += turn_of_column[column] < width
    deck.count = count
    node.offered = offered[:count]
    node.turns = turns[: count if deck.drawn else 0]


@subroutine
def draw(g: Growth, at: int, width: int) -> None:
    """Shuffle the columns until enough vary, as `Draw.choose` does, and note their turns."""
    deck = g.deck
    cards = deck.cards
    turn_of_column = deck.turn_of_column
    constant = g.sapling.constant[at]
    key = g.sapling.spans[at].key
    for column in range(width):
        cards[column] = column
        turn_of_column[column] = width
    if deck.is_restricted:  # What is not allowed here is not allowed below either.
        for column in range(width):
            if not deck.is_allowed[column]:
                set_bit(constant, column)
    hand = deck.offered
    count = place = 0
    while count < deck.drawn and place < width:
        # Those known not to vary are overwritten, which leaves the processor nothing to guess.
        held = 0
        while held < deck.drawn - count and place < width:
            other = place_to_swap(key, place, width)
            hand[held] = column = cards[other]
            cards[other] = cards[place]
            held += not has_bit(constant, column)
            place += 1
        for column in hand[:held]:
            if varies(g.search.columns, column, g.search.node.rows, deck.gaps_vary != 0):
                turn_of_column[column] = count
                count += 1
            else:
                set_bit(constant, column)


@subroutine
def varies(columns: Columns, column: int, rows: Array, gaps_vary: bool) -> bool:
    """Whether a column has two different values in these rows. A gap may count as one."""
    record = columns.records[column]
    codes = codes_of(columns, column)
    ignored = -1 if gaps_vary else record.gap
    first = code_at(codes, record.shift, rows[0])
    for row in rows[1:]:
        code = code_at(codes, record.shift, row)
        if code != first and code != ignored:
            if first != ignored:
                return True
            first = code
    if not record.is_binned:
        return False
    values = values_of(columns, column)  # They may still differ within their bin.
    known = math.nan
    for row in rows:
        if values[row] < known or values[row] > known:
            return True
        if math.isnan(known):
            known = values[row]
    return False


@subroutine
def mark_allowed(deck: Deck, sapling: Sapling, at: int, width: int) -> None:
    """Allow the columns of the groups that hold every column tested above a node."""
    for column in range(width):
        deck.is_allowed[column] = at == 0
    if at == 0:
        return
    count_tests_above(deck, sapling, at, 1)
    last_tested = sapling.nodes[sapling.spans[at].parent].column
    for group in deck.groups[deck.first_group[last_tested] : deck.first_group[last_tested + 1]]:
        if deck.tests_held[group] == sapling.spans[at].depth:
            for column in deck.members[deck.first_member[group] : deck.first_member[group + 1]]:
                deck.is_allowed[column] = True
    count_tests_above(deck, sapling, at, -1)


@subroutine
def count_tests_above(deck: Deck, sapling: Sapling, at: int, step: int) -> None:
    while at:
        at = sapling.spans[at].parent
        column = sapling.nodes[at].column
        for group in deck.groups[deck.first_group[column] : deck.first_group[column + 1]]:
            deck.tests_held[group] += step
