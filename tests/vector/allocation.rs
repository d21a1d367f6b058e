//! Once its kernel is loaded, an operation allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kernelsmith::vector::{InPlace, PrefixSum, Vectors};
use kernelsmith::{Device, Result, device_test};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: each call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises hold here too.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises hold here too.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

device_test! {
    // A new buffer would show here too, as its handle is on the heap.
    fn warm_operations_do_not_allocate(device: &Device) -> Result<()> {
        let (vectors, prefix) = (Vectors::<f32>::new(device)?, PrefixSum::new(device)?);
        let (x, mut z) = (device.filled(300, 1.0)?, device.zeros(300)?);
        let mut allocations = || -> Result<u64> {
            let before = ALLOCATIONS.get();
            vectors.linear_sum(2.0, &x, 1.0, InPlace, &mut z)?;
            vectors.linear_combination(&[(1.0, &x), (2.0, &x)], &mut z)?;
            vectors.l2_norm(&x).get()?;
            vectors.dots(&x, &[&x, &z]).read(&mut [0.0; 2])?;
            vectors.inverse_test(&x, &mut z).get()?;
            prefix.exclusive_total(&x, &mut z)?;
            Ok(ALLOCATIONS.get() - before)
        };
        assert!(allocations()? > 0, "loading allocates, so the count must move");
        assert_eq!(allocations()?, 0);
        Ok(())
    }
}
