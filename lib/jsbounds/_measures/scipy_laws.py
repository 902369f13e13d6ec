"""SciPy's two kinds of distribution behind one interface: that of the frozen ones."""

import io
import pickle
from fractions import Fraction
from typing import Any

import numpy as np

from .._numerics.exact import fraction

_NEWER_NAMES = {"var": "variance", "std": "standard_deviation"}
_NEWER_NAMES |= {"sf": "ccdf", "ppf": "icdf", "isf": "iccdf"}


class RandomVariable:
    """One of SciPy's newer distributions, such as ``Normal()``, with the frozen names too."""

    def __init__(self, variable: Any) -> None:
        self.variable = variable

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # hooks, such as those of copy and IPython, are our own
            raise AttributeError(name)
        return getattr(self.variable, _NEWER_NAMES.get(name, name))

    def __repr__(self) -> str:
        return " ".join(str(self.variable).split())

    def __reduce__(self) -> tuple[Any, ...]:
        # SciPy 1.17 unpickles every Normal as the standard one, since its `__new__` sees no
        # parameters. So each is rebuilt without it, even inside a Mixture.
        from scipy.stats import Normal

        stream = io.BytesIO()
        pickler = pickle.Pickler(stream)
        pickler.dispatch_table = {Normal: lambda law: (object.__new__, (Normal,), vars(law))}
        pickler.dump(self.variable)
        return _unpickled, (stream.getvalue(),)


def _unpickled(data: bytes) -> RandomVariable:
    return RandomVariable(pickle.loads(data))


def scipy_law(value: Any) -> Any:
    """Return a univariate SciPy distribution with the frozen interface, or else None."""
    from scipy import stats  # slow to load, and mappings never need it

    families = (stats.rv_continuous, stats.rv_discrete)
    if isinstance(value, families) and not value.shapes:
        return value.freeze()
    if isinstance(value, RandomVariable) or isinstance(getattr(value, "dist", None), families):
        return value
    # SciPy does not export the base classes of its newer distributions.
    return RandomVariable(value) if "_ProbabilityDistribution" in _bases(value) else None


def _bases(value: Any) -> set[str]:
    return {base.__name__ for base in type(value).__mro__}


def label(law: Any) -> str:
    """Return the law's name, for a message."""
    return repr(law) if isinstance(law, RandomVariable) else f"scipy.stats.{law.dist.name}"


def is_continuous(value: Any) -> bool:
    """Tell whether a checked distribution has a density."""
    if isinstance(value, RandomVariable):
        return "DiscreteDistribution" not in _bases(value.variable)
    return hasattr(getattr(value, "dist", None), "logpdf")


def unshifted(law: Any) -> tuple[Any, Fraction]:
    """Split a discrete law into one on the integers, and its `loc`.

    SciPy subtracts `loc` in floating point, and so loses atoms: 4.1 − 0.1 is not 4.
    """
    if isinstance(law, RandomVariable):
        return law, Fraction(0)
    shapes, rest = law.args[: law.dist.numargs], law.args[law.dist.numargs :]
    keywords = dict(law.kwds)
    loc = keywords.pop("loc", rest[0] if rest else 0)
    return law.dist(*shapes, **keywords), fraction(np.ravel(loc)[0])
