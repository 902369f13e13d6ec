"""Time `transfer_model` beside its fits made by hand, and count how often errors hold."""

import itertools

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import jsbounds as jb
import populations
from benchmarks.timing import ms, timed


def by_hand(source, target):
    """The same 76 fits and their predictions."""
    fold = np.arange(len(target)) % 5
    pairs = itertools.combinations_with_replacement(range(5), 2)
    for share, out in [*itertools.product([0, 0.2, 0.5, 0.75, 1], pairs), (1, ())]:
        own = target[~np.isin(fold, out)]
        rows = pd.concat([source, own]) if share else own
        sizes = [len(rows) - len(own), len(own)]
        weights = np.repeat([share, (len(rows) - share * sizes[0]) / len(own)], sizes)
        model = LogisticRegression().fit(rows.drop(columns="y"), rows["y"], weights)
        model.predict(target.drop(columns="y"))


def coverage(name, found):
    """Summarise the misses and standard errors of several populations."""
    shares = np.concatenate([populations.covered(*pair[:2]) for pair in found])
    sizes = np.concatenate([populations.padding(*pair[:2]) for pair in found])
    return (
        name,
        f"within 2 standard errors: {shares.min():.0%} to {shares.max():.0%}",
        "the truth",
        f"errors {sizes[sizes > 0].min():.1f} to {sizes.max():.1f} times the real spread",
    )


def rows():
    rng = np.random.default_rng(0)
    for n in (1000, 100_000):
        source, target = (populations.rows(rng, size, "logistic", 1) for size in (n, 100))
        given = source, target
        own = timed(lambda given=given: jb.transfer_model(LogisticRegression(), *given, "y"))[1]
        bare = timed(lambda given=given: by_hand(*given))[1]
        name = f"`transfer_model`, logistic regression, {n:,} + 100 rows"
        yield name, ms(own), f"its fits by hand: {ms(bare)}", f"{own / bare:.2f} times the time"

    for name, slope, sizes in [("the target's law", 1, (1000, 20)), ("noise", 0, (30, 60))]:
        found = [populations.models(kind, slope, sizes, 60) for kind in populations.MODELS]
        helps = ", ".join(f"{np.mean(verdicts == 'helps'):.0%}" for *_, verdicts in found)
        title = (
            f"`transfer_model`, ridge, logistic and tree, a source of {name}, 60 tables each"
        )
        first, within, _, padded = coverage(f"{title} of {sizes[0]:,} + {sizes[1]} rows", found)
        yield first, within, "fresh rows", f'{padded}; "helps" in {helps}'
    draws = {
        "normal": lambda rng, n: rng.normal(size=n),
        "lognormal": lambda rng, n: (rng.lognormal(size=n) - np.exp(0.5)) / 2.16,
    }
    for name, draw in draws.items():
        found = [populations.means(draw, shift, (300, 30), 200) for shift in (0, 0.2, 0.4, 1)]
        yield coverage(f"`transfer_mean`, {name}, 4 shifts, 200 tables each of 300 + 30", found)
