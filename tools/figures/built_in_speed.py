"""The speed of the built-in kernels on the CPU, from build/bench/built_ins."""

import math
import re
from collections import defaultdict

from origin import conditions
from pages import BUILD, output_of, paragraph, rewrite, table, three_digits

RUNS = 3
FORMS = {"ifma": "AVX-512 IFMA", "avx2": "AVX2"}
ROW = re.compile(r"^(.+?) +([\d.]+) ms +(\w+) +([\d.]+) ms", re.MULTILINE)


def duration(milliseconds: float) -> str:
    return f"{three_digits(milliseconds)} ms" if milliseconds >= 1 else f"{three_digits(1000 * milliseconds)} µs"


def write() -> None:
    # A peer's code is the same at each of Clutch's levels, so it gets one time for a task: its best in any run.
    best: dict[tuple[str, str], float] = defaultdict(lambda: math.inf)
    peers: dict[str, str] = {}
    forms: list[str] = []
    for variables in [{}, {"CLUTCH_CPU_LEVEL": "x86-64-v3"}] * RUNS:
        output = output_of(BUILD / "bench/built_ins", OCL_ICD_VENDORS=str(BUILD / "clutch.icd"), **variables)
        form = re.findall(r"ed25519 on (\w+)", output)[0]
        forms = list(dict.fromkeys([*forms, form]))
        for task, ours, peer, theirs in ROW.findall(output):
            peers[task] = peer
            best[task, form] = min(best[task, form], float(ours))
            best[task, peer] = min(best[task, peer], float(theirs))

    def speed_up(task: str, form: str) -> str:
        return f"{best[task, peers[task]] / best[task, form]:.1f}"

    names = [FORMS.get(form, f"{form} code") for form in forms]
    rows = [
        [task, peer, duration(best[task, peer])]
        + [f"{duration(best[task, form])} ({speed_up(task, form)}x)" for form in forms]
        for task, peer in peers.items()
    ]
    heading = ["Task", "Peer", "Its time", *(f"Clutch with {name}" for name in names)]
    rewrite("docs/builtin-kernels.md", "speed", f"Measured on {conditions()}.", table(heading, rows, text_columns=2))

    headline = speed_up(next(iter(peers)), forms[0])
    link = f"[{headline} times as fast](docs/builtin-kernels.md#speed)"
    sentence = f"On {conditions()}, it verifies ed25519 signatures {link} as libsodium."
    rewrite("README.md", "signatures", paragraph(sentence))


def write_algebra() -> None:
    best: dict[str, tuple[float, float]] = defaultdict(lambda: (math.inf, math.inf))
    for _ in range(RUNS):
        output = output_of(BUILD / "bench/built_ins", "--algebra", OCL_ICD_VENDORS=str(BUILD / "clutch.icd"))
        for task, ours, _, theirs in ROW.findall(output):
            best[task] = min(best[task][0], float(ours)), min(best[task][1], float(theirs))
    rows = [
        [task, duration(theirs), f"{duration(ours)} ({theirs / ours:.2f}x)"] for task, (ours, theirs) in best.items()
    ]
    figures = table(["Task", "OpenBLAS", "Clutch"], rows)
    rewrite("docs/builtin-kernels.md", "algebra", f"Measured on {conditions()}.", figures)
