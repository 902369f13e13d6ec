"""Random problems on which round-off would show."""

import numpy as np

import jsbounds as jb
import reference


def hard_case(seed, largest=4):
    """Tiny masses, supports that may be disjoint, and losses at any scale and offset."""
    rng = np.random.default_rng(seed)
    setting = reference.random_setting(rng, [0, 1, 3], largest)
    for name in ("source", "target"):
        weights = 10 ** -rng.exponential(rng.choice([0.3, 4, 20]), len(setting[name]))
        setting[name] = dict(zip(setting[name], weights / weights.sum(), strict=True))
    if seed % 5 == 0:
        setting["source"] = setting["target"]
    scale = 10.0 ** rng.choice([0, 0, -4, 9, -200, 200])
    table = scale * (rng.random((3, 4)).round(rng.choice([0, 1, 9])) + rng.choice([0, -7, 1e9]))
    given = range(rng.integers(1, 4)), table.item
    learner = [None, jb.EWRM(*given), jb.Gibbs(*given, rng.exponential(5) / scale)][seed % 3]
    return jb.analyze(jb.TransferProblem(**setting), learner)
