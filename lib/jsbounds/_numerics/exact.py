"""Floats read as fractions, for the places where equality matters."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any

import numpy as np

from .limits import MAX_DIGITS, TooLargeError

DIGITS = 10  # a decimal of this many significant digits means itself
PRECISION = 15  # the digits of a float that survive a few products and sums
ROUGH_PRECISION = 11  # those that survive a subtraction such as 2020.1 − 2020
ROUGH_DIGITS = 7  # so few that a number is seldom that near to such a decimal by chance
RESIDUE_BITS = 24  # a difference of floats that should be equal has fewer bits
MAX_GRID = 10**4  # steps: any few numbers lie close to some finer grid
MAX_DENOMINATOR = 10**MAX_DIGITS


@lru_cache(maxsize=2**14, typed=True)
def fraction(number: Any) -> Fraction:
    """Read a float as the short decimal, or else the simplest fraction, within 1e-15 of it.

    Examples
    --------
    >>> fraction(0.1 + 0.2), fraction(2 / 3), fraction(0.123456789)
    (Fraction(3, 10), Fraction(2, 3), Fraction(123456789, 1000000000))
    """
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    if isinstance(number, Decimal):
        return Fraction(number)
    number = widened(number)
    if number.is_integer() and abs(number) <= 2**53:
        return Fraction(int(number))
    return _decimal(number, DIGITS, PRECISION) or (
        Fraction(number) if number.is_integer() else _simplest_near(number, PRECISION)
    )


def widened(number: Any) -> float:
    """Return a float. Single precision is read as it prints: 0.1, and not 0.10000000149."""
    return float(str(number) if isinstance(number, np.float32 | np.float16) else number)


def _decimal(number: float, digits: int, precision: int) -> Fraction | None:
    """Return the decimal of so many digits that agrees with the number to that precision."""
    text = f"{number:.{digits - 1}e}"
    agrees = math.isclose(float(text), number, rel_tol=10.0**-precision)
    return Fraction(Decimal(text)) if agrees else None


def _simplest_near(number: float, precision: int) -> Fraction:
    """Return the simplest fraction within 10^−precision of the number, relative."""
    top, bottom = number.as_integer_ratio()
    scale = 10**precision
    return _simplest(top * scale - abs(top), top * scale + abs(top), bottom * scale)


def _simplest(low: int, high: int, denominator: int) -> Fraction:
    """Return the simplest fraction in [low, high] / denominator, by continued fractions."""
    under_low = under_high = denominator
    p, q, last_p, last_q = 1, 0, 0, 1
    while (ceiling := -(-low // under_low)) * under_high > high:  # no integer lies between
        floor = ceiling - 1
        p, q, last_p, last_q = floor * p + last_p, floor * q + last_q, p, q
        low, under_low, high, under_high = (  # take off the whole part, and invert
            *(under_high, high - floor * under_high),
            *(under_low, low - floor * under_low),
        )
    return Fraction(ceiling * p + last_p, ceiling * q + last_q)


@lru_cache(maxsize=2**14, typed=True)
def is_exact(number: Any) -> bool:
    """Tell whether a number shows no round-off: it is whole, a short decimal or a ratio.

    Examples
    --------
    >>> [is_exact(x) for x in (7, 0.1, 2 / 3, 4.1 - 4, 2**0.5)]
    [True, True, True, False, False]
    """
    if isinstance(number, Rational | Decimal):
        return True
    number = widened(number)
    if (number.is_integer() and abs(number) <= 2**53) or _decimal(number, DIGITS, PRECISION):
        return True
    return _is_simple(fraction(number), DIGITS)


def _is_simple(ratio: Fraction, digits: int) -> bool:
    return bool(abs(ratio.numerator) * ratio.denominator < 10**digits)


def is_residue(number: Any, largest: float) -> bool:
    """Tell whether a float is what subtraction leaves of 0: tiny, and with few bits.

    Examples
    --------
    >>> is_residue(0.1 + 0.2 - 0.3, largest=1), is_residue(5e-17, largest=1)
    (True, False)
    """
    return (
        isinstance(number, float)
        and 0 < abs(number) < min(largest, 1) * 10.0**-ROUGH_PRECISION
        and abs(number.as_integer_ratio()[0]) < 2**RESIDUE_BITS
    )


def without_round_off(numbers: Sequence[Any]) -> list[Fraction]:
    """Read numbers that subtraction has moved off short decimals, ratios or an even grid.

    Examples
    --------
    >>> without_round_off([4.1 - 4, 0.1 + 0.2 - 0.3, 100 + 1 / 3 - 100])
    [Fraction(1, 10), Fraction(0, 1), Fraction(1, 3)]
    """
    largest = max(abs(float(number)) for number in numbers)
    meant = [_meant(number, largest) for number in numbers]
    values = [fraction(z) if m is None else m for z, m in zip(numbers, meant, strict=True)]
    return _on_even_grid(values) if any(m is None for m in meant) else values


def _meant(number: Any, largest: float) -> Fraction | None:
    """Return the simple number that this one stands for, if there is one."""
    if is_exact(number):
        return fraction(number)
    if is_residue(number, largest):
        return Fraction(0)
    ratio = _simplest_near(float(number), ROUGH_PRECISION)
    if _is_simple(ratio, ROUGH_DIGITS):
        return ratio
    return _decimal(float(number), ROUGH_DIGITS, ROUGH_PRECISION)


def _on_even_grid(values: list[Fraction]) -> list[Fraction]:
    """Move the values onto an even grid, such as multiples of π, if they all but lie on one."""
    low, span = min(values), max(values) - min(values)
    places, steps = [], 1
    for value in values:
        share = (value - low) / (span or 1)
        places.append(share.limit_denominator(MAX_GRID))
        steps = math.lcm(steps, places[-1].denominator)
        if steps > MAX_GRID or abs(places[-1] - share) * 10**ROUGH_PRECISION > 1:
            return values
    merges = len(set(places)) < len(set(values))
    return values if merges else [low + span * place for place in places]


def common_denominator(numbers: Iterable[Any], limit: float = math.inf) -> int:
    """Return the least common denominator, or stop at a divisor of it above `limit`."""
    denominator = 1
    for number in numbers:
        denominator = math.lcm(denominator, fraction(number).denominator)
        if denominator > limit:
            break
    return denominator


def bounded_denominator(numbers: Sequence[Any], what: str, advice: str) -> int:
    """Return the least common denominator, or refuse one that is past the limit."""
    if (denominator := common_denominator(numbers, MAX_DENOMINATOR)) > MAX_DENOMINATOR:
        raise TooLargeError(
            f"too large: {len(numbers):,} {what} have no common denominator within the limit "
            f"of {MAX_DIGITS:,} digits. {advice}"
        )
    return denominator


def numerators(numbers: Iterable[Any], denominator: int) -> list[int]:
    """Return the numbers as whole multiples of 1 / denominator."""
    return [f.numerator * (denominator // f.denominator) for f in map(fraction, numbers)]
