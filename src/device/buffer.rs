//! Typed device memory: buffers, and views of their sub-ranges.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use bytemuck::{bytes_of, cast_slice, cast_slice_mut};

use super::Device;
use super::region::{Allocation, Region};
use crate::{Element, Error, Result};

/// An array on a device. It may be dropped while queued or recorded work still uses it.
pub struct Buffer<T> {
    pub(super) allocation: Arc<Allocation>,
    element: PhantomData<T>,
}

/// A range of a buffer, to read.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    pub(super) region: Region<'a>,
    element: PhantomData<&'a T>,
}

/// A range of a buffer, to read and write.
pub struct ViewMut<'a, T> {
    pub(super) region: Region<'a>,
    element: PhantomData<&'a mut T>,
}

/// What a kernel can read: a buffer, a view, or a type of yours that holds one.
#[diagnostic::on_unimplemented(message = "`{Self}` is no device buffer of `{T}`")]
pub trait Readable<T> {
    /// All of it, to read.
    fn view(&self) -> View<'_, T>;
}

/// What a kernel can write.
#[diagnostic::on_unimplemented(message = "`{Self}` is no writable device buffer of `{T}`")]
pub trait Writable<T>: Readable<T> {
    /// All of it, to read and write.
    fn view_mut(&mut self) -> ViewMut<'_, T>;
}

impl Device {
    /// A new buffer with a copy of `data`.
    pub fn upload<T: Element>(&self, data: &[T]) -> Result<Buffer<T>> {
        let buffer = Buffer::new(Allocation::new(self, data.len(), size_of::<T>())?);
        buffer.region().write_now(cast_slice(data))?;
        Ok(buffer)
    }

    /// A new buffer of `len` zeros.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        self.filled(len, T::zeroed())
    }

    /// A new buffer of `len` copies of `value`.
    pub fn filled<T: Element>(&self, len: usize, value: T) -> Result<Buffer<T>> {
        let buffer = Buffer::new(Allocation::new(self, len, size_of::<T>())?);
        buffer.region().fill_now(bytes_of(&value))?;
        Ok(buffer)
    }

    /// A new buffer, without the cost of filling it.
    ///
    /// # Safety
    /// Each element must be written before its value is used.
    pub unsafe fn uninitialized<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        Ok(Buffer::new(Allocation::new(self, len, size_of::<T>())?))
    }
}

impl<T: Element> Buffer<T> {
    pub(super) fn new(allocation: Arc<Allocation>) -> Self {
        const { assert!(size_of::<T>() > 0, "a buffer cannot hold elements of no size") };
        Self { allocation, element: PhantomData }
    }

    fn region(&self) -> Region<'_> {
        Region::whole(&self.allocation)
    }

    /// Whether a [`Sequence`](super::Sequence) uses this buffer, and so may change it at any time.
    /// A type that checks a buffer's contents once and then relies on them must copy such a buffer.
    pub fn is_recorded(&self) -> bool {
        Arc::strong_count(&self.allocation) > 1
    }
}

impl<'a, T: Element> View<'a, T> {
    fn region(&self) -> Region<'a> {
        self.region
    }
}

impl<T: Element> ViewMut<'_, T> {
    fn region(&self) -> Region<'_> {
        self.region
    }
}

