"""Populations whose truth is known, and how often the library's errors cover it.

The tests take a few tables of each, and `make bench` takes many.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier

import jsbounds as jb

KEYS = ["gap", "risk", "excess_risk", "source_information", "target_information"]


def results(analysis):
    info = analysis.information
    return np.array(
        [analysis.gap, analysis.risk, analysis.excess_risk, info.source, info.target]
    )


def simulations(problem, learner, repeats, seeds):
    """Return each run's misses and standard errors, with a column for each key."""
    with warnings.catch_warnings(action="ignore"):
        runs = [jb.simulate(problem, learner, repeats=repeats, seed=s) for s in range(seeds)]
    misses = np.array([results(run) for run in runs]) - results(jb.analyze(problem, learner))
    return misses, np.array([[run.standard_errors[key] for key in KEYS] for run in runs])


def means(draw, shift, sizes, tables):
    """Return three ways' misses and standard errors, and the verdicts. `draw` has mean 0."""
    rng = np.random.default_rng(0)
    samples = [(draw(rng, sizes[0]) + shift, draw(rng, sizes[1])) for _ in range(5000)]
    s, t, e_s, e_t = np.transpose(
        [
            (s.mean(), t.mean(), s.var(ddof=1) / len(s), t.var(ddof=1) / len(t))
            for s, t in samples
        ]
    )
    gamma = e_t / (e_s + e_t + (s - t) ** 2)
    gamma[(gamma < 0.02) | ((s - t) ** 2 > 9 * (e_s + e_t))] = 0
    truth = [
        np.sqrt(np.mean((g * s + (1 - g) * t) ** 2)) for g in (gamma, 0, sizes[0] / sum(sizes))
    ]
    return _scored([(jb.transfer_mean(*pair), truth) for pair in samples[:tables]])


def rows(rng, n, kind, slope):
    """Eight normal features. The label follows their sum times the slope, with noise."""
    x = rng.normal(size=(n, 8))
    y = slope * x.sum(axis=1) + (
        rng.normal(size=n) * 2 if kind == "ridge" else rng.logistic(size=n)
    )
    return pd.DataFrame(x).assign(y=y if kind == "ridge" else y > 0).rename(columns=str)


MODELS = {
    "ridge": Ridge(),
    "logistic": LogisticRegression(),
    "tree": DecisionTreeClassifier(random_state=0),
}


def models(kind, source_slope, sizes, tables):
    """The same for a model, whose truth is its loss on 20,000 fresh rows."""
    rng = np.random.default_rng(0)
    fresh, found = rows(rng, 20_000, kind, 1), []

    def risk(model):
        return np.mean((model.predict(fresh.drop(columns="y")) * 1.0 - fresh["y"]) ** 2)

    def refit(table):
        return risk(MODELS[kind].fit(table.drop(columns="y"), table["y"]))

    for seed in range(tables):
        source, target = rows(rng, sizes[0], kind, source_slope), rows(rng, sizes[1], kind, 1)
        advice = jb.transfer_model(MODELS[kind], source, target, "y", seed=seed)
        guess = target["y"].mean() if kind == "ridge" else target["y"].mean().round()
        truth = [risk(advice.model), refit(target), refit(pd.concat([source, target]))]
        found.append((advice, [*truth, np.mean((guess - fresh["y"]) ** 2)]))
    return _scored(found)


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
