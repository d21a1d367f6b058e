//! Large blocks of the host's memory.

use std::ops::Range;

use crate::{Element, Error, Result};

pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// The size of page that suits a block.
pub(crate) enum Pages {
    /// For a block that is touched here and there.
    #[cfg_attr(not(feature = "host"), expect(dead_code))]
    Small,
    /// These spare long streams most of their page faults and TLB misses.
    Huge,
}

/// Advises the system on the whole huge pages inside a block.
#[cfg_attr(
    not(all(target_os = "linux", any(feature = "host", feature = "sparse"))),
    expect(unused_variables)
)]
pub(crate) fn prefer(pages: Pages, block: Range<usize>) {
    let (start, end) = (block.start.next_multiple_of(HUGE_PAGE), block.end / HUGE_PAGE * HUGE_PAGE);
    #[cfg(all(target_os = "linux", any(feature = "host", feature = "sparse")))]
    if start < end {
        let advice = match pages {
            Pages::Small => libc::MADV_NOHUGEPAGE,
            Pages::Huge => libc::MADV_HUGEPAGE,
        };
        // SAFETY: the advice changes no contents, and may be refused.
        unsafe { libc::madvise(start as *mut _, end - start, advice) };
    }
}

/// A vector of zeros, or an error where the allocator refuses.
pub(crate) fn zeroed<T: Element>(len: usize) -> Result<Vec<T>> {
    advised(bytemuck::try_zeroed_vec(len).ok(), len)
}

/// An empty vector with room for `len` elements, or an error where the allocator refuses.
#[cfg(feature = "sparse")]
pub(crate) fn reserved<T>(len: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    advised(vector.try_reserve_exact(len).ok().map(|()| vector), len)
}

fn advised<T>(vector: Option<Vec<T>>, len: usize) -> Result<Vec<T>> {
    let bytes = len as u128 * size_of::<T>() as u128;
    let vector = vector.ok_or_else(|| Error::OutOfMemory { device: "the host".into(), bytes })?;
    let start = vector.as_ptr().addr();
    prefer(Pages::Huge, start..start + bytes as usize);
    Ok(vector)
}
