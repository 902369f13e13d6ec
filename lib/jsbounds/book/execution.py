"""Executing chapters with papermill, each in a worker process."""

import json
import multiprocessing
import os
import signal
import textwrap
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from . import BUILDING, BookError
from .sources import as_notebook

MAX_WORKERS = 8
_terminal = None  # in a worker, where a chapter's progress is shown


def execute(
    chapters: dict[str, str], values: dict[str, dict[str, Any]], variables: dict[str, str]
) -> dict[str, Any]:
    """Return the executed notebooks.

    `values` has parameters by chapter, and `variables` is added to the kernels' environment.
    """
    executed, workers = {}, min(len(chapters), os.cpu_count() or 1, MAX_WORKERS) or 1
    context = multiprocessing.get_context("spawn")
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(workers, context, _prepare_worker, (folder, variables)) as pool,
    ):
        try:
            # The longest first, so that no worker is left alone with one at the end.
            names = sorted(chapters, key=lambda name: -len(chapters[name]))
            jobs = {pool.submit(_execute, n, chapters[n], values.get(n, {})): n for n in names}
            for job in as_completed(jobs):
                (notebook, seconds), name = job.result(), jobs[job]
                executed[name] = _without_paths(json.loads(notebook))
                print(f"[{len(executed)}/{len(chapters)}] {name} ({seconds:.1f} s)", flush=True)
        except BaseException as error:
            for worker in multiprocessing.active_children():
                worker.kill()  # its kernel then stops by itself
            if isinstance(error, BrokenProcessPool):
                raise BookError("a worker process was killed. Did memory run out?") from None
            raise
    return executed


def _prepare_worker(folder: str, variables: dict[str, str]) -> None:
    from ipykernel.kernelspec import write_kernel_spec

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the workers
    # A kernel for this interpreter, ahead of any that the user has named python3.
    own = Path(folder, str(os.getpid()))
    write_kernel_spec(own / "kernels" / "python3", overrides={"metadata": {"debugger": False}})
    # One thread for each kernel: they share the cores, and sums add up in a fixed order.
    os.environ.update(
        variables, JUPYTER_PATH=str(own), OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"
    )
    global _terminal
    _terminal = None if BUILDING in variables else os.fdopen(os.dup(2), "w", errors="replace")
    # Kernels log harmless warnings here. A cell's own errors arrive in its notebook.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _execute(name: str, text: str, parameters: dict[str, Any]) -> tuple[str, float]:
    import papermill  # slow to load, and only workers need it

    start = time.perf_counter()
    try:
        with as_notebook(text) as path:
            notebook = papermill.execute_notebook(
                path,
                None,
                parameters=parameters,
                kernel_name="python3",
                progress_bar=False,
                stderr_file=_terminal,
                request_save_on_cell_execute=False,
            )
    except papermill.PapermillExecutionError as error:
        raise BookError(_describe(name, text, error)) from None
    except Exception as error:
        raise BookError(f"chapter {name} did not finish: {error}") from None
    return json.dumps(notebook), time.perf_counter() - start


def _describe(name: str, text: str, error: Any) -> str:
    before, found, _ = text.partition(error.source)
    place = f"code cell {before.count('{code-cell}')}" if found else "its parameters"
    start = textwrap.shorten(error.source, 60, placeholder=" ...")
    return f"chapter {name} failed in {place} ({start})\n{error.ename}: {error.evalue}"


def _without_paths(notebook: Any) -> Any:
    """Drop the staging folder from papermill's record and cell, and any progress bars."""
    record = notebook["metadata"]["papermill"]
    del record["input_path"], record["output_path"]
    record["parameters"].pop("output_dir", None)
    for cell in list(notebook["cells"]):
        if "outputs" in cell:
            cell["outputs"] = [o for o in cell["outputs"] if "\r" not in o.get("text", "")]
        if "injected-parameters" in cell["metadata"]["tags"]:
            cell["source"] = cell["source"].rpartition("\noutput_dir = ")[0]
            if not record["parameters"]:
                notebook["cells"].remove(cell)
    return notebook
