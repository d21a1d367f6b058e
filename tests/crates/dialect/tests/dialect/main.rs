//! The dialect means on every back end what it means to a true OpenCL compiler.

mod built_ins;
mod language;
mod numbers;
mod textbook;
