#!/usr/bin/env python3
"""Runs the long checks against one build. After a stop, the same command goes on from there."""

import argparse
import fcntl
import math
import os
import shlex
import sys
import time
from fnmatch import fnmatchcase
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "conformance"), str(ROOT / "tools/figures")]
import outcomes  # noqa: E402
import processes  # noqa: E402
import tables  # noqa: E402
from checks import KNOWN_FAILURES, Means, Step, all_steps  # noqa: E402
from ledger import Ledger, Verdict  # noqa: E402
from origin import need_all_committed  # noqa: E402
from outcomes import Outcome  # noqa: E402


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev long-checks", description=__doc__)
    parser.add_argument("names", nargs="*", help="a check such as fuzz, or a pattern of steps such as 'khronos-*/api'")
    parser.add_argument("--khronos", type=Path, metavar="FOLDER", help="the test_conformance folder of a built suite")
    parser.add_argument("--python", type=Path, default=ROOT / "build/python/bin/python", help="for the applications")
    parser.add_argument("--jobs", type=int, default=1, help="how many Khronos sub-tests run at once")
    parser.add_argument("--retry", action="store_true", help="run again what has failed")
    parser.add_argument("--restart", action="store_true", help="first discard all results, of whichever build")
    parser.add_argument("--list", action="store_true", help="run nothing: show each step, its state and its command")
    parser.add_argument("--write", action="store_true", help="run nothing: write the results so far into the manual")
    return parser.parse_intermixed_args()


def choose(steps: list[Step], names: list[str]) -> list[Step]:
    """In the order of the names."""
    chosen: list[Step] = []
    for name in names or ["*"]:
        matching = [step for step in steps if fnmatchcase(step.name, name) or fnmatchcase(step.group, name)]
        if not matching:
            sys.exit(f"No step matches '{name}'; --list shows them.")
        chosen += matching
    return list(dict.fromkeys(chosen))


def judge_outcomes(step: Step, found: outcomes.Outcomes, seconds: float) -> Verdict:
    stored = outcomes.read(outcomes.RESULTS / f"{step.group}.txt")

    def is_wrong(test: str) -> bool:
        if found[test] == Outcome.TIME_OUT and step.group.endswith("simulated-gpu"):
            return False  # unverified, as the tables say
        if found[test] == Outcome.FAIL and test in KNOWN_FAILURES:
            return False
        return found[test].is_fault or (found[test] == Outcome.SKIP and stored.get(test) == Outcome.PASS)

    wrong = [f"{found[test]} {test}" for test in found if is_wrong(test)]
    return Verdict(not wrong, seconds, "; ".join([outcomes.summary(found), *wrong[:5]]))


def perform(step: Step, folder: Path, retry: bool) -> Verdict | None:
    """Gives None if a runner could not do its work, as when an application is not installed."""
    command = step.command
    if step.has_outcomes:
        command += f" --output {shlex.quote(str(folder))} {'--retry' if retry else '--resume'}"
        (folder / outcomes.CONCLUSION).unlink(missing_ok=True)
    start = time.monotonic()
    status = processes.run(["bash", "-c", command], ROOT, os.environ, folder / "log", math.inf, seconds_to_clean_up=10)
    seconds = time.monotonic() - start
    if not step.has_outcomes:
        return Verdict(status == 0, seconds, f"status {status}" if status else "")
    found = outcomes.read(folder / outcomes.CONCLUSION)
    return judge_outcomes(step, found, seconds) if found and Outcome.NOT_RUN not in found.values() else None


def state_of(verdict: Verdict | None) -> str:
    if verdict is None:
        return "not run"
    remark = f" ({verdict.remark})" if verdict.remark else ""
    return f"{'passed' if verdict.has_passed else 'FAILED'} in {verdict.seconds:.0f} s{remark}"


def is_due(verdict: Verdict | None, retry: bool) -> bool:
    return verdict is None or (retry and not verdict.has_passed)


def run_step(step: Step, ledger: Ledger, retry: bool) -> None:
    folder = ledger.folder(step)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return print("another run is at it")
        if not is_due(ledger.verdict(step), retry):
            return print("another run has done it")
        ledger.need_same_build()
        try:
            verdict = perform(step, folder, retry)
        finally:
            ledger.need_same_build(spoiled=step)
        if verdict:
            ledger.record(step, verdict)
    print(state_of(verdict) + ("" if verdict and verdict.has_passed else f"; see {folder / 'log'}"))


def main() -> int:
    arguments = parse_arguments()
    python = str(arguments.python.absolute()) if arguments.python.exists() else sys.executable
    khronos = str(arguments.khronos.resolve()) if arguments.khronos else "FOLDER"
    steps = list(all_steps(Means(khronos, python, arguments.jobs)))
    chosen = choose(steps, arguments.names)
    if not arguments.list:
        need_all_committed()
    ledger = Ledger(arguments.restart)
    if arguments.list:
        print(*(f"{step.name}: {state_of(ledger.verdict(step))}\n    {step.command}" for step in chosen), sep="\n")
        return 0
    if arguments.write:
        tables.write(ledger, steps)
        return 0

    due = [step for step in chosen if is_due(ledger.verdict(step), arguments.retry)]
    if any(step.group.startswith("khronos") for step in due) and not (arguments.khronos and Path(khronos).is_dir()):
        sys.exit("The Khronos suites need --khronos, with the test_conformance folder of a built suite.")
    processes.end_tests_with_this_process()
    try:
        for number, step in enumerate(due, 1):
            print(f"{number}/{len(due)} {step.name}: ", end="", flush=True)
            run_step(step, ledger, arguments.retry)
    except KeyboardInterrupt:
        print("stopped. The same command goes on from here.")

    print(tables.summary(ledger, chosen))
    verdicts = {step.name: ledger.verdict(step) for step in chosen}
    for name, verdict in verdicts.items():
        if verdict and not verdict.has_passed:
            print(f"{name}: {state_of(verdict)}")
    return 0 if all(verdict and verdict.has_passed for verdict in verdicts.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
