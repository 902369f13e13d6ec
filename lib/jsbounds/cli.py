"""The jsbounds command."""

import argparse
import io
import json
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from .book import BookError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="jsbounds", description="Build, rerun or check the book."
    )
    parser.add_argument("--version", action="version", version=version("jsbounds"))
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("build", help="execute every chapter, and write the site and figures/")
    run = commands.add_parser("run", help="execute one chapter with other parameters")
    run.add_argument("chapter", help="the stem of the chapter's file, such as example")
    run.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter (may be repeated)",
    )
    run.add_argument("--out", type=Path, metavar="DIR", help="default: _build/runs/CHAPTER")
    verify = commands.add_parser("verify", help="recompute the verdicts and the figures' data")
    verify.add_argument("--json", action="store_true", help="print the report as JSON")
    commands.add_parser("pdf", help="print the built site with Chromium")
    return parser


def _dispatch(arguments: argparse.Namespace) -> int:
    """Run a command. Each imports only what it needs."""
    if arguments.command == "verify":
        from .verification import as_text, verify

        report = verify(Path("figures"))
        print(json.dumps(report, indent=2) if arguments.json else as_text(report))
        return 0 if report["ok"] else 1
    from .book import driver, printing

    if arguments.command == "build":
        print(f"Open {driver.build().resolve().as_uri()}")
    elif arguments.command == "run":
        print(f"Wrote {driver.run(arguments.chapter, arguments.parameters, arguments.out)}")
    else:
        print(f"Wrote {printing.print_book()}")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return the exit status."""
    arguments = _parser().parse_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the evidence has Greek letters
    try:
        return _dispatch(arguments)
    except (BookError, OSError) as error:
        print(f"jsbounds: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("jsbounds: interrupted", file=sys.stderr)
        return 130
