"""Clutch's GPU code beside nvcc's, from the two comparing scripts in bench/."""

import re
import sys

from origin import commit
from pages import output_of, rewrite, table

PAGE = "bench/README.md"


def summary_row(output: str, label: str) -> list[str]:
    cells: str = re.findall(rf"^{label}, to [\d.]+(.*)", output, re.MULTILINE)[0]
    return cells.split()


def write_counts(name: str, counts: str) -> None:
    rewrite(PAGE, name, counts, f"These counts are from commit {commit()}.")


def write_ptx() -> None:
    output = output_of(sys.executable, "bench/compare_code.py")
    rows = [["geometric mean", *summary_row(output, "geometric mean")], ["worst kernel", *summary_row(output, "worst")]]
    write_counts("ptx", table(["Clutch / nvcc, simulated", "Instructions", "Global loads", "Registers"], rows))


def write_machine_code() -> None:
    sections = output_of(sys.executable, "bench/compare_machine_code.py").strip().split("\n\n")
    rows = []
    for title, section in zip(
        ("functions of floats", "functions of doubles", "yardstick kernels"), sections, strict=True
    ):
        ratios = re.findall(r"^(\w+) +\d+ / \d+ +([\d.]+) +\d+ / \d+ +([\d.]+)", section, re.MULTILINE)
        worst, name = max((max(float(alone), float(together)), name) for name, alone, together in ratios)
        rows.append([f"{len(ratios)} {title}", *summary_row(section, "geometric mean"), f"{worst:.2f}, `{name}`"])
    write_counts("machine-code", table(["Clutch / nvcc", "Mean, alone", "Mean, together", "Worst"], rows))
