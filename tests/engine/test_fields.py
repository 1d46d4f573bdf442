"""Reading a few fields of records."""

import numpy as np
import pytest

from functree.engine.fields import Fields
from functree.engine.kernels.records import COLUMN, OFFER, SPAN


@pytest.mark.parametrize("dtype", [COLUMN, OFFER, SPAN])
@pytest.mark.parametrize("which", [slice(None), slice(1, None, 3), slice(-1, None)])
def test_it_reads_what_numpy_reads(dtype, which):
    records = np.zeros(3, dtype)
    for at, name in enumerate(dtype.names):
        records[name] = [at, at + 100, 2 * at]
    names = list(dtype.names[which])
    fields = Fields(dtype, *names)
    assert list(fields.of_each(records)) == records[names].tolist()
    assert fields.at(records, 2) == records[names].item(2)
