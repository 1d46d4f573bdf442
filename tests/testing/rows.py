"""The makers of the rows in the tables of laws, each with its usual number of examples."""

from functools import partial

import pytest

from functree import testing
from functree.testing import laws
from tests.testing.learnable import grown_by, learnable

LEARNABLE = learnable()


def row(check, usual, name, part=None, *, waive=(), examples=None, **options):
    """`waive` maps laws to reasons. `examples`, or else `usual`, is for the default profile."""
    arguments = () if part is None else (part,)
    run = partial(check, *arguments, waive=list(waive), **options)
    kind = check.__name__.removeprefix("check_").removesuffix("_at_work")
    return pytest.param(run, examples or usual, id=f"{kind}-{name}")


def learner(name, part, data=LEARNABLE, **options):
    return row(testing.check_learner, 4, name, part, data=grown_by(part, data), **options)


def check_pruner_at_work(*part, **options):
    """As well as obeying the laws, it must have cut some of a tree and kept the rest."""
    sizes = []

    def note_sizes(pruner, tree):
        sizes.append((pruner(tree).size, tree.size))

    testing.check_pruner(*part, **{"data": LEARNABLE, "also": [note_sizes]} | options)
    assert sum(1 < after < before for after, before in sizes) >= 2, sizes


impurity = partial(row, testing.check_impurity, 32, also=[laws.impurity.rows_never_lower_the_cost])
criterion = partial(row, testing.check_criterion, 9)
splitter = partial(row, testing.check_splitter, 14)
selector = partial(row, testing.check_selector, 8)
stop_rule = partial(row, testing.check_stop_rule, 3, data=learnable(8))
target = partial(row, testing.check_target, 12, also=[laws.target.fits_best])
predicate = partial(row, testing.check_predicate, 8)
pruner = partial(row, check_pruner_at_work, 12)
loss = partial(row, testing.check_loss, 10)


def compiled(kind, name, part, **options):
    """A row for the one law that needs numba."""
    module = getattr(laws, kind)
    others = [law.__name__ for law in module.LAWS]

    def check(*part, **options):
        pytest.importorskip("numba")
        getattr(testing, f"check_{kind}")(*part, also=[module.compiled_equals_python], **options)

    return row(check, 4, f"compiled {name}", part, waive=others, **options)
