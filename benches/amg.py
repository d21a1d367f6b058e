"""Times `kernelsmith bench amg` on the model problems, and with --pyamg its peer in the same run.

    python3 benches/amg.py target/release/kernelsmith --device hip
    python3 benches/amg.py target/release/kernelsmith --device host --pyamg 5:1000 7:100
"""

import argparse
import itertools
import json
import subprocess
import time

import numpy as np
import scipy.sparse

PROBLEMS = ["5:100", "5:1000", "7:200", "27:128", "14:160"]


def unit_hash(x: np.ndarray) -> np.ndarray:
    x = x.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return ((x ^ (x >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


def model_problem(name: str) -> scipy.sparse.csr_matrix:
    """The matrix of `sparse::model::Problem`."""
    points, side = map(int, name.split(":"))
    dimensions = 2 if points == 5 else 3
    cells = np.arange(side**dimensions)
    places = [cells // side**axis % side for axis in range(dimensions)]
    conductivity, diagonal, parts = 1 + unit_hash(cells), np.zeros(len(cells)), []
    for steps in itertools.product([-1, 0, 1], repeat=dimensions):
        if not 0 < sum(map(abs, steps)) <= (1 if points <= 7 else 3):
            continue
        inside = np.all([(0 <= at + step) & (at + step < side) for at, step in zip(places, steps)], axis=0)
        diagonal[~inside] += conductivity[~inside]
        own = cells[inside]
        other = own + sum(step * side**axis for axis, step in enumerate(steps))
        if points == 14:
            kept = unit_hash(np.maximum(own, other) << 32 | np.minimum(own, other)) >= 0.5
            own, other = own[kept], other[kept]
        weights = (conductivity[own] + conductivity[other]) / 2
        diagonal[own] += weights
        parts.append((own, other, -weights))
    rows, columns, values = map(np.concatenate, zip((cells, cells, diagonal), *parts))
    if points == 14:
        new_row = np.argsort(np.lexsort((unit_hash(~cells), cells // 512)))
        rows, columns = new_row[rows], new_row[columns]
    return scipy.sparse.csr_matrix((values, (rows.astype(np.int32), columns.astype(np.int32))))


def run_pyamg(name: str) -> tuple[float, float, int]:
    """The milliseconds of the set-up and the solve, and the iterations. A small problem gets two tries."""
    import pyamg

    a, runs = model_problem(name), []
    b = np.ones(a.shape[0])
    for _ in range(2 if a.shape[0] < 1e5 else 1):
        start, residuals = time.perf_counter(), []
        hierarchy = pyamg.smoothed_aggregation_solver(a)
        ready = time.perf_counter()
        x = hierarchy.solve(b, tol=1e-8, accel="cg", residuals=residuals)
        runs.append((1e3 * (ready - start), 1e3 * (time.perf_counter() - ready), len(residuals) - 1))
        assert np.linalg.norm(b - a @ x) <= 2e-8 * np.linalg.norm(b)
    return min(runs, key=lambda run: run[0] + run[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("problems", nargs="*", default=PROBLEMS)
    parser.add_argument("--device", required=True)
    parser.add_argument("--pyamg", action="store_true")
    parser.add_argument("--rounds", default="3")
    args = parser.parse_intermixed_args()

    columns = ["Problem", "Set-up + solve (iterations)", "Total", "Refresh", "Complexity", "Memory"]
    columns += ["PyAMG", "Ratio"] * args.pyamg
    print("|", " | ".join(columns), "|\n" + "| --- " * len(columns) + "|")
    for name in args.problems:
        command = [args.program, "bench", "amg", "--json", "--problem", name, "--device", args.device]
        command += ["--rounds", args.rounds]
        own = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        total = own["setup_ms"] + own["solve_ms"]
        cells = [name, "{setup_ms:.1f} + {solve_ms:.1f} ({iterations})".format(**own), f"{total:.1f}"]
        cells += [f"{own[key]:.2f}" for key in ["refresh_ms", "operator_complexity", "peak_over_matrix"]]
        if args.pyamg:
            setup, solve, iterations = run_pyamg(name)
            cells += [f"{setup:.0f} + {solve:.0f} ({iterations})", f"{(setup + solve) / total:.1f}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
