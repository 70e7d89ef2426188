#!/usr/bin/python3
"""The MPI example must give NumPy's answer on one rank and on four, on the CPU and on two simulated GPUs."""

import json
import os
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import numpy as np

SIDE, STEPS = 102, 40  # four ranks get unequal strips


def expected_checksum():
    numbers = np.arange(SIDE * SIDE, dtype=np.uint64).reshape(SIDE, SIDE)
    heat = np.where(numbers % 1009 == 0, 1 << 28, 0).astype(np.uint64)
    for _ in range(STEPS):
        around = sum(np.roll(heat, shift, axis) for shift in (-1, 1) for axis in (0, 1))
        heat = (4 * heat + around + 4) // 8
    return ((numbers + 1) * heat).sum()


class Heat(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(["mpicc", "-O2", "examples/mpi/heat.c", "-lOpenCL", "-o", cls.folder / "heat"], check=True)

    def run_on(self, ranks, **variables):
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]
        command = [*launcher, self.folder / "heat", str(SIDE), str(STEPS)]
        return subprocess.check_output(command, env=os.environ | variables, text=True)

    def test_any_ranks_and_devices_agree(self):
        for gpus in ("", "sm_80,sm_90"):
            for ranks in (1, 4):
                with self.subTest(gpus=gpus, ranks=ranks):
                    output = self.run_on(ranks, CUDA_SIM_GPUS=gpus)
                    self.assertIn(f"checksum: {expected_checksum()}\n", output)
                    self.assertEqual(output.count("sm_80"), (ranks + 1) // 2 if gpus else 0)
                    self.assertEqual(output.count("sm_90"), ranks // 2 if gpus else 0)

    def test_ranks_share_a_trace_and_replace_an_old_one(self):
        trace = self.folder / "trace.json"
        trace.write_text("from an earlier run")
        self.run_on(4, CUDA_SIM_GPUS="", CLUTCH_TRACE=str(trace))
        launches = Counter(e["pid"] for e in json.loads(trace.read_text()) if "global" in e["args"].get("detail", ""))
        self.assertEqual(list(launches.values()), [STEPS] * 4)


unittest.main()
