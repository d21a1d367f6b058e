use kernelsmith::{Device, Element, Error};

use crate::{Result, devices};

#[test]
fn transfers_of_every_size_arrive_whole() -> Result {
    devices().iter().try_for_each(check_transfers)
}

pub fn check_transfers(device: &Device) -> Result {
    let data: Vec<u8> =
        (0..21_000_003u32).map(|i| (i.wrapping_mul(0x9e37_79b9) >> 24) as u8).collect();
    for len in [1, 7, 8, 64, 513, 65_537, 2 << 20, (2 << 20) + 1, 7_000_001, data.len() - 3] {
        let mut buffer = device.zeros::<u8>(len + 4)?;
        buffer.slice_mut(3..len + 3)?.write(&data[3..len + 3])?;
        assert!(buffer.slice(3..len + 3)?.to_vec()? == data[3..len + 3], "{device}: {len}");
        assert_eq!([buffer.get(2)?, buffer.get(len + 3)?], [0, 0], "{device}: {len}");
    }
    Ok(())
}

#[test]
fn small_reads_return_every_byte_value() -> Result {
    for device in devices() {
        for byte in 0..=255u8 {
            let data = [byte, byte, 1, byte];
            let buffer = device.upload(&data)?;
            assert_eq!((buffer.get(0)?, buffer.to_vec()?), (byte, data.to_vec()), "{device}");
        }
    }
    Ok(())
}

#[test]
fn queued_uploads_do_not_overwrite_each_other() -> Result {
    for device in devices() {
        let buffers = (0..300u32)
            .map(|i| device.upload(&vec![i; 9001]))
            .collect::<kernelsmith::Result<Vec<_>>>()?;
        for (buffer, i) in buffers.iter().zip(0..) {
            assert!(buffer.to_vec()? == [i; 9001], "{device}: {i}");
        }
    }
    Ok(())
}

fn check_fill<T: Element + PartialEq>(device: &Device, value: T) -> Result {
    for len in [1, 3, 1001] {
        let mut buffer = device.zeros::<T>(len + 2)?;
        buffer.slice_mut(1..=len)?.fill(value)?;
        let expected = [vec![T::zeroed()], vec![value; len], vec![T::zeroed()]].concat();
        assert!(buffer.to_vec()? == expected, "{buffer:?}");
    }
    Ok(())
}

#[test]
fn fills_take_patterns_of_any_length() -> Result {
    for device in &devices() {
        check_fill(device, 7u8)?;
        check_fill(device, 0x0102u16)?;
        check_fill(device, [1u8, 2, 3])?;
        check_fill(device, -1.5f32)?;
        check_fill(device, 0.1f64)?;
        check_fill(device, [1u32, 2, 3])?;
        check_fill(device, [9u32; 3])?;
        check_fill::<[u64; 16]>(device, std::array::from_fn(|i| !(i as u64)))?;
        check_fill::<[u16; 301]>(device, std::array::from_fn(|i| i as u16))?;
    }
    Ok(())
}

#[test]
fn offsets_past_four_gigabytes_work() -> Result {
    let len = (1 << 30) + 1000;
    for device in devices()
        .iter()
        .filter(|device| device.info().gpu && device.info().max_allocation > 16 << 30)
    {
        let mut buffer = device.filled(len, 5u32)?;
        buffer.slice_mut(len - 3..)?.fill(6)?;
        buffer.slice_mut(len - 1..)?.write(&[7])?;
        assert_eq!(buffer.slice(len - 4..)?.to_vec()?, [5, 6, 6, 7], "{device}");
        assert_eq!([buffer.get(0)?, buffer.get(len / 2)?], [5, 5], "{device}");
    }
    Ok(())
}

/// Takes all of a device's memory, so it runs only when asked for.
#[test]
#[ignore = "fills each GPU's memory"]
fn a_full_gpu_is_an_error_and_recovers() -> Result {
    devices().iter().filter(|device| device.info().gpu).try_for_each(exhaust)
}

/// Allocates until the device refuses, in two sizes, so the second needs the first one's memory.
pub fn exhaust(device: &Device) -> Result {
    let free = device.free_memory()?;
    for share in [9, 5] {
        let bytes = (free / share).min(device.info().max_allocation) as usize;
        let mut held = Vec::new();
        let error = loop {
            assert!((held.len() * bytes) as u64 <= device.info().memory, "{device} never refuses");
            // SAFETY: nothing reads the buffers.
            match unsafe { device.uninitialized::<u8>(bytes) } {
                Ok(buffer) => held.push(buffer),
                Err(error) => break error,
            }
        };
        assert!(matches!(error, Error::OutOfMemory { .. }), "{error}");
        assert!(held.len() as u64 >= share - 1, "{device}: only {} fit", held.len());
        drop(held);
        device.synchronize()?;
        assert!(device.free_memory()? > free / 10 * 9, "{device}");
    }
    assert_eq!(device.upload(&[3u8])?.to_vec()?, [3]);
    Ok(())
}
