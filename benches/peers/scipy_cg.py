#!/usr/bin/env python3
"""Times 120 iterations of SciPy's CG on a matrix file from benches/sparse, with b = 1."""
import statistics
import sys
import time

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import cg

with open(sys.argv[1], "rb") as file:
    rows, cols, entries = np.fromfile(file, np.int32, 3)
    row_start = np.fromfile(file, np.int32, rows + 1)
    columns = np.fromfile(file, np.int32, entries)
    a = csr_array((np.fromfile(file, np.float64, entries), columns, row_start), shape=(rows, cols))

b = np.ones(rows)
times = []
for _ in range(3):
    start = time.perf_counter()
    cg(a, b, rtol=1e-300, maxiter=120)
    times.append(time.perf_counter() - start)
print(f"  SciPy: cg {1e6 * statistics.median(times) / 120:.1f}")
