"""SciPy's side of `cargo bench --bench market`: `scipy_mmread.py FILE`.

For each line on standard input it reads the file, and prints its seconds, its CPU seconds and the norm
of the values.
"""

import sys
import time

import numpy as np
import scipy.io


def measure(path: str) -> tuple[float, float, float]:
    start, cpu_start = time.perf_counter(), time.process_time()
    matrix = scipy.io.mmread(path)
    wall, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    return wall, cpu, float(np.linalg.norm(matrix.data))


for _ in sys.stdin:
    print(*measure(sys.argv[1]), flush=True)
