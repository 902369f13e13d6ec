"""The ledger: the paper's claims, each with a check that computes its verdict."""

from . import divergence, general_losses, proofs, section_iv, theorems

CLAIMS = [
    *divergence.CLAIMS,
    *theorems.CLAIMS,
    *section_iv.CLAIMS,
    *proofs.CLAIMS,
    *general_losses.CLAIMS,
]
