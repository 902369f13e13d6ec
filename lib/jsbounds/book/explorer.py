"""The explorer: a table of Eq. (8) from the library, and a script that only draws it."""

import base64
import itertools
import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from .._numerics.arguments import whole
from ..example import SIGMA, explorer_curves
from ..plots import GREEN, STYLE, legend, panels, render
from ..rivals import sharp

ALPHA2 = np.arange(1, 50) / 50
SCALE = 1000  # curves travel as steps of whole thousandths, to keep the page small
OPENING = {"p_t": 0.5, "M": 30, "gamma": 0.3, "alpha1": 0.1}  # Figure 2, at the paper's α1


def explorer_data(p_s: float, sizes: Sequence[int]) -> dict[str, Any]:
    """Tabulate Eq. (8) for every position of the sliders. A third of the samples are target.

    Examples
    --------
    >>> data = explorer_data(0.48, [30])
    >>> data["settings"][0]["gap"], len(data["settings"][0]["curves"][0]["steps"])
    (0.018, 49)
    """
    alpha1 = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9])
    sliders: dict[str, list[Any]] = {
        "p_t": (np.arange(1, 10) / 10).tolist(),
        "M": [whole("each of sizes", size, 3) for size in sizes],
        "gamma": (np.arange(11) / 10).tolist(),
    }
    settings = []
    for p_t, m, gamma in itertools.product(*sliders.values()):
        run, best, values = explorer_curves(p_s, p_t, m, gamma, alpha1, ALPHA2)
        rounded = np.rint(values * SCALE).astype(int)
        steps, least = np.diff(rounded[:, :-1], prepend=0).tolist(), rounded[:, -1].tolist()
        parts = zip(steps, least, best.tolist(), strict=True)
        curves = [{"steps": s, "least": y, "at": round(x, 3)} for s, y, x in parts]
        settings.append(
            {"gap": round(run.gap, 3), "sharp": round(sharp(run), 3), "curves": curves}
        )
    sliders["alpha1"] = alpha1.tolist()
    opening = [int(np.abs(np.subtract(sliders[k], x)).argmin()) for k, x in OPENING.items()]
    constants = {"alpha2": ALPHA2.tolist(), "scale": SCALE, "trivial": 2 * SIGMA}
    return {"sliders": sliders, "opening": opening, "settings": settings, **constants}


def explorer_html(data: dict[str, Any]) -> str:
    """Return the explorer. Where its script does not run, as in print, a still shows.

    Examples
    --------
    >>> explorer_html(explorer_data(0.48, [30])).count("<img")
    1
    """
    assets = files(__package__)
    script, style = (
        (assets / f"explorer.{kind}").read_text(encoding="utf-8") for kind in ("js", "css")
    )
    return (
        f'<div class="explorer"><style>{style}</style>'
        f'<img src="data:image/png;base64,{_still(data)}" '
        'width="560" alt="Eq. (8) against alpha 2 '
        'for the opening setting, with its least point, two other bounds and the true gap.">'
        f'<script type="application/json">{json.dumps(data, separators=(",", ":"))}</script>'
        f"<script>{script}</script></div>"
    )


def _still(data: dict[str, Any]) -> str:
    *place, k = data["opening"]
    values = list(data["sliders"].values())
    setting = data["settings"][np.ravel_multi_index(place, [len(v) for v in values[:3]])]
    curve = setting["curves"][k]
    (axes,) = panels(r"$\alpha_2$", "loss", xlim=(0, 1), ylim=(-1, 8))
    title = r"$p_t$ = {}, $M$ = {}, $\gamma$ = {}, $\alpha_1$ = {}"
    axes.set_title(
        title.format(*(v[i] for v, i in zip(values, data["opening"], strict=True))), size=11
    )
    axes.plot(ALPHA2, np.cumsum(curve["steps"]) / SCALE, label="Eq. (8)", **STYLE["source"])
    axes.plot(curve["at"], curve["least"] / SCALE, label=r"best $\alpha_2$", **STYLE["best"])
    axes.axhline(data["trivial"], label="trivial bound", **STYLE["trivial"])
    axes.axhline(setting["sharp"], label="sharp bound", color=GREEN, linestyle="--")
    axes.axhline(setting["gap"], label="true gap", **STYLE["truth"])
    legend(axes)
    return base64.b64encode(render(axes, "png")).decode()
