"""The check that covers each numbered equation. The others are definitions."""

import re

from . import CLAIMS

RESULTS = {
    number: claim.name
    for claim in CLAIMS
    for first, last in re.findall(r"\((\d+)\)(?: to \((\d+)\))?", claim.where)
    for number in range(int(first), int(last or first) + 1)
}
