"""Populations whose truth is known, and how often the library's errors cover it.

The tests take a few tables of each, and `make bench` takes many.
"""

import numpy as np
import pandas as pd
from scipy import signal, stats
from sklearn.base import is_classifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import jsbounds as jb

KEYS = ["gap", "risk", "excess_risk", "source_information", "target_information"]


def results(analysis):
    refused = np.inf in analysis.standard_errors.values()
    info = jb.Information(0, target=0) if refused else analysis.information
    return np.array(
        [analysis.gap, analysis.risk, analysis.excess_risk, info.source, info.target]
    )


def simulations(problem, learner, repeats, seeds, exact=None):
    """Return each run's misses and standard errors, with a column for each key."""
    runs = [
        jb.simulate(problem, learner, repeats=repeats, seed=s, progress=False)
        for s in range(seeds)
    ]
    misses = np.array([results(run) for run in runs]) - results(
        jb.analyze(exact or problem, learner)
    )
    return misses, np.array([[run.standard_errors[key] for key in KEYS] for run in runs])


def normal(rng, n):
    return rng.normal(size=n)


def lognormal(sigma):
    """Return a way to draw values with mean 0 and variance 1."""
    law = stats.lognorm(sigma)
    mean, deviation = law.mean(), law.std()
    return lambda rng, n: (rng.lognormal(0, sigma, n) - mean) / deviation


def series(correlation):
    def draw(rng, n):
        steps = rng.normal(size=n) * np.r_[1, np.full(n - 1, np.sqrt(1 - correlation**2))]
        return signal.lfilter([1], [1, -correlation], steps)

    return draw


def visits(rng, n):
    """Eight nearly equal values for each subject."""
    return np.repeat(rng.normal(size=n // 8 + 1), 8)[:n] + rng.normal(0, 0.05, n)


def means(draw, shift, sizes, tables):
    """Return three ways' misses and standard errors, where a table gives any, and the verdicts.

    `draw` has mean 0. Last comes how often the estimate is within two errors of that.
    """
    rng = np.random.default_rng(0)
    samples = [(draw(rng, sizes[0]) + shift, draw(rng, sizes[1])) for _ in range(3000)]
    s, t = np.transpose([(s.mean(), t.mean()) for s, t in samples])
    found = [jb.transfer_mean(*pair) for pair in samples[:tables]]
    chosen = [advice.estimate for advice in found]
    pooled = (sizes[0] * s + sizes[1] * t) / sum(sizes)
    truth = [np.sqrt(np.mean(np.square(estimates))) for estimates in (chosen, t, pooled)]
    truth[0] *= truth[1] / np.sqrt(
        np.mean(t[:tables] ** 2)
    )  # less the luck of these few tables
    given = [advice for advice in found if not advice.doubt]
    within = [abs(a.estimate) <= 2 * a.errors["error"]["chosen"] for a in given]
    return *_scored([(advice, truth) for advice in given]), np.mean(within or [1])


def rows(rng, n, kind, slope, draw=normal, width=8):
    """Normal features. The label follows their sum times the slope, with noise."""
    x = np.transpose([draw(rng, n) for _ in range(width)])
    noise = draw(rng, n) * (2 if width == 8 else 1)
    y = slope * x.sum(axis=1) + noise
    return (
        pd.DataFrame(x)
        .assign(y=y > 0 if is_classifier(MODELS[kind]) else y)
        .rename(columns=str)
    )


MODELS = {
    "ridge": Ridge(),
    "logistic": LogisticRegression(),
    "tree": DecisionTreeClassifier(random_state=0),
    "leaves": DecisionTreeRegressor(min_samples_leaf=4, random_state=0),
}


def sorted_by(column):
    return lambda rng, table: table.sort_values(column)


def subjects(rng, table):
    """Name the subjects of `visits`, and shuffle their rows."""
    ids = rng.random(len(table)).repeat(8)[: len(table)]
    return table.assign(subject=ids).sample(frac=1, random_state=rng)


def models(kind, source_slope, sizes, tables, *, draw=normal, width=8, arrange=None, seed=0):
    """The same for a model, whose truth is its loss on 20,000 fresh rows.

    Also return the chosen model's mean true error, and the mean of the reported ones.
    """
    rng = np.random.default_rng(seed)
    fresh, found = rows(rng, 20_000, kind, 1, width=width), []

    def risk(model):
        return np.mean((model.predict(fresh.drop(columns="y")) * 1.0 - fresh["y"]) ** 2)

    def refit(table):
        return risk(MODELS[kind].fit(table.drop(columns="y"), table["y"]))

    for table in range(tables):
        source = rows(rng, sizes[0], kind, source_slope, draw, width)
        target = rows(rng, sizes[1], kind, 1, draw, width)
        given = [arrange(rng, own) if arrange else own for own in (source, target)]
        options = {"groups": "subject"} if arrange is subjects else {}
        advice = jb.transfer_model(
            MODELS[kind], *given, "y", seed=table, progress=False, **options
        )
        guess = target["y"].mean().round(0 if is_classifier(MODELS[kind]) else 9)
        truth = [risk(advice.model), refit(target), refit(pd.concat([source, target]))]
        found.append((advice, [*truth, np.mean((guess - fresh["y"]) ** 2)]))
    real, said = np.mean(
        [(truth[0], a.errors["error"]["chosen"]) for a, truth in found], axis=0
    )
    return *_scored(found), real, said


def _scored(found):
    misses = np.array([advice.errors["error"] - truth for advice, truth in found])
    errors = np.array([advice.errors["standard_error"] for advice, _ in found])
    return misses, errors, np.array([advice.verdict for advice, _ in found])


def covered(misses, errors):
    """Return the share within two standard errors, for each column."""
    return np.mean(abs(misses) <= 2 * errors + 1e-12, axis=0)


def padding(misses, errors):
    """Return the typical standard error as a multiple of the real spread, for each column."""
    return np.sqrt(np.mean(errors**2, axis=0) / np.mean(misses**2, axis=0).clip(1e-300))
