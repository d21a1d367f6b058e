//! What a device is and what it can do.

use std::fmt;

/// The way in which a device is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BackendKind {
    /// An AMD GPU through HIP, or an NVIDIA GPU through the CUDA driver.
    Hip,
    /// Any OpenCL device.
    OpenCl,
    /// The CPU, with kernels compiled at build time.
    Host,
}

impl BackendKind {
    /// Every back end, in the order of preference.
    pub const ALL: [Self; 3] = [Self::Hip, Self::OpenCl, Self::Host];

    /// The name of its Cargo feature, which also starts its devices' ids.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Hip => "hip",
            Self::OpenCl => "opencl",
            Self::Host => "host",
        }
    }
}

impl fmt::Display for BackendKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The name and limits of a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The back end that reaches it.
    pub backend: BackendKind,
    /// Its place among that back end's devices.
    pub index: usize,
    /// The maker's name for it.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whether it is a GPU.
    pub gpu: bool,
    /// Whether it computes in `f64`.
    pub f64: bool,
    /// Whether it has 64-bit atomics.
    pub atomics64: bool,
    /// Whether it is `host`, and a kernel may call functions that are compiled for AVX-512 (F, BW, DQ and VL).
    pub avx512: bool,
    /// Its multiprocessors, or the CPU's threads.
    pub compute_units: usize,
    /// Its memory, in bytes.
    pub memory: u64,
    /// The most bytes in one buffer.
    pub max_allocation: u64,
    /// The most bytes of local memory in a group.
    pub local_memory: usize,
    /// The most work-items in a group.
    pub max_group_size: usize,
    /// The most work-items in a group, along each dimension.
    pub max_group: [usize; 3],
    /// The most groups in a launch, along each dimension.
    pub max_groups: [usize; 3],
}

impl DeviceInfo {
    /// The name that [`Device::open`](crate::Device::open) takes, such as `host` or `opencl:1`.
    pub fn id(&self) -> String {
        match self.backend {
            BackendKind::Host => self.backend.to_string(),
            _ => format!("{}:{}", self.backend, self.index),
        }
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.id(), self.name)
    }
}
