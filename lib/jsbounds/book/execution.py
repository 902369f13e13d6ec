"""Executing chapters with papermill, each in a worker process."""

import json
import multiprocessing
import os
import signal
import textwrap
import time
from functools import partial
from pathlib import Path
from typing import Any

from . import BookError


def execute(chapters: dict[str, str], values: dict[str, Any], outputs: Path) -> dict[str, Any]:
    """Return the executed notebooks. A chapter's files go to its own folder in `outputs`."""
    executed, workers = {}, min(len(chapters), os.cpu_count() or 1, 8)
    with multiprocessing.get_context("spawn").Pool(workers, _prepare_worker) as pool:
        jobs = pool.imap_unordered(partial(_execute, values, outputs), chapters.items())
        for name, notebook, seconds in jobs:
            executed[name] = _without_paths(json.loads(notebook))
            print(f"[{len(executed)}/{len(chapters)}] {name} ({seconds:.1f} s)", flush=True)
    return executed


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the workers
    # One thread for each kernel: they share the cores, and sums add up in a fixed order.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    # Kernels log harmless warnings here. A cell's own errors arrive in its notebook.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _execute(
    values: dict[str, Any], outputs: Path, job: tuple[str, str]
) -> tuple[str, str, float]:
    import jupytext  # these take seconds to load, and only workers need them
    import papermill

    (name, text), start = job, time.perf_counter()
    path = outputs / f"{name}.ipynb"
    try:
        source = jupytext.reads(text, fmt="md:myst")
        jupytext.write(source, path)
        notebook = papermill.execute_notebook(
            path,
            None,
            parameters={**values, "output_dir": str(outputs / name)},
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
        )
    except papermill.PapermillExecutionError as error:
        raise BookError(_describe(name, source, error)) from None
    except Exception as error:
        raise BookError(f"chapter {name} did not finish: {error}") from None
    return name, json.dumps(notebook), time.perf_counter() - start


def _describe(name: str, source: Any, error: Any) -> str:
    cells = [cell.source for cell in source.cells if cell.cell_type == "code"]
    place = (
        f"code cell {cells.index(error.source) + 1}"
        if error.source in cells
        else "its parameters"
    )
    start = textwrap.shorten(error.source, 60, placeholder=" ...")
    return f"chapter {name} failed in {place} ({start})\n{error.ename}: {error.evalue}"


def _without_paths(notebook: Any) -> Any:
    """Drop the staging folder from papermill's record and from the cell that it injected."""
    record = notebook["metadata"]["papermill"]
    del record["input_path"], record["output_path"], record["parameters"]["output_dir"]
    for cell in list(notebook["cells"]):
        if "injected-parameters" in cell["metadata"]["tags"]:
            cell["source"] = cell["source"].rpartition("\noutput_dir = ")[0]
            if not record["parameters"]:
                notebook["cells"].remove(cell)
    return notebook
