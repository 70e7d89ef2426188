"""The CPU device on awkward kernels, math functions and whole applications, and beside ISPC."""

import math
import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from cpu_speed import PAGE, Drivers, Times, kernels_among, run_side_by_side, run_yardstick, times_table, write_headline
from origin import conditions
from pages import BUILD, output_of, paragraph, rewrite, table, three_digits

# There are about a hundred kernels in each set, so each gets less time than usual.
BRIEFLY = ("--milliseconds", "100")
APPLICATIONS = {  # the name, and what one step is
    "darktable": ("darktable", "the third export"),
    "openmm": ("OpenMM", "a step"),
    "tinygrad": ("tinygrad", "a step"),
    "pyfai": ("pyFAI", "an image"),
    "boost": ("Boost.Compute", "a sort"),
}


def summary(times: Times) -> str:
    speed_ups = {name: numbers[-1] for name, numbers in times.items()}
    worst = min(speed_ups, key=speed_ups.__getitem__)
    return paragraph(
        f"On {conditions()}, the geometric mean of the {len(speed_ups)} speed-ups is "
        f"**{geometric_mean(speed_ups.values()):.1f}**. The worst is {speed_ups[worst]:.2f}, for `{worst}`."
    )


def write_set(name: str, folder: str | Path, drivers: Drivers, contents: str) -> None:
    times = kernels_among(run_yardstick(folder, drivers, *BRIEFLY))
    rows = times_table("Kernel", times, drivers)
    rewrite(PAGE, name, summary(times), "<details><summary>Each kernel</summary>", rows, "</details>")
    write_headline(name, times, contents)


def write_awkward(drivers: Drivers) -> None:
    write_set("awkward", "bench/kernels/awkward", drivers, "kernels of awkward shapes")


def write_math(drivers: Drivers) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output_of(sys.executable, "bench/math_kernels.py", folder)
        write_set("math", folder, drivers, "math functions")


def write_ispc() -> None:
    folders = ("bench/kernels/yardstick", "bench/kernels/wider")
    output = output_of(BUILD / "bench/ispc/against_ispc", *folders, OCL_ICD_VENDORS=str(BUILD / "clutch.icd"))
    found = re.findall(r"^(\w+) +(avx\S+) +([\d. ]+)x$", output, re.MULTILINE)
    times = {name: [float(word) for word in numbers.split()] for name, _, numbers in found}
    rows = ([name, target, *map(three_digits, times[name])] for name, target, _ in found)
    heading = ["Kernel", "ISPC's best target", "Clutch", "ISPC", "Speed-up"]
    rewrite(PAGE, "ispc", summary(times), table(heading, rows, text_columns=2))


def write_replay() -> None:
    rows = output_of(BUILD / "bench/replay", OCL_ICD_VENDORS=str(BUILD / "clutch.icd")).strip()
    rewrite("docs/command-buffers.md", "replay", f"On {conditions()}:", rows)


def write_sycl(drivers: Drivers) -> None:
    program = BUILD / "sycl_programs"
    chosen = {"SYCL_DEVICE_ALLOWLIST": "BackendName:opencl", "CLUTCH_DEVICES": "cpu"}

    def milliseconds(name: str, icd: str) -> float:
        return float(output_of(program, name, "timed", OCL_ICD_VENDORS=icd, **chosen).split()[-2])

    times: Times = {}
    for name in output_of(program).split():
        ours, *peers = (milliseconds(name, icd) for icd in drivers.values())
        if ours > 0:  # some programs only check
            times[name] = [ours, *peers, min(peers) / ours]
    rewrite("docs/sycl.md", "sycl", summary(times), times_table("Program", times, drivers))


def write_whole_runs(drivers: Drivers) -> None:
    times = run_side_by_side(drivers, sys.executable, "bench/applications/compare.py")
    rows = []
    for key, (*seconds, speed_up) in times.items():
        application, _, stage = key.partition(":")
        name, step = APPLICATIONS[application]
        title, scale = (f"steady: {step}, ms", 1000) if stage == "steady" else (f"{stage}, s", 1)
        cells = ("fails" if math.isnan(time) else three_digits(scale * time) for time in seconds)
        rows.append([name, title, *cells, three_digits(speed_up)])
    steady = geometric_mean(numbers[-1] for key, numbers in times.items() if key.endswith(":steady"))
    mean = paragraph(f"On {conditions()}, the geometric mean of the steady speed-ups is **{steady:.1f}**.")
    rewrite(PAGE, "whole-runs", mean, table(["Application", "Run", *drivers, "Speed-up"], rows, text_columns=2))
    stages = {"first": "First run", "second": "Second run", "steady": "Steady work"}
    brief = (
        [name, *(f"{times[f'{key}:{stage}'][-1]:.1f}" for stage in stages)] for key, (name, _) in APPLICATIONS.items()
    )
    peers = " and ".join(list(drivers)[1:])
    introduction = paragraph(f"Whole applications on {conditions()}, beside {peers}:")
    rewrite("README.md", "whole-runs", introduction, table(["Application", *stages.values()], brief))
