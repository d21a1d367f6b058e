//! Syntax, address spaces, groups and atomics.

use kernelsmith::{BackendKind, Device, Result, device_test};
use test_dialect::kernels::conformance::*;

/// The cells of the `atomics` kernel after `$items` work-items, from 63 each.
macro_rules! cells {
    ($T:ty, $items:expr) => {{
        let values = || (1..=$items).map(|i: u64| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) as $T);
        let fold = |op: fn($T, $T) -> $T| values().fold(63, op);
        [
            fold(<$T>::wrapping_add),
            fold(<$T>::wrapping_sub),
            63 + 3 * $items,
            (63 as $T).wrapping_sub($items),
            fold(<$T>::min),
            fold(<$T>::max),
            fold(|a, b| a & (b | 21)),
            fold(|a, b| a | (b & !21)),
            fold(|a, b| a ^ b),
            63 + 63 + 7 * ($items - 1),
            7,
        ]
    }};
}

device_test! {
    fn expressions_and_declarations(device: &Device) -> Result<()> {
        if !device.info().f64 {
            return Ok(());
        }
        // Views, so that the offsets of OpenCL's rendering count.
        let (ones, table) = (device.upload(&[0, 1])?, device.upload(&[[0.0; 4], [0.0; 4], [1.0, 2.0, 3.0, 4.0]])?);
        let mut out = device.filled(402, f64::NAN)?;
        let args = LanguageArgs { out: &mut out.slice_mut(2..)?, ones: &ones.slice(1..)?, table: &table.slice(1..)?, given: [5, 6, 7, 8] };
        // SAFETY: `ones` holds 1.
        unsafe { Language::load(device)?.launch(args)? };
        let text = include_str!("../../kernel-specs/conformance/language.cl");
        let checks: Vec<&str> = text.lines().filter(|line| line.starts_with("    CHECK(")).collect();
        let out = out.slice(2..)?.to_vec()?;
        let wrong = checks.iter().zip(out.chunks(2)).filter(|(_, pair)| pair[0] != pair[1]);
        let wrong: Vec<String> = wrong.map(|(check, pair)| format!("{check} gave {}", pair[0])).collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
        assert_eq!(out.iter().position(|value| value.is_nan()), Some(2 * checks.len()));
        Ok(())
    }

    fn atomics(device: &Device) -> Result<()> {
        let (mut ints, mut uints) = (device.filled(22, 63)?, device.filled(22, 63)?);
        let (mut longs, mut ulongs) = (device.filled(22, 63)?, device.filled(22, 63)?);
        Atomics::load(device)?.launch(AtomicsArgs { ints: &mut ints, uints: &mut uints, longs: &mut longs, ulongs: &mut ulongs })?;
        assert_eq!(ints.to_vec()?, [cells!(i32, 240), cells!(i32, 60)].concat());
        assert_eq!(uints.to_vec()?, [cells!(u32, 240), cells!(u32, 60)].concat());
        assert_eq!(longs.to_vec()?, [cells!(i64, 240), cells!(i64, 60)].concat());
        assert_eq!(ulongs.to_vec()?, [cells!(u64, 240), cells!(u64, 60)].concat());
        Ok(())
    }

    fn work_item_functions_and_group_copies(device: &Device) -> Result<()> {
        let (values, mut out) = (device.upload(&Vec::from_iter(0..288))?, device.zeros(288)?);
        Groups::load(device)?.launch(GroupsArgs { values: &values, out: &mut out })?;
        for (found, i) in out.to_vec()?.into_iter().zip(0..) {
            let (group, item) = (i / 24, i % 24);
            let (x, y, z) = (group % 2 * 4 + item % 4, group / 2 % 2 * 3 + item / 4 % 3, group / 4 * 2 + item / 12);
            assert_eq!(found, [24 * group + 23 - item, x, y, z, 4, 3, 2, 2, 2, 3, 8, 6, 6, 0, 0, 0]);
        }
        Ok(())
    }

    fn warp_shuffles(device: &Device, #[values(7, 16)] rows: u32) -> Result<()> {
        let items = 10 * u64::from(rows);
        let mut out = device.filled(items as usize, [1; 8])?;
        Shuffles::load(device)?.launch(ShufflesArgs { rows, out: &mut out })?;
        for (found, me) in out.to_vec()?.into_iter().zip(0..) {
            let warp = found[0];
            if device.info().backend != BackendKind::Hip {
                assert_eq!(found, [0; 8], "only `hip` has warps");
                continue;
            }
            let from = |source: u64| if source < items && source / warp == me / warp { source } else { me };
            let wide = |source| from(source) * 0x1_0000_0001;
            let up = me.wrapping_sub(2);
            assert_eq!(found, [warp, from(me ^ 5), from(me + 3), wide(up), from(me / warp * warp + 9), wide(me ^ 16), wide(me + 16), 0]);
        }
        Ok(())
    }
}
