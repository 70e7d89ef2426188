#!/usr/bin/python3
"""Times CLBlast's SGEMM at n = 1,024 on the first OpenCL device, and checks the product against NumPy's."""

import ctypes
import statistics
import sys
import time

import numpy as np
import pyopencl as cl

SIDE = 1024
ROW_MAJOR, NOT_TRANSPOSED = 101, 111


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    a, b, product = np.random.default_rng(1).random((3, SIDE, SIDE), dtype=np.float32)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=matrix) for matrix in (a, b, product)]
    side = ctypes.c_size_t(SIDE)
    in_a, in_b, out = ((ctypes.c_void_p(buffer.int_ptr), ctypes.c_size_t(0), side) for buffer in buffers)
    arguments = (ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, side, side, side, ctypes.c_float(1), *in_a, *in_b)
    sgemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm

    def seconds_for_one() -> float:
        start = time.perf_counter()
        status = sgemm(*arguments, ctypes.c_float(0), *out, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None)
        if status != 0:
            sys.exit(f"CLBlast failed with status {status}.")
        queue.finish()
        return time.perf_counter() - start

    seconds_for_one()  # builds the kernels
    seconds = statistics.median(seconds_for_one() for _ in range(15))
    cl.enqueue_copy(queue, product, buffers[2])
    if not np.allclose(product, a @ b, rtol=1e-4):
        sys.exit("The product is wrong.")
    print(f"{queue.device.platform.name}: {2 * SIDE**3 / seconds / 1e9:.1f} GFLOPS")


if __name__ == "__main__":
    main()
