"""Where each numbered equation is accounted for."""

import re

from . import CLAIMS

# Equation: what it defines, and the code that computes it.
DEFINITIONS = {
    1: ("Population loss", "Analysis.risk"),
    2: ("Weighted training loss", "Learner.probabilities"),
    3: ("EWRM", "EWRM"),
    4: ("Transfer generalization gap", "Analysis.gap"),
    5: ("The mixture R", "js_divergence"),
    6: ("The (α₁, α₂)-JS divergence", "js_divergence"),
    10: ("The best hypothesis", "Analysis.excess_risk"),
    11: ("Excess risk", "Analysis.excess_risk"),
}

# Equation: where it stands, and the name of the claim whose check covers it.
RESULTS = {
    number: (claim.where, claim.name)
    for claim in CLAIMS
    for first, last in re.findall(r"\((\d+)\)(?: to \((\d+)\))?", claim.where)
    for number in range(int(first), int(last or first) + 1)
    if number not in DEFINITIONS
}
