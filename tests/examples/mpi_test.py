#!/usr/bin/python3
"""The MPI example must give NumPy's answer on one rank and on four, on the CPU and on two simulated GPUs."""

import os
import subprocess
import tempfile
import unittest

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
    def test_any_ranks_and_devices_agree(self):
        program = self.enterContext(tempfile.TemporaryDirectory()) + "/heat"
        subprocess.run(["mpicc", "-O2", "examples/mpi/heat.c", "-lOpenCL", "-o", program], check=True)
        for gpus in ("", "sm_80,sm_90"):
            for ranks in (1, 4):
                with self.subTest(gpus=gpus, ranks=ranks):
                    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]
                    output = subprocess.check_output(
                        [*launcher, program, str(SIDE), str(STEPS)], env=os.environ | {"CUDA_SIM_GPUS": gpus}, text=True
                    )
                    self.assertIn(f"checksum: {expected_checksum()}\n", output)
                    self.assertEqual(output.count("sm_80"), (ranks + 1) // 2 if gpus else 0)
                    self.assertEqual(output.count("sm_90"), ranks // 2 if gpus else 0)


unittest.main()
