//! Inputs that may be the output itself.

use crate::Readable;

/// An input of an operation that writes a vector: a reference to a buffer or view, or [`InPlace`].
pub trait Operand<T> {
    /// The input, or nothing if it is the output.
    fn buffer(&self) -> Option<&dyn Readable<T>>;
}

/// In place of an input, names the operation's output, which Rust does not let you borrow twice.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

impl<T> Operand<T> for InPlace {
    fn buffer(&self) -> Option<&dyn Readable<T>> {
        None
    }
}

impl<T, R: Readable<T>> Operand<T> for &R {
    fn buffer(&self) -> Option<&dyn Readable<T>> {
        Some(*self)
    }
}

impl<T> Operand<T> for &(dyn Readable<T> + '_) {
    fn buffer(&self) -> Option<&dyn Readable<T>> {
        Some(*self)
    }
}

/// An operand as the kernels take it: 1 and the buffer, or 0 and an empty one.
pub(super) fn pass<'a, T>(
    operand: &'a dyn Operand<T>,
    empty: &'a dyn Readable<T>,
) -> (u32, &'a dyn Readable<T>) {
    operand.buffer().map_or((0, empty), |buffer| (1, buffer))
}
