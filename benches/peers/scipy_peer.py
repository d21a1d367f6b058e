"""SciPy and PyAMG as peers of the suite: scipy_peer.py FILE OPERATION...

`benches/suite/peer.rs` describes the file and the output.
"""

import importlib.util
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg

ITERATIONS = 30


def seconds(call: Callable[[], object]) -> float:
    """The lower median of the calls that fit 0.2 s."""
    times: list[float] = []
    while sum(times) < 0.2 and len(times) < 200:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median_low(times)


def read_csr(path: str) -> scipy.sparse.csr_matrix:
    with open(path, "rb") as file:
        rows, cols, entries = np.fromfile(file, np.int32, 3)
        row_start = np.fromfile(file, np.int32, rows + 1)
        columns = np.fromfile(file, np.int32, entries)
        values = np.fromfile(file, np.float64, entries)
    return scipy.sparse.csr_matrix((values, columns, row_start), shape=(rows, cols))


def iteration(a: scipy.sparse.csr_matrix, method: str, preconditioned: bool) -> float:
    """One iteration, with or without Jacobi's preconditioner."""
    jacobi = scipy.sparse.diags(1 / a.diagonal()) if preconditioned else None
    b, count = np.ones(a.shape[0]), []
    options = {"restart": 30, "maxiter": 1, "callback_type": "pr_norm"} if method == "gmres" else {"maxiter": ITERATIONS}

    def solve() -> None:
        count.clear()
        getattr(scipy.sparse.linalg, method)(a, b, rtol=1e-300, M=jacobi, callback=count.append, **options)

    return seconds(solve) / len(count)


def multigrid(a: scipy.sparse.csr_matrix) -> float:
    """The set-up, and CG to 1e-8."""
    import pyamg

    b = np.ones(a.shape[0])

    def solve() -> None:
        x = pyamg.smoothed_aggregation_solver(a).solve(b, tol=1e-8, accel="cg")
        assert np.linalg.norm(b - a @ x) <= 2e-8 * np.linalg.norm(b)

    return seconds(solve)


def measure(path: str, operation: str) -> tuple[str, float] | None:
    if operation == "Entries::read":
        return "mmread", seconds(lambda: scipy.io.mmread(path))
    if operation == "read_matrix":
        return "mmread and tocsr", seconds(lambda: scipy.io.mmread(path).tocsr())
    a = read_csr(path)
    match operation:
        case "multiply":
            x = np.ones(a.shape[1])
            return "SciPy", seconds(lambda: a @ x)
        case "transpose":
            return "SciPy", seconds(lambda: a.T.tocsr())
        case "multiply_matrix":
            return "SciPy", seconds(lambda: (a @ a).sort_indices())
        case "Csr::from_triplets":
            return "SciPy", seconds(a.tocsc().tocoo().tocsr)
        case "cg" | "bicgstab" | "gmres":
            return "SciPy", iteration(a, operation, preconditioned=True)
        case "plain cg":
            return "SciPy", iteration(a, "cg", preconditioned=False)
        case "set-up and solve" if importlib.util.find_spec("pyamg"):
            return "PyAMG", multigrid(a)
    return None


for name in sys.argv[2:]:
    if result := measure(sys.argv[1], name):
        print(name, *result, sep="\t")
