"""The tails that our tests and intervals need. Importing scipy for them would slow every command."""

import math
from functools import lru_cache
from itertools import count
from statistics import NormalDist

NORMAL = NormalDist()

_PRECISION = 1e-15


def t_tail(t: float, freedom: float) -> float:
    """The chance that Student's t is further from zero than `t`, on either side."""
    ratio = t * t / freedom
    return _incomplete_beta(freedom / 2, 0.5, 1 / (1 + ratio), ratio / (1 + ratio))


@lru_cache(maxsize=4096)
def t_reach(alpha: float, freedom: float) -> float:
    """The `t` whose tail is `alpha`. Newton's steps rise to it from the normal's, which is always lower."""
    t, log_scale = -NORMAL.inv_cdf(alpha / 2), _log_beta(freedom / 2, 0.5) + math.log(freedom) / 2
    while True:
        density = math.exp(-(freedom + 1) / 2 * math.log1p(t * t / freedom) - log_scale)
        step = (t_tail(t, freedom) - alpha) / (2 * density)
        t += step
        if step <= 1e-9 * t:
            return t


def at_most_heads(heads: int, tosses: int) -> float:
    """The chance of so few, with a fair coin."""
    return _incomplete_beta(tosses - heads, heads + 1, 0.5, 0.5) if heads < tosses else 1.0


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def _incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """Regularised, by its continued fraction. `rest` is 1 - x, which is lost when x is near 1."""
    if not x:
        return 0.0
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(b, a, rest, x)
    fraction, above, below = 1.0, 1.0, 0.0
    for step in count(1):
        m = step // 2
        term = (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) * x / ((a + step - 1) * (a + step))
        above, below = 1 + term / above, 1 / (1 + term * below)
        fraction *= above * below
        if not abs(above * below - 1) > _PRECISION:
            break
    return math.exp(a * math.log(x) + b * math.log(rest) - _log_beta(a, b)) / (a * fraction)
