"""The parts of the manual that scripts write. Each lies between <!-- figures: NAME --> and <!-- end -->."""

import os
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


def rewrite(page: str, name: str, *blocks: str) -> None:
    file = ROOT / page
    start = f"<!-- figures: {name} -->"
    before, found, rest = file.read_text().partition(start)
    _, end, after = rest.partition("<!-- end -->")
    if not found or not end:
        sys.exit(f"{page} has no place for the figures '{name}'")
    file.write_text(before + "\n\n".join([start, *blocks, end]) + after)
    print(f"wrote '{name}' in {page}")


def table(heading: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    """The columns after the first `text_columns` hold numbers, and are aligned to the right."""
    rule = "|" + "---|" * text_columns + "--:|" * (len(heading) - text_columns)
    first, *others = ("| " + " | ".join(map(str, row)) + " |" for row in [heading, *rows])
    return "\n".join([first, rule, *others])


def paragraph(text: str) -> str:
    return textwrap.fill(text, 120, break_on_hyphens=False)


def three_digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.95 else f"{number:.1f}" if number >= 9.995 else f"{number:.2f}"


def output_of(*command: str | Path, **variables: str) -> str:
    """A program that fails leaves the manual as it is."""
    run = subprocess.run(command, cwd=ROOT, env=os.environ | variables, stdout=subprocess.PIPE, text=True)
    print(run.stdout, end="", flush=True)
    if run.returncode != 0:
        sys.exit(f"{command[0]} ended with status {run.returncode}")
    return run.stdout
