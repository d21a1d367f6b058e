//! Finding and choosing devices.

use super::backend::Backend;
use super::{BackendKind, Device, DeviceInfo};
use crate::{Error, Result};

/// The environment variable that overrides [`Device::best`].
const CHOICE: &str = "KERNELSMITH_DEVICE";

type List = fn() -> Result<Vec<DeviceInfo>>;
type Open = fn(usize) -> Result<Box<dyn Backend>>;

fn entry_points(kind: BackendKind) -> Result<(List, Open)> {
    match kind {
        #[cfg(feature = "hip")]
        BackendKind::Hip => Ok((super::hip::devices, super::hip::open)),
        #[cfg(feature = "opencl")]
        BackendKind::OpenCl => Ok((super::opencl::devices, super::opencl::open)),
        #[cfg(feature = "host")]
        BackendKind::Host => Ok((super::host::devices, super::host::open)),
        #[allow(unreachable_patterns, reason = "reached only where a back end is switched off")]
        _ => Err(Error::NoDevice(format!("kernelsmith was built without its `{kind}` feature"))),
    }
}

impl BackendKind {
    /// This back end's devices, or the reason why it has none.
    pub fn devices(self) -> Result<Vec<DeviceInfo>> {
        entry_points(self)?.0()
    }
}

impl Device {
    /// Every device of every back end that has a driver.
    pub fn list() -> Vec<DeviceInfo> {
        BackendKind::ALL.into_iter().flat_map(|kind| kind.devices().unwrap_or_default()).collect()
    }

    /// The device that `KERNELSMITH_DEVICE` names, if that is set. Otherwise a GPU through `hip`,
    /// else a GPU through `opencl`, else `host`, else any OpenCL device.
    pub fn best() -> Result<Self> {
        Self::best_in_turn(0)
    }

    /// As [`best`](Self::best), for one of several processes that take the GPUs in turn.
    pub(crate) fn best_in_turn(turn: usize) -> Result<Self> {
        if let Some(id) = std::env::var_os(CHOICE).filter(|id| !id.is_empty()) {
            return Self::open_in_turn(&id.to_string_lossy(), turn)
                .map_err(|error| Error::NoDevice(format!("{CHOICE}: {error}")));
        }
        let mut causes: Vec<String> = Vec::new();
        let preferred = BackendKind::ALL.into_iter().map(|kind| (kind, kind != BackendKind::Host));
        for (kind, gpu_only) in preferred.chain([(BackendKind::OpenCl, false)]) {
            match Self::open_first(kind, gpu_only, turn) {
                Ok(device) => return Ok(device),
                Err(error) if gpu_only && kind == BackendKind::OpenCl => drop(error),
                Err(error) => causes.push(format!("\n  {kind}: {error}")),
            }
        }
        Err(Error::NoDevice(format!("there is no device:{}", causes.concat())))
    }

    /// Opens `host`, `hip`, `opencl`, or one device of a back end, such as `opencl:1`. Without a
    /// number, a GPU is preferred. Each call makes a new queue, which has buffers of its own.
    pub fn open(id: &str) -> Result<Self> {
        Self::open_in_turn(id, 0)
    }

    /// As [`open`](Self::open), for one of several processes that take the GPUs in turn.
    pub(crate) fn open_in_turn(id: &str, turn: usize) -> Result<Self> {
        let (kind, index) = parse_id(id).ok_or_else(|| {
            Error::NoDevice(format!(
                "`{id}` names no device; write `host`, `opencl`, `hip`, or the like of `opencl:1`"
            ))
        })?;
        let Some(index) = index else { return Self::open_first(kind, false, turn) };
        let (list, open) = entry_points(kind)?;
        let found: Vec<String> = list()?.iter().map(DeviceInfo::to_string).collect();
        if index >= found.len() {
            return Err(Error::NoDevice(format!(
                "there is no device `{id}`; {kind} has [{}]",
                found.join(", ")
            )));
        }
        open(index).map(Self::new)
    }

    fn open_first(kind: BackendKind, gpu_only: bool, turn: usize) -> Result<Self> {
        let (list, open) = entry_points(kind)?;
        let found = list()?;
        let chosen = found
            .iter()
            .filter(|info| info.gpu)
            .cycle()
            .nth(turn)
            .or(found.first().filter(|_| !gpu_only));
        let chosen = chosen.ok_or_else(|| Error::NoDevice(format!("{kind} finds no device")))?;
        open(chosen.index).map(Self::new)
    }
}

/// The back end that an id names, and the device's number if it has one.
fn parse_id(id: &str) -> Option<(BackendKind, Option<usize>)> {
    let (name, index) = match id.split_once(':') {
        Some((name, index)) => (name, Some(index.trim().parse().ok()?)),
        None => (id, None),
    };
    let is_named = |kind: &BackendKind| kind.name().eq_ignore_ascii_case(name.trim());
    Some((BackendKind::ALL.into_iter().find(is_named)?, index))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[rstest::rstest]
    #[case("HOST\r", Some((BackendKind::Host, None)))]
    #[case(" OpenCL : 1 ", Some((BackendKind::OpenCl, Some(1))))]
    #[case("hip:", None)]
    #[case("hip:-1", None)]
    #[case("hip:0:1", None)]
    #[case("hip:99999999999999999999", None)]
    fn ids_are_read_as_people_type_them(
        #[case] id: &str,
        #[case] read: Option<(BackendKind, Option<usize>)>,
    ) {
        assert_eq!(parse_id(id), read);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_id_opens_the_device_that_it_names_or_none(id in "(host|HOST|[: é+-]|[0-9]{1,21}){0,4}") {
            match Device::open(&id) {
                Ok(device) => prop_assert_eq!(parse_id(&id).map(|(kind, _)| kind), Some(device.info().backend)),
                Err(error) => prop_assert!(matches!(error, Error::NoDevice(_)), "{error}"),
            }
        }
    }
}
