//! Identities that are never used twice.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// An identity. Each call of [`new`](Self::new) gives another one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp(u64);

impl Stamp {
    /// A stamp that equals no earlier one.
    #[expect(clippy::new_without_default, reason = "no stamp is the default")]
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}
