"""A training sample beside its ghost: the laws that the supersample bounds compare."""

import numpy as np

from .._measures.distributions import log
from .._numerics.arguments import Array
from .._numerics.exact import ROUGH_PRECISION
from .._numerics.limits import require
from ..divergences import from_mixture

BYTES = 100  # for each triple of a hypothesis, a sample and a ghost
ROUND_OFF = 1e-14  # of a difference, as a share of the two losses


def with_ghost(joint: Array, target: Array) -> Array:
    """Return Q[w, z, z′]: the law of W, a training sample and a fresh target sample."""
    what = f"a supersample of {len(joint):,} hypotheses and {len(target):,} outcomes"
    require(what, "Use fewer of either.", memory=BYTES * joint.size * len(target))
    return joint[:, :, None] * target


def plain_js(p: Array, q: Array) -> float:
    """Return Eq. (6) at (0.5, 0.5), for masses of any shape."""
    return float(sum(from_mixture(log(np.array([p.ravel(), q.ravel()])), 0.5)) / 2)


def differences(q: Array, loss: Array) -> tuple[Array, Array, Array]:
    """Return each value x > 0 of |l(w, z′) − l(w, z)|, and the chances of +x and of −x."""
    w, z, ghost = np.nonzero(q)
    delta = loss[w, ghost] - loss[w, z]
    noise = ROUND_OFF * np.maximum(abs(loss[w, ghost]), abs(loss[w, z]))
    order = np.argsort(abs(delta))
    order = order[abs(delta[order]) > noise[order]]
    x, is_positive, masses = abs(delta[order]), delta[order] > 0, q[w, z, ghost][order]
    # Values that differ only by round-off are one value, or their signs would not cancel.
    is_new = np.diff(x, prepend=-np.inf) > 10.0**-ROUGH_PRECISION * x + noise[order]
    value = is_new.cumsum() - 1
    up, down = (np.bincount(value, masses * sign) for sign in (is_positive, ~is_positive))
    return x[is_new], up.astype(float), down.astype(float)
