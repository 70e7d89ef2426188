#!/usr/bin/env python3
"""Measures one group of the manual's figures, and rewrites them in place. docs/testing.md lists the groups."""

import argparse
from pathlib import Path

import built_in_speed
import c_program_speed
import check_speed
import cpu_speed
import gpu_code
import outcome_counts
import real_code_speed
from origin import need_all_committed
from pages import BUILD

ALONE = {
    "algebra": built_in_speed.write_algebra,
    "built-ins": built_in_speed.write,
    "c-programs": c_program_speed.write,
    "check": check_speed.write,
    "ispc": real_code_speed.write_ispc,
    "replay": real_code_speed.write_replay,
    "ptx": gpu_code.write_ptx,
    "machine-code": gpu_code.write_machine_code,
    "conformance": outcome_counts.write,
}
BESIDE_PEERS = {
    "kernels": cpu_speed.write_kernels,
    "applications": cpu_speed.write_applications,
    "awkward": real_code_speed.write_awkward,
    "math": real_code_speed.write_math,
    "sycl": real_code_speed.write_sycl,
    "whole-runs": real_code_speed.write_whole_runs,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=[*BESIDE_PEERS, *ALONE])
    parser.add_argument("peers", nargs="*", metavar="NAME=FILE.icd", help="the drivers to compare with")
    arguments = parser.parse_args()
    if bool(arguments.peers) != (arguments.group in BESIDE_PEERS):
        parser.error(f"name other drivers for {', '.join(BESIDE_PEERS)}, and for no other group")
    need_all_committed()
    if arguments.group in ALONE:
        return ALONE[arguments.group]()

    drivers = {"Clutch": str(BUILD / "clutch.icd")}
    for name, _, file in (peer.partition("=") for peer in arguments.peers):
        if not Path(file).is_file():
            parser.error(f"'{name}' has no .icd file; write NAME=FILE.icd")
        drivers[name] = str(Path(file).resolve())
    BESIDE_PEERS[arguments.group](drivers)


if __name__ == "__main__":
    main()
