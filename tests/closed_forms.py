"""Random pairs of SciPy laws from tame to extreme, with KL between them in closed form.

Run it with a number of pairs a family, to count the verdicts of a larger sweep.
"""

import math
import sys
import warnings
from collections import Counter

import mpmath as mp
import numpy as np
from scipy import stats

import jsbounds as jb


def beta(draw):
    a, b, c, d = (draw() for _ in range(4))
    kl = mp.log(mp.beta(c, d) / mp.beta(a, b)) + (c + d - a - b) * mp.digamma(a + b)
    kl += (a - c) * mp.digamma(a) + (b - d) * mp.digamma(b)
    return (stats.beta, [a, b]), (stats.beta, [c, d]), kl


def gamma(draw):
    a, s, b, t = (draw() for _ in range(4))
    kl = (a - b) * mp.digamma(a) - mp.loggamma(a) + mp.loggamma(b)
    kl += b * mp.log(t / s) + a * (s / t - 1)
    return (stats.gamma, [a, 0, s]), (stats.gamma, [b, 0, t]), kl


def pareto(draw):
    a, b, t = (draw() for _ in range(3))
    s = mp.mpf(float(max(t, draw())))
    kl = mp.log(a / b) + b / a - 1 + b * mp.log(s / t)
    return (stats.pareto, [a, 0, s]), (stats.pareto, [b, 0, t]), kl


def lognormal(draw):
    a, s, b, t = (draw() for _ in range(4))
    kl = mp.log(b / a) + (a**2 + mp.log(s / t) ** 2) / (2 * b**2) - 0.5
    return (stats.lognorm, [a, 0, s]), (stats.lognorm, [b, 0, t]), kl


def weibull(draw):
    a, s, b, t = (draw() for _ in range(4))
    kl = mp.log(a / b) + b * mp.log(t / s) - (a - b) * mp.euler / a
    kl += (s / t) ** b * mp.gamma(1 + b / a) - 1
    return (stats.weibull_min, [a, 0, s]), (stats.weibull_min, [b, 0, t]), kl


def poisson(draw):
    m, n = (mp.mpf(float(draw() ** 3)) for _ in range(2))
    return (stats.poisson, [m]), (stats.poisson, [n]), m * mp.log(m / n) - m + n


def binomial(draw):
    n = int(max(x := draw(), 1 / x) ** 3)
    p, q = (mp.mpf(float(1 / (1 + draw() ** 3))) for _ in range(2))
    kl = n * (p * mp.log(p / q) + (1 - p) * mp.log((1 - p) / (1 - q)))
    return (stats.binom, [n, p]), (stats.binom, [n, q]), kl


FAMILIES = [beta, gamma, pareto, lognormal, weibull, poisson, binomial]


def pair(family, seed):
    """Return two laws and their KL. Parameters span 1, 2, 4 or 6 decades, by the seed."""
    rng, decades = np.random.default_rng(seed), [0.5, 1, 2, 3][seed % 4]
    with mp.workdps(40):
        *laws, kl = family(lambda: mp.mpf(10 ** rng.uniform(-decades, decades)))
    return *(kind(*map(float, parameters)) for kind, parameters in laws), float(kl)


def verdict(p, q, expected):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            found = jb.kl_divergence(p, q)
        except ValueError:
            return "refused"
    right = math.isclose(found, expected, rel_tol=1e-6, abs_tol=1e-6)
    return "right" if right and not caught else "silently wrong"


if __name__ == "__main__":
    for family in FAMILIES:
        verdicts = Counter(verdict(*pair(family, seed)) for seed in range(int(sys.argv[1])))
        print(family.__name__, dict(verdicts))
