//! Prefix sums.

use std::fmt;
use std::sync::{Mutex, MutexGuard};

use super::Operand;
use super::lazy::{Lazy, width};
use super::operand::pass;
pub use crate::kernels::vector::prefix::NumberType as Summable;
use crate::kernels::vector::prefix::{PieceSums, PieceSumsArgs, Scan, ScanArgs};
use crate::sync::lock;
use crate::{Buffer, Device, Error, MAX_STRIDED_GROUPS, Result, Writable};

const WIDTH: u32 = 256;

/// Prefix sums on one device, in `u32`, `u64`, `f32` or `f64`. Integers wrap.
///
/// They give the same bits on every run on one device, and can be [recorded](Device::record).
///
/// ```
/// let device = kernelsmith::Device::best()?;
/// let counts = device.upload(&[3u32, 0, 2])?;
/// let mut starts = device.zeros(4)?;
/// kernelsmith::vector::PrefixSum::new(&device)?.exclusive(&counts, &mut starts)?;
/// assert_eq!(starts.to_vec()?, [0, 3, 3, 5]);
/// # Ok::<(), kernelsmith::Error>(())
/// ```
pub struct PrefixSum<T: Summable> {
    /// Stands in for an input that is in place.
    empty: Buffer<T>,
    /// The total, and then the sum of each group's piece.
    workspace: Mutex<Buffer<T>>,
    piece_sums: Lazy<PieceSums<T>>,
    scan: Lazy<Scan<T>>,
}

impl<T: Summable> PrefixSum<T> {
    /// Allocates the workspace, at most 33 KiB.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            empty: device.zeros(0)?,
            workspace: Mutex::new(device.zeros(1 + MAX_STRIDED_GROUPS)?),
            piece_sums: Lazy::default(),
            scan: Lazy::default(),
        })
    }

    /// Queues `z[i] = x[0] + ... + x[i]`.
    pub fn inclusive(&self, x: impl Operand<T>, z: &mut dyn Writable<T>) -> Result<()> {
        self.queue(true, &x, z)
    }

    /// Queues `z[i] = x[0] + ... + x[i - 1]`. `z` may be one longer than `x`, and then ends in the total.
    pub fn exclusive(&self, x: impl Operand<T>, z: &mut dyn Writable<T>) -> Result<()> {
        self.queue(false, &x, z)
    }

    /// As [`exclusive`](Self::exclusive), but waits, and gives the total.
    pub fn exclusive_total(&self, x: impl Operand<T>, z: &mut dyn Writable<T>) -> Result<T> {
        let mut workspace = self.workspace();
        self.launch(false, &x, z, &mut workspace)?;
        workspace.get(0)
    }

    fn workspace(&self) -> MutexGuard<'_, Buffer<T>> {
        lock(&self.workspace)
    }

    fn queue(&self, inclusive: bool, x: &dyn Operand<T>, z: &mut dyn Writable<T>) -> Result<()> {
        let device = self.empty.device();
        match device.is_recording() {
            // A replay takes no lock, and could come between another thread's two launches.
            true => self.launch(inclusive, x, z, &mut device.zeros(1 + MAX_STRIDED_GROUPS)?),
            false => self.launch(inclusive, x, z, &mut self.workspace()),
        }
    }

    fn launch(
        &self,
        inclusive: bool,
        x: &dyn Operand<T>,
        z: &mut dyn Writable<T>,
        workspace: &mut Buffer<T>,
    ) -> Result<()> {
        let room = z.view().len();
        let len = x.buffer().map_or(room, |x| x.view().len());
        if room != len && (inclusive || room != len + 1) {
            let wanted = if inclusive { "as many" } else { "as many or one more" };
            return Err(Error::Invalid(format!(
                "a prefix sum of {len} elements needs {wanted} in its output, which has {room}"
            )));
        }
        let device = self.empty.device();
        let piece_sums = self.piece_sums.get(|| PieceSums::load(device))?;
        let scan = self.scan.get(|| Scan::load(device))?;
        // Equal ranges and group sizes give both launches the same pieces.
        let width = width(scan.kernel(), width(piece_sums.kernel(), WIDTH));
        let (n, (has_x, x)) = (len as u64, pass(x, &self.empty));
        let (mut total, mut sums) = workspace.split_at_mut(1)?;
        if n > width.into() {
            piece_sums.launch(PieceSumsArgs { n, z, has_x, x, sums: &mut sums, width })?;
        }
        let inclusive = inclusive.into();
        scan.launch(ScanArgs { n, z, has_x, x, inclusive, sums: &sums, total: &mut total, width })
    }
}

impl<T: Summable> fmt::Debug for PrefixSum<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PrefixSum<{}> on {}", T::NAME, self.empty.device())
    }
}
