"""Floats read as fractions, for the places where equality matters."""

import math
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any

TOLERANCE = Fraction(1, 10**15)


@lru_cache(maxsize=2**14, typed=True)
def fraction(number: Any) -> Fraction:
    """Return the simplest fraction within 1e-15, relative, of a float.

    Examples
    --------
    >>> fraction(0.1 + 0.2), fraction(2 / 3)
    (Fraction(3, 10), Fraction(2, 3))
    """
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    if isinstance(number, Decimal):
        return Fraction(number)
    value = Fraction(float(number))
    slack = abs(value) * TOLERANCE
    # Far from 1 the tolerance holds many simple fractions, and 3e-20 means the decimal.
    decimal = Fraction(f"{float(number):.5e}")
    if abs(decimal - value) <= slack:
        return decimal
    if value.denominator == 1:
        return value
    return _simplest(value - slack, value + slack)


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """Return the fraction with the least denominator in [low, high]."""
    if math.ceil(low) <= high:
        return Fraction(round((low + high) / 2))
    floor = math.floor(low)
    return floor + 1 / _simplest(1 / (high - floor), 1 / (low - floor))


def common_denominator(numbers: Iterable[Any], limit: float = math.inf) -> int:
    """Return the least common denominator, or stop at a divisor of it above `limit`."""
    denominator = 1
    for number in numbers:
        denominator = math.lcm(denominator, fraction(number).denominator)
        if denominator > limit:
            break
    return denominator


def numerators(numbers: Iterable[Any], denominator: int) -> list[int]:
    """Return the numbers as whole multiples of 1 / denominator."""
    return [f.numerator * (denominator // f.denominator) for f in map(fraction, numbers)]
