"""Floats read as fractions, for the places where equality matters."""

import math
import warnings
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any

import numpy as np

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
    if isinstance(number, np.float32 | np.float16):
        number = float(str(number))  # widening it would turn 0.1 into 0.10000000149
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
        return Fraction(math.ceil(low))
    floor = math.floor(low)
    return floor + 1 / _simplest(1 / (high - floor), 1 / (low - floor))


def warn_of_round_off(numbers: Sequence[Any]) -> None:
    """Point out a number that is too far from a short decimal to be read as one, but close."""
    scale = max(abs(float(number)) for number in numbers)
    for number in numbers:
        short = round(float(number), 5 - math.floor(math.log10(scale or 1)))
        close = isinstance(number, float) and abs(number - short) <= 1e-14 * scale
        if close and fraction(number) != fraction(short) and scale < 1e6:
            warnings.warn(
                f"the outcome {number} is not read as {short}, which changes I(W;Z_i). "
                "If the difference is round-off, round the outcomes.",
                stacklevel=2,
            )
            return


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
