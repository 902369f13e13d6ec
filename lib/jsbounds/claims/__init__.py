"""The ledger: the paper's claims, each with a check that computes its verdict.

It may import all but `book` and `cli`.
"""

from . import general_losses, ours, proofs, section_i, section_iii, section_iv, verdicts

_PARTS = (section_i, section_iii, section_iv, proofs, general_losses, ours)
_ORDER = [part.__name__ for part in _PARTS]
CLAIMS = sorted(verdicts.RECORD, key=lambda claim: _ORDER.index(claim.check.__module__))
