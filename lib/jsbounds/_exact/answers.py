"""An `Algorithm` at work: its rule is asked about each training set, and each answer kept."""

import hashlib
import math
import pickle
import random
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, product
from typing import Any

import numpy as np

from .._numerics.arguments import Array, is_number
from .._numerics.grouping import blocks
from .._numerics.limits import require
from .._numerics.progress import progress_bar
from ..learners import Algorithm
from ..problem import TransferProblem
from .counts import Counts, n_count_vectors, sample_sizes, typical_sets
from .rule import BLOCK, LOSS_COST, Chooser

# Typical sets that are asked about a second time. A rule with a generator of its own shows
# only so. If it is random on a fifth of the sets, it passes all of them 3 times in 100.
SECOND_LOOKS = 32
SET_BYTES, MASS_BYTES = 250, 50  # to keep an answer, and each of its probabilities
ADVICE = "For a random choice, return a mapping from hypotheses to probabilities."

Sample = tuple[bytes, dict[Any, int]]  # one domain's counts: a short key, and by outcome
Answer = tuple[tuple[int, ...], tuple[float, ...]]  # rows of hypotheses, and their chances


class Answers(Chooser):
    """A rule's answers, for every training set or for `at_most` so many."""

    def __init__(
        self,
        problem: TransferProblem,
        learner: Algorithm,
        outcomes: list[Any],
        masses: Array,
        *,
        at_most: float = math.inf,
        progress: bool = False,
    ) -> None:
        sizes, supports = sample_sizes(problem, learner), np.count_nonzero(masses, axis=1)
        sets = int(min(math.prod(map(n_count_vectors, sizes, supports.tolist())), at_most))
        what = f"a rule on {sets:,} training sets"
        advice = "Use fewer samples or outcomes, or simulate with fewer repeats than that."
        require(what, advice, operations=sets * LOSS_COST)
        super().__init__(problem, learner, learner.hypotheses, outcomes)
        self._rule, self._outcomes, self._progress = learner.rule, outcomes, progress
        self._sure = {w: ((row,), (1.0,)) for row, w in enumerate(self.hypotheses)}
        self._kept: dict[tuple[bytes, bytes], Answer] = {}

        trials = self._pairs(*typical_sets(sizes, masses, SECOND_LOOKS))
        first = self._probabilities(trials)
        again = self._table([self._ask(source, target) for (_, source), (_, target) in trials])
        for k in np.flatnonzero(abs(first - again).max(axis=0) > 1e-9):
            raise ValueError(
                f"the rule answered in two ways on {_shown(*(own for _, own in trials[k]))}. "
                + ADVICE
            )
        width = np.count_nonzero(first) / SECOND_LOOKS
        require(what, advice, memory=int(sets * (SET_BYTES + MASS_BYTES * width)))

    def choices(self, s: Counts, t: Counts) -> Iterator[tuple[slice, slice, Array]]:
        h = len(self.hypotheses)
        with progress_bar(len(s) * len(t), self._progress) as bar:
            for j in blocks(len(t), h, BLOCK):
                targets = self._samples(t[j])
                for i in blocks(len(s), h * len(targets), BLOCK):
                    sets = product(self._samples(s[i]), targets)
                    chosen = self._probabilities(sets, bar.update)
                    yield i, j, chosen.reshape(h, -1, len(targets))

    def paired(self, source: Counts, target: Counts) -> Array:
        return self._probabilities(self._pairs(source, target))

    def _pairs(self, source: Counts, target: Counts) -> list[tuple[Sample, Sample]]:
        return list(zip(self._samples(source), self._samples(target), strict=True))

    def _samples(self, counts: Counts) -> list[Sample]:
        return [
            (
                hashlib.blake2b(row.tobytes(), digest_size=16).digest(),
                {z: n for z, n in zip(self._outcomes, row.tolist(), strict=True) if n},
            )
            for row in counts
        ]

    def _probabilities(
        self,
        sets: Iterable[tuple[Sample, Sample]],
        advance: Callable[[], object] = lambda: None,
    ) -> Array:
        answers, before = [], _global_randomness()
        for (key_s, source), (key_t, target) in sets:
            if (answer := self._kept.get((key_s, key_t))) is None:
                answer = self._kept[key_s, key_t] = self._ask(source, target)
            answers.append(answer)
            advance()
        if _global_randomness() != before:
            raise ValueError(
                "the rule drew from random or numpy.random, so it can answer one training set "
                f"in two ways. {ADVICE} Give any estimator in it a random_state."
            )
        return self._table(answers)

    def _table(self, answers: list[Answer]) -> Array:
        """Return P(W | set), with a column for each answer."""
        rows, masses = zip(*answers, strict=True)
        table = np.zeros((len(self.hypotheses), len(rows)))
        columns = np.repeat(range(len(rows)), list(map(len, rows)))
        table[list(chain.from_iterable(rows)), columns] = list(chain.from_iterable(masses))
        return table

    def _ask(self, source: dict[Any, int], target: dict[Any, int]) -> Answer:
        try:
            answer = self._rule(Counter(source), Counter(target))  # copies, which it may change
        except Exception as error:
            fault = f"raised {type(error).__name__}: {error}"
            raise ValueError(f"the rule {fault}, on {_shown(source, target)}") from error
        try:
            return self._as_masses(answer) if hasattr(answer, "items") else self._row(answer)
        except ValueError as fault:
            raise ValueError(
                f"the rule returned {fault}, on {_shown(source, target)}"
            ) from None

    def _row(self, w: Any) -> Answer:
        try:
            return self._sure[w]
        except (KeyError, TypeError):
            if is_number(number := w[()] if isinstance(w, np.ndarray) else w):
                for own in filter(is_number, self._sure):  # round-off may hide it, on a grid
                    if math.isclose(own, number, rel_tol=1e-12, abs_tol=1e-15):
                        return self._sure[own]
            raise ValueError(f"{reprlib.repr(w)}, which is none of the hypotheses") from None

    def _as_masses(self, answer: Any) -> Answer:
        by_row = {self._row(w)[0][0]: mass for w, mass in answer.items()}
        if not all((type(x) is float or is_number(x)) and x >= 0 for x in by_row.values()):
            raise ValueError(f"{reprlib.repr(answer)}, whose values are not all probabilities")
        if not abs((total := math.fsum(by_row.values())) - 1) <= 1e-6:  # float32 will do
            raise ValueError(f"probabilities that sum to {total:.12g} and not to 1")
        return tuple(by_row), tuple(float(x) / total for x in by_row.values())


def _global_randomness() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002


def _shown(source: dict[Any, int], target: dict[Any, int]) -> str:
    return f"the training set source={Counter(source)}, target={Counter(target)}"
