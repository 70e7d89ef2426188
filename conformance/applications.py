#!/usr/bin/env python3
"""Runs real applications, unchanged from Debian's packages, on one device and counts what passes."""

import argparse
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import outcomes
import processes
from outcomes import Outcome, Outcomes

PACKAGES = "python3-pyopencl python-pyopencl-doc python3-pytest python3-mako python3-scipy clblast-tests hashcat clpeak"
PYOPENCL_TESTS = Path("/usr/share/doc/python-pyopencl-doc/examples")
CLBLAST_TESTS = Path("/usr/bin")

HASHCAT_MODES = {
    "md5": 0,
    "sha1": 100,
    "md5crypt": 500,
    "ntlm": 1000,
    "sha256": 1400,
    "sha512": 1700,
    "sha512crypt": 1800,
    "bcrypt": 3200,
    "netntlmv2": 5600,
    "wpa": 22000,
}
CLPEAK_PARTS = (
    "global-bandwidth",
    "compute-sp",
    "compute-dp",
    "compute-integer",
    "compute-intfast",
    "transfer-bandwidth",
    "kernel-latency",
)


@dataclass(frozen=True)
class Job:
    """One process. Exit statuses prove little, so `judge` reads its output and gives the outcomes, by test."""

    name: str
    command: list[str]
    judge: Callable[[str], Outcomes]


def judge_pytest(job: str, output: str) -> Outcomes:
    words = {"PASSED": Outcome.PASS, "XPASS": Outcome.PASS, "SKIPPED": Outcome.SKIP, "XFAIL": Outcome.SKIP}
    # A test's name holds the device's, and its address.
    output = re.sub(r"<context factory for <.*?>>-?", "", output).replace("[]", "")
    lines = re.findall(r"^\S+\.py::(.+?) (PASSED|XPASS|SKIPPED|XFAIL|FAILED|ERROR)\b", output, re.MULTILINE)
    return {f"{job}/{test}": words.get(word, Outcome.FAIL) for test, word in lines}


def judge_clblast(job: str, output: str) -> Outcomes:
    pattern = r"Starting tests for the \S*'(\w+)'.*?(\d+) test\(s\) passed.*?(\d+) test\(s\) failed"
    found = {}
    for routine, passed, failed in re.findall(pattern, output, re.DOTALL):
        found[f"{job}/{routine}"] = Outcome.FAIL if int(failed) else Outcome.PASS if int(passed) else Outcome.SKIP
    return found


def judge_hashcat(job: str, output: str) -> Outcomes:
    has_speed = re.search(r"^Speed\.#1\.*: +[1-9]", output, re.MULTILINE)
    return {job: Outcome.PASS if has_speed and "self-test failed" not in output else Outcome.FAIL}


def judge_clpeak(job: str, output: str) -> Outcomes:
    has_figure = re.search(r"^ {4,}\w[^:\n]*: +\d+\.\d+( us)?$", output.partition("Clock frequency")[2], re.MULTILINE)
    is_clean = "Platform: Clutch" in output and "skipped" not in output.lower()
    return {job: Outcome.PASS if has_figure and is_clean else Outcome.FAIL}


def all_jobs() -> Iterator[Job]:
    def job(name: str, judge: Callable[[str, str], Outcomes], *command: object) -> Job:
        return Job(name, [str(word) for word in command], partial(judge, name))

    pytest = ("/usr/bin/python3", "-B", "-m", "pytest", "--verbose", "--tb=short", "-p", "no:cacheprovider")
    for file in sorted(PYOPENCL_TESTS.glob("test_*.py"), reverse=True):
        yield job(f"pyopencl/{file.stem.removeprefix('test_')}", judge_pytest, *pytest, file)
    for part in CLPEAK_PARTS:
        yield job(f"clpeak/{part}", judge_clpeak, "clpeak", f"--{part}")
    hashcat = ("hashcat", "--benchmark", "--optimized-kernel-enable", "--opencl-device-types=1,2")
    for name, mode in HASHCAT_MODES.items():
        options = ("--backend-ignore-cuda", "--workload-profile=1", f"--hash-type={mode}")
        yield job(f"hashcat/{name}", judge_hashcat, *hashcat, *options)
    for program in sorted(CLBLAST_TESTS.glob("clblast_test_*")):
        yield job(f"clblast/{program.name.removeprefix('clblast_test_')}", judge_clblast, program)


def run_job(job: Job, environment: dict[str, str], output: Path, seconds: float) -> Outcomes:
    log = output / f"{job.name}.log"
    # hashcat and PyOpenCL keep kernel caches of their own, which would hide the compiler.
    with tempfile.TemporaryDirectory() as home:
        fresh = {"HOME": home, "XDG_DATA_HOME": home, "XDG_CACHE_HOME": home, "PYOPENCL_TEST": "0:0"}
        status = processes.run(job.command, PYOPENCL_TESTS, environment | fresh, log, seconds)
    found = job.judge(log.read_text(errors="replace"))
    if status is None:
        found[job.name] = Outcome.TIME_OUT
    elif status < 0:
        found[job.name] = Outcome.CRASH
    elif not found or (status != 0 and Outcome.FAIL not in found.values()):
        found[job.name] = Outcome.FAIL
    return found


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["*"], help="an application, or a pattern such as 'hashcat/sha*'")
    parser.add_argument("--device", choices=processes.DEVICES, default="cpu")
    parser.add_argument("--time-limit", type=float, default=1800, metavar="SECONDS", help="for each process")
    parser.add_argument("--output", type=Path, help="folder for logs (build/conformance/DEVICE)")
    parser.add_argument("--store", action="store_true", help="put the outcomes into conformance/results/")
    return parser.parse_intermixed_args()


def main() -> int:
    arguments = parse_arguments()
    processes.end_tests_with_this_process()
    if not (PYOPENCL_TESTS.is_dir() and all(map(shutil.which, ("clblast_test_xaxpy", "hashcat", "clpeak")))):
        sys.exit(f"An application is missing. As root, run: apt-get install {PACKAGES}")
    output = (arguments.output or processes.ROOT / "build/conformance" / arguments.device).resolve()
    environment = processes.environment_for(arguments.device)
    patterns = [part if "/" in part else f"{part}/*" for part in arguments.parts]
    jobs = [job for job in all_jobs() if any(fnmatchcase(job.name, pattern) for pattern in patterns)]
    if not jobs:
        sys.exit(f"Nothing matches {' '.join(arguments.parts)}.")

    found: Outcomes = {}
    try:
        for number, job in enumerate(jobs, 1):
            print(f"{number}/{len(jobs)} {job.name}: ", end="", flush=True)
            of_job = run_job(job, environment, output, arguments.time_limit)
            print(outcomes.summary(of_job), flush=True)
            found |= of_job
    except KeyboardInterrupt:
        print("interrupted")
        found |= {unfinished.name: Outcome.NOT_RUN for unfinished in jobs[number - 1 :]}
    return outcomes.conclude(found, outcomes.RESULTS / f"applications-{arguments.device}.txt", arguments.store)


if __name__ == "__main__":
    sys.exit(main())
