"""Executing chapters with papermill, each in a worker process."""

import json
import multiprocessing
import os
import re
import signal
import sys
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
LAST_WORDS = 3  # lines of a dead kernel's log
MAX_SOCKET_FOLDER = 85  # bytes. The whole path of a socket may have about 100
# One drawing of tqdm's bar, as in "50%|## | 5/10 [00:02<00:02]", or the blanks that wipe it.
PROGRESS_BAR = re.compile(r"\r[^\r\n]*\[\d+:\d\d[^\r\n\]]*\] *|\r +\r|\r *\Z")
_terminal = None  # in a worker, where a chapter's progress is shown


def execute(
    chapters: dict[str, str], values: dict[str, dict[str, Any]], variables: dict[str, str]
) -> dict[str, Any]:
    """Return the executed notebooks.

    `values` has parameters by chapter, and `variables` is added to the kernels' environment.
    """
    from joblib import cpu_count  # the cores that this process may use, also in a container

    workers = min(len(chapters), cpu_count(), MAX_WORKERS) or 1
    context = multiprocessing.get_context("spawn")
    executed, not_ours = {}, set(multiprocessing.active_children())
    # multiprocessing.Pool would wait for ever on a worker that was killed.
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(workers, context, _prepare_worker, (folder, variables)) as pool,
    ):
        try:
            # The longest first, so that no worker is left alone with one at the end.
            names = sorted(chapters, key=lambda name: -len(chapters[name]))
            jobs = {pool.submit(_execute, n, chapters[n], values.get(n, {})): n for n in names}
            for job in as_completed(jobs):
                name = jobs[job]
                notebook, seconds = job.result()
                executed[name] = _without_paths(json.loads(notebook))
                print(f"[{len(executed)}/{len(chapters)}] {name} ({seconds:.1f} s)", flush=True)
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - not_ours:
                worker.kill()  # its kernel then stops by itself
            if isinstance(error, BrokenProcessPool):
                raise BookError("a worker process was killed. Did memory run out?") from None
            raise
    return executed


def _prepare_worker(folder: str, variables: dict[str, str]) -> None:
    from ipykernel.kernelspec import write_kernel_spec

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the workers
    # A kernel for this interpreter, ahead of the user's python3 and without their profile.
    own = Path(folder, str(os.getpid()))
    write_kernel_spec(own / "kernels" / "python3", overrides={"metadata": {"debugger": False}})
    os.environ.update(variables, JUPYTER_PATH=str(own), IPYTHONDIR=str(own), PYTHONSTARTUP="")
    os.environ.pop("MPLBACKEND", None)  # with the user's, pyplot would draw off the page
    # One thread for each kernel: they share the cores, and sums add up in a fixed order.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    global _terminal
    _terminal = None if BUILDING in variables else os.fdopen(os.dup(2), "w", errors="replace")


def _transport(folder: Path) -> dict[str, str]:
    """Prefer sockets in a folder to TCP ports, for which kernels would race."""
    if sys.platform == "win32" or len(bytes(folder)) > MAX_SOCKET_FOLDER:
        return {}
    return {"transport": "ipc", "ip": str(folder / "kernel")}


def _execute(name: str, text: str, parameters: dict[str, Any]) -> tuple[str, float]:
    # Slow to load, and only workers need them.
    from papermill.engines import NBClientEngine
    from papermill.parameterize import parameterize_notebook
    from traitlets.config import Config

    start = time.perf_counter()
    folder = Path(os.environ["JUPYTER_PATH"])
    # Kernels log harmless warnings here, and their last words. A cell's errors go elsewhere.
    with (folder / "log").open("wb") as log:
        os.dup2(log.fileno(), 2)
    notebook = as_notebook(text)
    try:
        # papermill.execute_notebook would fail on raises-exception, and pass on SystemExit.
        notebook = NBClientEngine.execute_notebook(
            parameterize_notebook(notebook, parameters) if parameters else notebook,
            kernel_name="python3",
            progress_bar=False,
            stderr_file=_terminal,
            config=Config({"KernelManager": _transport(folder)}),
        )
    except Exception as error:
        said = (folder / "log").read_text("utf-8", "replace").splitlines()
        words = [line for line in said if line.strip() and line != str(error)][-LAST_WORDS:]
        raise BookError(
            "\n".join([f"chapter {name} did not finish: {error}", *words])
        ) from None
    for cell in notebook.cells:
        for output in (o for o in cell.get("outputs", []) if o.output_type == "error"):
            output.traceback = [f"{output.ename}: {output.evalue}"]  # the rest has local paths
            if "raises-exception" not in cell.metadata.tags:
                raise _failure(name, text, cell.source, output.traceback[0])
    return json.dumps(notebook), time.perf_counter() - start


def _failure(name: str, text: str, cell: str, error: str) -> BookError:
    before, found, _ = text.partition(cell)
    place = f"code cell {before.count('{code-cell}')}" if found else "its parameters"
    start = textwrap.shorten(cell, 60, placeholder=" ...")
    return BookError(f"chapter {name} failed in {place} ({start})\n{error}")


def _without_paths(notebook: Any) -> Any:
    """Drop the staging folder from papermill's record and cell, and any progress bars."""
    record = notebook["metadata"]["papermill"]
    record["parameters"].pop("output_dir", None)
    for cell in list(notebook["cells"]):
        for output in [o for o in cell.get("outputs", []) if o.get("name") == "stderr"]:
            output["text"] = PROGRESS_BAR.sub("", output["text"])
            if not output["text"]:
                cell["outputs"].remove(output)
        if "injected-parameters" in cell["metadata"]["tags"]:
            cell["source"] = cell["source"].rpartition("\noutput_dir = ")[0]
            if not record["parameters"]:
                notebook["cells"].remove(cell)
    return notebook
