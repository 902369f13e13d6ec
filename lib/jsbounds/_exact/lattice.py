"""Laws of sums of independent integers.

Every mass is a sum of positive products, so it keeps its digits far into the tails, where
an FFT would return round-off.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._numerics.arguments import Array
from .._numerics.limits import require
from .counts import binomial, count_vectors, n_count_vectors, possible_counts

Integers = NDArray[Any]  # int64, or Python's integers where those could overflow
SORT_COST = 300  # operations that it takes to place one value by sorting
ADVICE = (
    "Use fewer samples, a rounder gamma, or outcomes on a coarser grid "
    "(round_to in read_domains)."
)


class Law(NamedTuple):
    """Increasing integers and their masses."""

    values: Integers
    masses: Array

    @property
    def width(self) -> int:
        """The number of integers from the first value to the last."""
        return int(self.values[-1] - self.values[0]) + 1

    def dense(self) -> Array:
        """Return a mass for each of those integers."""
        return _totals((self.values - self.values[0]).astype(int), self.masses)


def _totals(places: Any, masses: Array) -> Array:
    return np.asarray(np.bincount(places, masses), dtype=float)


def _from_dense(start: int, masses: Array) -> Law:
    index = np.flatnonzero(masses)
    return Law(integers(index, start + len(masses)) + start, masses[index])


def integers(values: Any, largest: int) -> Integers:
    """Return the values in a type that can also hold `largest`."""
    return np.asarray(values, dtype=np.int64 if largest < 2**62 else object)


def bytes_per_value(largest: int) -> int:
    """Estimate the memory that one table entry takes, with its temporaries."""
    return 48 if largest < 2**62 else 200 + largest.bit_length() // 4


def distinct(values: Integers) -> tuple[Integers, NDArray[np.intp]]:
    """Return increasing integers that include these values, and each value's place."""
    low, high = values.min(), values.max()
    if values.dtype != object and high - low < values.size:
        return np.arange(low, high + 1), values - low
    unique, index = np.unique(values.ravel(), return_inverse=True)
    return unique, index.reshape(values.shape)


def _collect(values: Integers, masses: Array) -> Law:
    unique, index = distinct(values.ravel())
    totals = _totals(index, masses.ravel())
    return Law(unique[totals > 0], totals[totals > 0])


class Sum:
    """The sum of n independent steps, less tails of total mass at most `tail`.

    Its size and cost are known before its law is computed.
    """

    def __init__(self, steps: list[int], masses: Array, n: int, tail: float) -> None:
        self.steps, self.masses, self.n, self.tail = steps, masses, n, tail
        span, vectors = max(steps), n_count_vectors(n, len(steps))
        self.largest = n * span
        # Bernstein's inequality gives the window that holds the mass.
        unit = np.array([step / max(span, 1) for step in steps])
        variance = n * float(masses @ (unit - masses @ unit) ** 2)
        level = math.log(2 / tail)
        self.radius = span * math.ceil(
            level / 3 + math.sqrt(level**2 / 9 + 2 * level * variance)
        )
        self.width = min(self.largest, 2 * self.radius + 2) + 1
        self.size = min(self.width, vectors)
        listing = vectors * len(steps) * SORT_COST
        if span == 0 or sorted(steps) == [0, 1]:
            self._method, self.operations = self._binomial, self.width * 50
            self.memory = self.width * 48
        elif self.width**2 <= listing:
            self._method, self.operations = self._by_squaring, self.width**2
            self.memory = self.width * 48
        else:
            self._method, self.operations = self._by_counting, listing
            self.memory = vectors * (24 * len(steps) + bytes_per_value(self.largest))

    def law(self) -> Law:
        """Compute the law."""
        return self._method() if self.largest else Law(np.array([0]), np.array([1.0]))

    @property
    def is_full(self) -> bool:
        """Whether the sum can be any integer from 0 to the largest."""
        return len(set(self.steps)) == max(self.steps) + 1

    def support(self) -> Law:
        """Return every value that the sum can take, with a weight that does not underflow."""
        vectors = n_count_vectors(self.n, len(self.steps))
        size = self.largest if self.is_full else vectors * len(self.steps)
        require("the values of the mean", ADVICE, memory=size * bytes_per_value(self.largest))
        if self.is_full:
            return _from_dense(0, np.ones(self.largest + 1))
        sums = possible_counts(self.n, self.masses) @ integers(self.steps, self.largest)
        return _collect(sums, np.ones(vectors))

    def _binomial(self) -> Law:
        q, p = self.masses[np.argsort(self.steps)]
        counts, masses = binomial(self.n, p, q, self.radius + 1)
        return _from_dense(int(counts[0]), masses / masses.sum())

    def _by_squaring(self) -> Law:
        """Double the number of steps, or add one, along the binary digits of n."""
        one = _totals(self.steps, self.masses)
        start, masses, count = 0, one, 1
        for digit in f"{self.n:b}"[1:]:
            start, masses, count = 2 * start, np.convolve(masses, masses), 2 * count
            if digit == "1":
                masses, count = np.convolve(masses, one), count + 1
            # What is cut here is lost n / count times over, at both ends, at every digit.
            cut = self.tail * count / (2 * self.n * self.n.bit_length())
            low, high = (int(np.cumsum(m).searchsorted(cut)) for m in (masses, masses[::-1]))
            start, masses = start + low, masses[low : len(masses) - high] / masses.sum()
        return _from_dense(start, masses)

    def _by_counting(self) -> Law:
        """List the count vectors: fewer than the integers, when the steps are far apart."""
        counts, masses = count_vectors(self.n, self.masses)
        return _collect(counts @ integers(self.steps, self.largest), masses)


def residue_classes(law: Law, modulus: int) -> Iterator[tuple[int, Law]]:
    """Split a law by remainder, into (remainder, the quotients with their masses)."""
    values = integers(law.values, max(int(law.values[-1]), modulus))
    remainders = values % modulus
    order = np.argsort(remainders, kind="stable")
    for index in np.split(order, np.flatnonzero(np.diff(remainders[order])) + 1):
        yield int(remainders[index[0]]), Law(values[index] // modulus, law.masses[index])


def add(x: Law, y: Law, stride: int) -> Law:
    """Return the law of X + stride·Y for independent X and Y."""
    pairs, width = len(x.values) * len(y.values), x.width + stride * (y.width - 1)
    if width > pairs or x.width * y.width > SORT_COST * pairs:
        largest = int(x.values[-1]) + stride * (int(y.values[-1]) + 1)
        require("a table of sums", ADVICE, memory=pairs * bytes_per_value(largest))
        sums = integers(x.values, largest) + stride * integers(y.values, largest)[:, None]
        return _collect(sums, np.outer(y.masses, x.masses))
    f, g, masses = x.dense(), y.dense(), np.zeros(width)
    if stride < len(g):  # two orders for the same sum: loop over the shorter
        for r in range(min(stride, len(f))):
            masses[r::stride] = np.convolve(f[r::stride], g)
    else:
        for j, mass in enumerate(g):
            masses[j * stride : j * stride + len(f)] += mass * f
    return _from_dense(int(x.values[0]) + stride * int(y.values[0]), masses)


def shifted(law: Law, steps: list[int]) -> tuple[Integers, Array]:
    """Return the values that X + step can take, and its law on them for each step."""
    largest = int(law.values[-1]) + max(steps)
    values, index = distinct(integers(law.values, largest) + integers(steps, largest)[:, None])
    table = np.zeros((len(steps), len(values)))
    for row, places in zip(table, index, strict=True):
        row[places] = law.masses
    return values, table
