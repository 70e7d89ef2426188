"""The CPU device beside other drivers: docs/performance.md and its chart."""

import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

import chart
from origin import conditions
from pages import BUILD, ROOT, output_of, paragraph, rewrite, table, three_digits

PAGE = "docs/performance.md"
Drivers = dict[str, str]  # the .icd files by name, Clutch's first
Times = dict[str, list[float]]  # for each row of the yardstick: each driver's time, and then the speed-up

OVERHEADS = {
    "api:1000x_launch": "1,000 launches",
    "api:1000x_launch_read": "1,000 launches, each with a read",
    "api:1000x_launch_wait": "1,000 launches, each with a wait",
    "build:cold_cache": "a build, cold cache",
    "build:warm_cache": "a build, warm cache",
    "api:start": "start-up",
}
HASHCAT_MODES = {"MD5": 0, "SHA-1": 100, "SHA-256": 1400}
CLPEAK_PARTS = {
    "sp": "float, GFLOPS",
    "dp": "double, GFLOPS",
    "integer": "integer, GIOPS",
    "intfast": "24-bit integer, GIOPS",
}
APPLICATION_RUNS = 5


def run_side_by_side(drivers: Drivers, *command: str | Path) -> Times:
    output = output_of(*command, *(f"{column}={file}" for column, file in enumerate(drivers.values())))
    rows = re.findall(r"^(\S+) +((?:[\d. ]|nan)+)x$", output, re.MULTILINE)
    return {name: [float(word) for word in numbers.split()] for name, numbers in rows}


def run_yardstick(folder: str | Path, drivers: Drivers, *options: str) -> Times:
    return run_side_by_side(drivers, BUILD / "bench/yardstick", "--kernels", folder, *options)


def kernels_among(times: Times) -> Times:
    return {name: numbers for name, numbers in times.items() if ":" not in name}


def times_table(first_column: str, times: Times, drivers: Drivers) -> str:
    rows = ([name, *map(three_digits, numbers)] for name, numbers in times.items())
    return table([first_column, *drivers, "Speed-up"], rows)


def write_headline(name: str, times: Times, contents: str) -> None:
    speed_ups = {kernel: numbers[-1] for kernel, numbers in times.items()}
    worst = min(speed_ups, key=speed_ups.__getitem__)
    headline = (
        f"{len(speed_ups)} {contents}, on {conditions()}: **{geometric_mean(speed_ups.values()):.1f}** as a geometric "
        f"mean, and {speed_ups[worst]:.2f} at worst (`{worst}`)."
    )
    rewrite("README.md", name, paragraph(headline))


def write_kernels(drivers: Drivers) -> None:
    measured = {folder: run_yardstick(f"bench/kernels/{folder}", drivers) for folder in ("yardstick", "wider")}
    speed_ups: dict[str, dict[str, float]] = {}
    for folder, times in measured.items():
        kernels = kernels_among(times)
        speed_ups[folder] = {name: numbers[-1] for name, numbers in kernels.items()}
        mean = geometric_mean(speed_ups[folder].values())
        summary = paragraph(f"On {conditions()}, the geometric mean of the speed-ups is **{mean:.1f}**.")
        rewrite(PAGE, folder, summary, times_table("Kernel", kernels, drivers))
    overheads = {title: measured["yardstick"][name] for name, title in OVERHEADS.items()}
    rewrite(PAGE, "overheads", f"On {conditions()}:", times_table("Work", overheads, drivers))
    (ROOT / "docs/performance.svg").write_text(chart.draw(speed_ups["yardstick"] | speed_ups["wider"]))
    write_headline("yardstick", kernels_among(measured["yardstick"]), "ordinary kernels")


def measure_applications(icd: str) -> dict[str, str]:
    def find(pattern: str, *command: str) -> list[str]:
        output = output_of(*command, OCL_ICD_VENDORS=icd)
        return re.findall(pattern, output, re.MULTILINE) or sys.exit(f"{command[0]} printed no figure")

    rates: dict[str, list[float]] = defaultdict(list)
    for _ in range(APPLICATION_RUNS):
        gigaflops = find(r"([\d.]+) GFLOPS", "/usr/bin/python3", "bench/clblast_sgemm.py")[0]
        rates["CLBlast SGEMM, n = 1,024, GFLOPS"].append(float(gigaflops))
        for name, mode in HASHCAT_MODES.items():
            options = f"-b -O -D 1 --backend-ignore-cuda --force --machine-readable -m {mode}".split()
            rates[f"hashcat {name}, MH/s"].append(float(find(r"^\d+:.*:(\d+)$", "hashcat", *options)[0]) / 1e6)
    cells = {title: three_digits(median(values)) for title, values in rates.items()}
    for part, title in CLPEAK_PARTS.items():
        widths = [
            float(rate) for rate in find(r"^ +(?:float|double|int)\d* +: ([\d.]+)", "clpeak", f"--compute-{part}")
        ]
        cells[f"clpeak {title}"] = f"{min(widths):.0f} to {max(widths):.0f}"
    return cells


def write_applications(drivers: Drivers) -> None:
    columns = [measure_applications(icd) for icd in drivers.values()]
    rows = ([title, *(column[title] for column in columns)] for title in columns[0])
    rewrite(PAGE, "applications", f"Measured on {conditions()}.", table(["Work", *drivers], rows))
