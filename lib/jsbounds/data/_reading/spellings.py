"""One word in several spellings, such as North and NORTH."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from .cells import first, in_words, text

LEAST_LETTERS = 3  # different ones. With fewer, as in Aa or mM, case may mean something
PAIRS = re.compile(r"((\w)\2\W?)+")  # as it does in a genotype of any length: AaBbCc
SHORT_WORDS = {"no", "on", "off", "ok", "all"}


def _tidy(word: str) -> str:
    """Take out what never tells two words apart."""
    spaced = re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", word))
    return spaced.removesuffix(".0").rstrip(".") or word


def _are_one_word(spellings: list[str]) -> bool:
    forms = set(map(_tidy, spellings))
    odd = [
        form
        for form in forms
        if form not in (form.lower(), form.upper(), form.title(), form.capitalize())
    ]
    stem = min(forms).casefold()
    is_a_word = stem in SHORT_WORDS or len({*filter(str.isalpha, stem)}) >= LEAST_LETTERS
    return len(forms) == 1 or (is_a_word and len(odd) <= 1 and not PAIRS.fullmatch(stem))


def match(word: str, known: list[str]) -> str | None:
    """Return the one known word that this is a spelling of, if there is one."""
    if word in known:
        return word
    alike = [own for own in known if _tidy(own).casefold() == _tidy(word).casefold()]
    return alike[0] if len(alike) == 1 and _are_one_word([word, *alike]) else None


def unified(columns: Mapping[str, Any], keep: list[Any]) -> list[Any]:
    """Give each word its commonest spelling in all these columns, which are keyed by place."""
    counts = sum((Counter(cells.tolist()) for cells in columns.values()), Counter[str]())
    by_stem = defaultdict(list)
    for word, _ in counts.most_common():
        by_stem[_tidy(word).casefold()].append(word)
    kept = set(map(text, keep))
    instead: dict[str, str] = {}
    for spellings in (words for words in by_stem.values() if len(words) > 1):
        named = [word for word in spellings if word in kept]
        others = [word for word in spellings if word not in kept]
        if others and len(named) != 1 and (named or not _are_one_word(spellings)):
            places = ((where, cells[cells == others[-1]]) for where, cells in columns.items())
            where, odd = next(place for place in places if len(place[1]))
            raise ValueError(
                f"{where}{first(odd)} differs from another word only in its case. List all of "
                f"{in_words(spellings)} in keep to keep them apart, or one to use it for all"
            )
        instead |= dict.fromkeys(others, (named or spellings)[0])
    return [
        cells.map(lambda word: instead.get(word, word)) if instead else cells
        for cells in columns.values()
    ]
