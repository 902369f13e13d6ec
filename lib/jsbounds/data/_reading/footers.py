"""The statistics under a domain's rows, found by their names.

Their numbers cannot decide, since a spreadsheet's formulas count the codes for missing values,
and there is always one more statistic.
"""

import re
from typing import Any

import numpy as np

from .totals import SUMMARY, Sheet

PLAIN = (  # words that are no plausible name or code, as against Max and SD
    "(grand)?totals?|sum|mean|average|avg|median|count|variance|minimum|maximum|"
    "st(d|andard)?(dev(iation)?|err(or)?)[sp]?|summe|mittelwert|moyenne|promedio"
)
STATISTIC = re.compile(f"{PLAIN}|n|min|max|sd|std|se|sem|cv|var|iqr|range|standardabweichung")
FOOTER_ROWS = 16  # at most
UNKNOWN_ROWS = 2  # above a footer's first word, that its total may show to be no data


def take_footers(sheet: Sheet) -> None:
    """Leave out each domain's footer, and one that has its names in the place of labels."""
    for rows in sheet.rows_of.values():
        for names in sheet.cells.T:
            _take_footer(sheet, rows, names)
    _take_footer(sheet, np.arange(len(sheet.labels)), sheet.labels)


def _take_footer(sheet: Sheet, rows: Any, names: Any) -> None:
    """Take all rows from the first of two words for statistics, of which one is plain."""
    last = [k for k in rows[-FOOTER_ROWS:] if str(names[k]).strip() not in sheet.keep]
    words = [sheet.word(names[k]) for k in last]
    named = [p for p, w in enumerate(words) if STATISTIC.fullmatch(w) and words.count(w) == 1]
    is_enough = len(named) > 1 or not sheet.drop.isdisjoint(words)  # if the user lists one
    plain = [p for p in named if is_enough and re.fullmatch(PLAIN, words[p])]
    # A word that some domain has twice is a level of its column, such as a rating.
    plain = [p for p in plain if np.bincount(sheet.domains[names == names[last[p]]]).max() == 1]
    if plain and (start := _start(sheet, last, words, named, plain)) < named[-1]:
        unnamed = [k for p, k in enumerate(last) if p > start and p not in named]
        if np.sum(sheet.has_number[unnamed]) > len(named):  # more likely further data
            sheet.ask(unnamed, "stands under a footer")
        sheet.is_data[last[start:]] = False


def _start(sheet: Sheet, last: Any, words: Any, named: Any, plain: list[int]) -> int:
    """Return a footer's first place. Its sum or mean, if it adds up, shows where data end."""
    top = plain[0]
    while top - 1 in named:
        top -= 1
    totals = [last[p] for p in plain if SUMMARY.search(words[p])]
    places = range(max(top - UNKNOWN_ROWS, 0), plain[0] + 1)
    odds = {p: min([2, *(sheet.chance(k, last[p]) for k in totals)]) for p in places}
    fits = [p for p in places if odds[p] <= min(2 * min(odds.values()), 1)]  # about the best
    start = min(fits or [top], key=lambda p: (p < top, abs(p - top)))
    own, above = sheet.numbers[last[start]], sheet.numbers[: last[start]]
    is_typical = ((above < own).any(axis=0) & (above > own).any(axis=0)).any()
    may_be_a_name = start < plain[0] and words[start] != "n" and is_typical
    if start < top or (may_be_a_name and fits[-1:] != [start]):
        sheet.ask([last[start]], "may be data, or the start of a footer")
    return start
