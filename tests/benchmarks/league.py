"""Time the league table on the gallery."""

import jsbounds as jb
from benchmarks.timing import ms, timed


def rows():
    table, seconds = timed(jb.league_table)
    sizes = f"{len(table) - 1} bounds on the gallery's {len(table.columns)} problems"
    yield f"`league_table`, {sizes}", ms(seconds), "", f"{table[:-1].count().sum()} values"
