"""Times lbmpy: lbmpy_steps.py pull|aa LATTICE f32|f64 SIDE

It prints the seconds of a step.
Its kernel is vectorised with the widest instructions of this CPU, and runs on OMP_NUM_THREADS threads.
`pull` uses non-temporal stores. The copy of the periodic ghost layers is left out, in lbmpy's favour.
"""
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import pystencils as ps
from lbmpy import LBMConfig, LBMOptimisation, LBStencil, Method, create_lb_update_rule
from lbmpy.advanced_streaming import Timestep

pattern, lattice, storage, side = sys.argv[1:]
stencil, dtype = LBStencil(lattice.upper()), {"f32": "float32", "f64": "float64"}[storage]
data = ps.create_data_handling((int(side),) * stencil.D, default_layout="fzyx")
names = ["source", "target"] if pattern == "pull" else ["source"]
fields = [data.add_array(name, stencil.Q, dtype=dtype, alignment=64) for name in names]
for name in names:
    for index, value in enumerate(np.random.default_rng(1).uniform(0, 1e-3, stencil.Q)):
        data.cpu_arrays[name][..., index] = value

config = ps.CreateKernelConfig(target=ps.Target.CurrentCPU, default_dtype=dtype)
config.cpu.openmp.enable = True
config.cpu.vectorize.enable = True
config.cpu.vectorize.assume_inner_stride_one = True
config.cpu.vectorize.assume_aligned = config.cpu.vectorize.use_nontemporal_stores = pattern == "pull"


def kernel(timestep: Timestep) -> Callable[..., None]:
    method = LBMConfig(stencil=stencil, method=Method.SRT, relaxation_rate=1 / 0.6, compressible=True,
                       streaming_pattern=pattern, timestep=timestep)
    tuning = LBMOptimisation(symbolic_field=fields[0], cse_global=True,
                             symbolic_temporary_field=fields[1] if pattern == "pull" else None)
    return ps.create_kernel(create_lb_update_rule(lbm_config=method, lbm_optimisation=tuning), config).compile()


kernels = [kernel(Timestep.BOTH)] * 2 if pattern == "pull" else [kernel(Timestep.EVEN), kernel(Timestep.ODD)]


def two_steps() -> None:
    for step in kernels:
        data.run_kernel(step)
        if pattern == "pull":
            data.swap(*names)


times = []
for _ in range(5):
    start = time.perf_counter()
    two_steps()
    times.append((time.perf_counter() - start) / 2)
print(statistics.median(times[1:]))
