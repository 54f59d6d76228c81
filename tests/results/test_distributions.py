"""Our distributions, against scipy's."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.special import bdtr, stdtr, stdtrit

from feedback_lab.analysis.distributions import at_most_heads, t_reach, t_tail

FREEDOM = st.floats(0.5, 100) | st.floats(100, 2e6)


@given(st.floats(0, 10) | st.floats(10, 1e6), FREEDOM)
@example(0, 3)
@example(3**0.5, 2e6)
def test_the_tail_of_t(t, freedom):
    assert t_tail(t, freedom) == pytest.approx(2 * stdtr(freedom, -t), rel=1e-7, abs=1e-300)


@given(st.floats(1e-9, 0.5), FREEDOM)
def test_the_reach_of_t(alpha, freedom):
    assert t_reach(alpha, freedom) == pytest.approx(-stdtrit(freedom, alpha / 2), rel=1e-7)


@given(st.integers(1, 50_000), st.floats(0, 1))
def test_tosses_of_a_coin(tosses, share):
    heads = round(share * tosses)
    assert at_most_heads(heads, tosses) == pytest.approx(bdtr(heads, tosses, 0.5), rel=1e-7, abs=1e-300)
