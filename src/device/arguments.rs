//! The untyped list of a launch's arguments.

use arrayvec::ArrayVec;

use super::region::Region;
use super::{Readable, Writable};
use crate::Element;

/// The most parameters of a kernel.
pub(crate) const MAX_PARAMS: usize = crate::limits::PARAMETERS;

/// Arguments for [`Kernel::launch`](super::Kernel::launch), or constants for
/// [`Kernel::load`](super::Kernel::load), in the order of the spec. Local memory is left out. The
/// list lives on the stack.
#[derive(Default)]
pub struct Arguments<'a> {
    // An array of buffers takes one entry more than it has parameters.
    pub(super) entries: ArrayVec<Entry<'a>, { 2 * MAX_PARAMS }>,
}

#[derive(Clone, Copy)]
pub(super) enum Entry<'a> {
    Value(&'a [u8]),
    Buffer(Operand<'a>),
    /// This many buffers follow, as far as the list had room.
    Array(usize),
}

impl<'a> Entry<'a> {
    pub fn operand(&self) -> Option<&Operand<'a>> {
        if let Self::Buffer(operand) = self { Some(operand) } else { None }
    }
}

/// A buffer, with what its type said.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub region: Region<'a>,
    pub len: usize,
    pub writable: bool,
}

impl<'a> Arguments<'a> {
    /// An empty list.
    #[inline]
    pub fn new() -> Self {
        Self { entries: ArrayVec::new() }
    }

    /// Adds a value.
    pub fn value<T: Element>(&mut self, value: &'a T) -> &mut Self {
        self.push(Entry::Value(bytemuck::bytes_of(value)))
    }

    /// Adds a buffer that the kernel reads.
    pub fn read<T: Element>(&mut self, buffer: &'a dyn Readable<T>) -> &mut Self {
        let view = buffer.view();
        self.push(Entry::Buffer(Operand { region: view.region, len: view.len(), writable: false }))
    }

    /// Adds a buffer that the kernel may write.
    pub fn write<T: Element>(&mut self, buffer: &'a mut dyn Writable<T>) -> &mut Self {
        let view = buffer.view_mut();
        self.push(Entry::Buffer(Operand { region: view.region, len: view.len(), writable: true }))
    }

    /// Adds an array of buffers that the kernel reads.
    pub fn read_each<T: Element>(&mut self, buffers: &'a [&dyn Readable<T>]) -> &mut Self {
        self.push(Entry::Array(buffers.len()));
        buffers.iter().fold(self, |list, buffer| list.read(*buffer))
    }

    /// Adds an array of buffers that the kernel may write.
    pub fn write_each<T: Element>(&mut self, buffers: &'a mut [&mut dyn Writable<T>]) -> &mut Self {
        self.push(Entry::Array(buffers.len()));
        buffers.iter_mut().fold(self, |list, buffer| list.write(*buffer))
    }

    /// Every buffer in the list.
    pub(super) fn operands(&self) -> impl Iterator<Item = &Operand<'a>> {
        self.entries.iter().filter_map(Entry::operand)
    }

    #[inline]
    fn push(&mut self, entry: Entry<'a>) -> &mut Self {
        // No kernel takes a full list, so the launch refuses one whose end was dropped.
        let _ = self.entries.try_push(entry);
        self
    }
}
