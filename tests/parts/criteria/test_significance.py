import pytest
from scipy import stats

from functree.parts.criteria.significance import chi_square_tail, sidak


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 77, 5000])
@pytest.mark.parametrize("statistic", [0, 5e-324, 1e-9, 0.5, 12, 400, 1300, 5100, 1e300])
def test_the_tail_is_scipys(statistic, freedom):
    found = chi_square_tail(statistic, freedom)
    assert found == pytest.approx(stats.chi2.sf(statistic, freedom), rel=1e-10, abs=1e-300)
    assert 0 <= found <= 1


def test_the_adjustment_keeps_the_digits_of_a_tiny_p_value():
    assert [sidak(p, 3) for p in (0, 1e-200, 0.5, 1)] == pytest.approx(
        [0, 3e-200, 0.875, 1], rel=1e-14, abs=0
    )


def test_with_no_freedom_nothing_is_significant():
    assert chi_square_tail(9, 0) == 1
