//! Krylov solvers for sparse and matrix-free systems.
