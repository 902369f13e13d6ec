"""How large a problem may be. Sizes are estimated before anything is allocated."""

MAX_BYTES = 10**9
# One operation is a multiply-add inside a convolution. Slower steps count as several.
MAX_OPERATIONS = 10**11
MAX_DIGITS = 3000  # of a common denominator
MAX_SAMPLES = 10**15  # of a domain whose outcomes are counted: floats must hold the counts
COUNTLESS = 10**30  # sizes are not counted beyond this


class TooLargeError(ValueError):
    """The problem is past the limits on memory or time."""


class NotApplicableError(ValueError):
    """A result or a bound has no meaning for this problem. The message says why."""

    def __init__(self, reason: str = "") -> None:
        super().__init__(reason)


class UnresolvedError(NotApplicableError):
    """A simulation cannot give a result that an exact analysis would."""


def require(what: str, advice: str, *, memory: int = 0, operations: int = 0) -> None:
    """Refuse a computation that would pass either limit."""
    for size, limit, unit in [
        (memory, MAX_BYTES, "bytes"),
        (operations, MAX_OPERATIONS, "operations"),
    ]:
        if size > limit:
            digits = next(
                k for k in range(2, 18) if float(f"{min(size, COUNTLESS):.{k}g}") > limit
            )
            amount = f"about {size:.{digits}g}" if size < COUNTLESS else f"over {COUNTLESS:.0e}"
            raise TooLargeError(
                f"too large: {what} would take {amount} {unit}, "
                f"and the limit is {limit:.0e}. {advice}"
            )


def require_countable(samples: int) -> None:
    """Refuse more samples than a count vector can hold."""
    if samples > MAX_SAMPLES:
        raise TooLargeError(
            f"too large: a domain has {samples:,} samples, and the limit is {MAX_SAMPLES:.0e}"
        )