/// The part of `region` that a range of elements of `size` bytes names.
fn narrow(
    region: Region<'_>,
    size: usize,
    range: (Bound<usize>, Bound<usize>),
) -> Result<Region<'_>> {
    let len = region.bytes / size;
    let start = match range.0 {
        Bound::Included(start) => start,
        Bound::Excluded(start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.1 {
        Bound::Included(end) => end.saturating_add(1),
        Bound::Excluded(end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        return Err(Error::Invalid(format!(
            "the range {start}..{end} is not inside a buffer of {len} elements"
        )));
    }
    Ok(Region { offset: region.offset + start * size, bytes: (end - start) * size, ..region })
}

fn bounds(range: impl RangeBounds<usize>) -> (Bound<usize>, Bound<usize>) {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

fn same_length(from: usize, to: usize) -> Result<()> {
    match from == to {
        true => Ok(()),
        false => Err(Error::Invalid(format!(
            "cannot copy {from} elements into {to}: the lengths must be equal"
        ))),
    }
}

/// What buffers and both kinds of view can do. What they lend out lives for `$lent`.
macro_rules! readable {
    ($ty:ty, $lent:lifetime $(, $a:lifetime)?) => {
        impl<$($a,)? T: Element> $ty {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.region().bytes / size_of::<T>()
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The device that holds the elements.
            pub fn device(&self) -> &Device {
                self.region().device()
            }

            /// A view of some of the elements.
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<$lent, T>> {
                let region = narrow(self.region(), size_of::<T>(), bounds(range))?;
                Ok(View { region, element: PhantomData })
            }

            /// Waits for queued work, and copies the elements into an equally long slice.
            pub fn read(&self, to: &mut [T]) -> Result<()> {
                same_length(self.len(), to.len())?;
                self.region().read(cast_slice_mut(to))
            }

            /// Waits for queued work, and gives one element.
            pub fn get(&self, index: usize) -> Result<T> {
                let mut value = [T::zeroed()];
                self.slice(index..=index)?.read(&mut value)?;
                Ok(value[0])
            }

            /// Waits for queued work, and gives the elements.
            pub fn to_vec(&self) -> Result<Vec<T>> {
                let mut data = crate::pages::zeroed(self.len())?;
                self.read(&mut data)?;
                Ok(data)
            }

            /// A new buffer on the same device, with a copy of the elements.
            pub fn to_buffer(&self) -> Result<Buffer<T>> {
                self.device().refuse_while_recording("make a copy of a buffer")?;
                let mut copy = Buffer::new(Allocation::new(self.device(), self.len(), size_of::<T>())?);
                copy.copy_from(self)?;
                Ok(copy)
            }
        }

        impl<$($a,)? T: Element> Readable<T> for $ty {
            fn view(&self) -> View<'_, T> {
                View { region: self.region(), element: PhantomData }
            }
        }

        impl<$($a,)? T: Element> fmt::Debug for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "[{}; {}] on {}", std::any::type_name::<T>(), self.len(), self.device())
            }
        }
    };
}

/// What buffers and writable views can do.
macro_rules! writable {
    ($ty:ty) => {
        impl<T: Element> $ty {
            /// A writable view of some of the elements.
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
                let region = narrow(self.region(), size_of::<T>(), bounds(range))?;
                Ok(ViewMut { region, element: PhantomData })
            }

            /// Writable views of the elements before `middle`, and of the rest.
            pub fn split_at_mut(
                &mut self,
                middle: usize,
            ) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
                let [front, back] = [self.slice(..middle)?.region, self.slice(middle..)?.region];
                Ok((
                    ViewMut { region: front, element: PhantomData },
                    ViewMut { region: back, element: PhantomData },
                ))
            }

            /// Writable views of the first `len` elements of each of `N` equal parts.
            pub fn parts_mut<const N: usize>(&mut self, len: usize) -> Result<[ViewMut<'_, T>; N]> {
                let (mut regions, stride) = ([self.region(); N], self.len() / N.max(1));
                for (index, region) in regions.iter_mut().enumerate() {
                    *region =
                        self.slice(index * stride..(index + 1) * stride)?.slice(..len)?.region;
                }
                Ok(regions.map(|region| ViewMut { region, element: PhantomData }))
            }

            /// Copies an equally long slice from the host, after all queued work.
            pub fn write(&mut self, from: &[T]) -> Result<()> {
                same_length(from.len(), self.len())?;
                self.device().refuse_while_recording("write a buffer from the host")?;
                self.region().write_now(cast_slice(from))
            }

            /// Queues a copy from an equally long buffer on the same device.
            pub fn copy_from(&mut self, from: &dyn Readable<T>) -> Result<()> {
                let from = from.view();
                same_length(from.len(), self.len())?;
                self.region().copy_from(from.region)
            }

            /// Queues a fill with `value`.
            pub fn fill(&mut self, value: T) -> Result<()> {
                self.region().fill(bytes_of(&value))
            }
        }

        impl<T: Element> Writable<T> for $ty {
            fn view_mut(&mut self) -> ViewMut<'_, T> {
                ViewMut { region: self.region(), element: PhantomData }
            }
        }
    };
}

readable!(Buffer<T>, '_);
readable!(View<'a, T>, 'a, 'a);
readable!(ViewMut<'_, T>, '_);
writable!(Buffer<T>);
writable!(ViewMut<'_, T>);
