//! Vector operations, reductions and prefix sums.
//!
//! ```
//! use kernelsmith::vector::{InPlace, Vectors};
//!
//! let device = kernelsmith::Device::best()?;
//! let vectors = Vectors::<f32>::new(&device)?;
//! let x = device.upload(&[1.0, 2.0])?;
//! let mut y = device.upload(&[1.0, 0.0])?;
//! vectors.linear_sum(2.0, &x, 1.0, InPlace, &mut y)?; // y = 2 x + y
//! assert_eq!(vectors.l2_norm(&y).get()?, 5.0);
//! # Ok::<(), kernelsmith::Error>(())
//! ```

mod checks;
mod dots;
mod elementwise;
mod lazy;
mod operand;
mod prefix;
mod reduce;

use std::fmt;
use std::sync::{Mutex, MutexGuard};

pub use checks::Check;
pub use dots::Dots;
pub use operand::{InPlace, Operand};
pub use prefix::{PrefixSum, Summable};
pub use reduce::Reduction;

use crate::kernels::vector::{elementwise as maps, reduce as sums};
use crate::sync::lock;
use crate::{Buffer, Device, Error, MAX_STRIDED_GROUPS, Readable, Real, Result};
pub(crate) use lazy::Lazy;

/// The most vectors that one launch of `dots` or `combine` takes.
const AT_ONCE: usize = 8;
/// The most results that come back to the host in one copy.
const RESULTS: usize = 8 * AT_ONCE;

/// The vector operations on one device, in `f32` or `f64`.
///
/// Each kernel is loaded at its first use, and after that nothing allocates. Operations are queued,
/// and can be [recorded](Device::record); only those that give a value to the host wait. A NaN among
/// the elements that an operation uses reaches its result. Reductions give the same bits on every run
/// on one device.
pub struct Vectors<T: Real> {
    /// Stands in for an input that is [`InPlace`].
    empty: Buffer<T>,
    workspace: Mutex<Workspace<T>>,
    maps: [Lazy<maps::Map<T>>; maps::Kind::ALL.len()],
    combine: Lazy<maps::Combine<T>>,
    reductions: [Lazy<sums::Reduce<T>>; sums::Kind::ALL.len()],
    dots: Lazy<sums::Dots<T>>,
    inverse_test: Lazy<sums::InverseTest<T>>,
    constraint_mask: Lazy<sums::ConstraintMask<T>>,
}

struct Workspace<T> {
    /// The groups' partial results. Each launch leaves it ready for the next.
    partials: Buffer<u64>,
    /// Results on their way to the host.
    results: Buffer<T>,
}

impl<T: Real> Vectors<T> {
    /// Allocates the workspace, about 256 KiB.
    pub fn new(device: &Device) -> Result<Self> {
        let workspace = Workspace {
            partials: device.zeros(1 + AT_ONCE * MAX_STRIDED_GROUPS)?,
            results: device.zeros(RESULTS)?,
        };
        Ok(Self {
            empty: device.zeros(0)?,
            workspace: Mutex::new(workspace),
            maps: Default::default(),
            combine: Lazy::default(),
            reductions: Default::default(),
            dots: Lazy::default(),
            inverse_test: Lazy::default(),
            constraint_mask: Lazy::default(),
        })
    }

    /// The device that the operations run on.
    pub fn device(&self) -> &Device {
        self.empty.device()
    }

    fn workspace(&self) -> MutexGuard<'_, Workspace<T>> {
        lock(&self.workspace)
    }

    /// Checks a list of vectors whole, so that an operation of several launches runs all or none.
    fn check_each<'a>(
        &self,
        operation: &str,
        len: usize,
        vectors: impl Iterator<Item = &'a dyn Readable<T>>,
    ) -> Result<()> {
        for (index, vector) in vectors.map(Readable::view).enumerate() {
            let problem = if vector.device() != self.device() {
                format!("belongs to another device, {}", vector.device())
            } else if vector.len() != len {
                format!("has {} elements, but must have {len}", vector.len())
            } else {
                continue;
            };
            return Err(Error::Invalid(format!("in `{operation}`, vector {index} {problem}")));
        }
        Ok(())
    }
}

impl<T: Real> fmt::Debug for Vectors<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Vectors<{}> on {}", T::NAME, self.device())
    }
}
