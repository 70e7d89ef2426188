"""What `clutch check` costs on the yardstick, beside a normal run and beside Oclgrind."""

from pathlib import Path
from statistics import geometric_mean

from origin import conditions
from pages import BUILD, ROOT, output_of, paragraph, rewrite, table

KERNELS = sorted((ROOT / "bench/kernels/yardstick").glob("*.cl"))


def times(scale: str, *wrapper: str) -> dict[str, float]:
    command: list[str | Path] = [*wrapper, BUILD / "bench/measure", "cpu", scale, "--milliseconds", "500", *KERNELS]
    rows = [row.split() for row in output_of(*command, OCL_ICD_VENDORS=str(BUILD / "clutch.icd")).splitlines()]
    return {row[0]: float(row[1]) for row in rows if ":" not in row[0]}


def ratios(above: dict[str, float], below: dict[str, float]) -> list[float]:
    return [above[name] / below[name] for name in below]


def write() -> None:
    check = (str(BUILD / "src/cli/clutch"), "check")
    usual = times("full")
    compared = {
        "`--bounds`, times as long as a normal run": ratios(times("full", *check, "--bounds", "--"), usual),
        "all checks, times as long as a normal run": ratios(times("full", *check, "--"), usual),
        "all checks, times as fast as `oclgrind --data-races`, at small sizes": ratios(
            times("small", "oclgrind", "--data-races"), times("small", *check, "--")
        ),
    }
    rows = [[name, *(f"{of(each):.1f}" for of in (geometric_mean, min, max))] for name, each in compared.items()]
    rewrite(
        "docs/debugging.md",
        "check",
        paragraph(f"The {len(usual)} kernels of the [yardstick](performance.md), on {conditions()}:"),
        table(["", "Geometric mean", "Least", "Most"], rows),
    )
