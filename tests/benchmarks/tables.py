"""Time `read_domains` beside pandas' own reading and counting: `make bench`."""

import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

import jsbounds as jb


def seconds(function):
    return min(timeit.repeat(function, timer=time.process_time, repeat=5, number=1))


def row(name, values, rng, **options):
    table = pd.DataFrame({"site": rng.choice(["A", "B"], len(values)), "x": values})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        table.to_csv(path, index=False)
        own = seconds(lambda: jb.read_domains(path, "x", "site", **options))
        theirs = seconds(lambda: pd.read_csv(path).groupby(["site", "x"]).size())
    return (
        f"Reading {len(values):,} rows {name}",
        f"{own * 1000:,.0f} ms",
        f"`pandas.read_csv` and a count: {theirs * 1000:,.0f} ms",
        f"{own / theirs:.1f} times the time",
    )


def rows():
    rng = np.random.default_rng(0)
    yield row("of distinct decimals", rng.choice(10**8, 500_000, replace=False) / 10**5, rng)
    yield row("with `round_to`", rng.normal(100, 15, 400_000).round(2), rng, round_to=0.5)
