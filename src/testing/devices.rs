//! The devices and data that tests run on.

use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::device::PROFILE_SETTING;
use crate::{BackendKind, Device, switch};

/// The environment variable that lists the devices to test, such as `host,opencl`.
const CHOICE: &str = "KERNELSMITH_TEST_DEVICES";

/// The devices of one back end that tests should run on, each opened once for all tests.
///
/// That is every device found, or those that `KERNELSMITH_TEST_DEVICES` lists. A listed device that
/// is missing is a failure; a back end that merely has none is reported as skipped.
///
/// # Panics
/// If a device does not open.
pub fn devices(backend: BackendKind) -> Vec<Device> {
    static OPENED: [OnceLock<Vec<Device>>; 3] = [const { OnceLock::new() }; 3];
    let open = || {
        let ids: Vec<String> = match env::var(CHOICE) {
            Ok(list) => list.split(',').map(|id| id.trim().to_ascii_lowercase()).collect(),
            Err(_) => backend.devices().unwrap_or_default().iter().map(|info| info.id()).collect(),
        };
        // A misspelt id belongs to no back end, so all of them try it and fail.
        let others = BackendKind::ALL.map(|kind| (kind != backend).then(|| kind.name()));
        let own = ids.iter().filter(|id| !others.contains(&id.split(':').next()));
        let opened: Vec<Device> = own
            .map(|id| {
                Device::open(id).unwrap_or_else(|error| panic!("test device `{id}`: {error}"))
            })
            .collect();
        if opened.is_empty() {
            report(&format!("skipped: the `{backend}` cases, for want of a device"));
        }
        opened
    };
    OPENED[backend as usize].get_or_init(open).clone()
}

/// Whether a checker watches each access on the device, which makes it a thousand times slower: Oclgrind,
/// or any for which `KERNELSMITH_TEST_INSTRUMENTED=1` is set. Tests then keep their inputs tiny.
pub fn instrumented(device: &Device) -> bool {
    device.info().name.contains("Oclgrind") || switch::is_on("KERNELSMITH_TEST_INSTRUMENTED")
}

/// Prints what has run, if `KERNELSMITH_PROFILE` is set. A device does that itself when it is dropped,
/// but those of tests never are.
pub fn report_profile(device: &Device) {
    if let Some(Ok(profile)) = switch::is_on(PROFILE_SETTING).then(|| device.take_profile()) {
        report(&format!("\n{profile}"));
    }
}

/// `path` inside the folder that `KERNELSMITH_TEST_DATA` names. Without that variable, reports the
/// test as skipped and gives `None`.
///
/// # Panics
/// If the variable is set and the path does not exist, or if it is unset and `CI` is set.
pub fn test_data(path: &str) -> Option<PathBuf> {
    let Some(root) = env::var_os("KERNELSMITH_TEST_DATA") else {
        assert!(
            env::var_os("CI").is_none(),
            "in CI, KERNELSMITH_TEST_DATA must name the test data"
        );
        report(&format!("skipped: a test of `{path}`, as KERNELSMITH_TEST_DATA is not set"));
        return None;
    };
    let full = PathBuf::from(root).join(path);
    assert!(full.exists(), "the test data {} is missing", full.display());
    Some(full)
}

/// Writes past the test harness, which hides what passing tests print.
fn report(text: &str) {
    let _ = std::io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Turns a function with a [`Device`] as its first parameter into an rstest test, with a case for each
/// back end that runs the body on each of that back end's [`devices`]. Further parameters take
/// rstest's `#[values(...)]`, and so run over variants; `<T: Real = f32, f64>` runs over types. Your crate
/// needs `rstest` among its dev-dependencies.
///
/// ```
/// use kernelsmith::{Device, Real, Result, device_test};
///
/// device_test! {
///     fn fills<T: Real = f32, f64>(device: &Device, #[values(0, 1, 1001)] n: usize) -> Result<()> {
///         assert_eq!(device.filled(n, T::ONE)?.to_vec()?, vec![T::ONE; n]);
///         Ok(())
///     }
/// }
/// ```
///
/// An `f64` case passes over a device without `f64`.
#[macro_export]
macro_rules! device_test {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident $(<$generic:ident: $bound:path = $($ty:ident),+>)? (
            $device:ident: &Device $(, $(#[$($source:tt)*])+ $parameter:ident: $parameter_ty:ty)* $(,)?
        ) $(-> $result:ty)? $body:block
    )*) => {$(
        $crate::device_test!(@test [$(#[$attribute])*] $name [$($generic: $bound)?] [$($($ty)+)?] $device
            [$([$(#[$($source)*])+] $parameter: $parameter_ty),*] [$($result)?] $body);
    )*};
    (@test [$($attribute:tt)*] $name:ident [$($generic:ident: $bound:path)?] $types:tt $device:ident
        [$([$($source:tt)*] $parameter:ident: $parameter_ty:ty),*] [$($result:ty)?] $body:block
    ) => {
        #[::rstest::rstest]
        #[case::host($crate::BackendKind::Host)]
        #[case::opencl($crate::BackendKind::OpenCl)]
        #[case::hip($crate::BackendKind::Hip)]
        $($attribute)*
        fn $name(#[case] backend: $crate::BackendKind $(, $($source)* $parameter: $parameter_ty)*) {
            fn body $(<$generic: $bound>)? ($device: &Device $(, $parameter: $parameter_ty)*) $(-> $result)? $body
            for device in $crate::testing::devices(backend) {
                $crate::device_test!(@run body device $types ($(::std::clone::Clone::clone(&$parameter)),*));
                $crate::testing::report_profile(&device);
            }
        }
    };
    (@run $body:ident $device:ident [] ($($argument:expr),*)) => {
        println!("on {}", $device);
        $crate::testing::Outcome::finish($body(&$device $(, $argument)*));
    };
    (@run $body:ident $device:ident [$($ty:ident)+] $arguments:tt) => {$(
        if stringify!($ty) != "f64" || $device.info().f64 {
            $crate::device_test!(@typed $body $device $ty $arguments);
        }
    )+};
    (@typed $body:ident $device:ident $ty:ident ($($argument:expr),*)) => {
        println!("on {}, in {}", $device, stringify!($ty));
        $crate::testing::Outcome::finish($body::<$ty>(&$device $(, $argument)*));
    };
}

/// What the body of a [`device_test!`](crate::device_test) may return.
pub trait Outcome {
    /// Panics on a failure.
    fn finish(self);
}

impl Outcome for () {
    fn finish(self) {}
}

impl<E: std::fmt::Debug> Outcome for Result<(), E> {
    #[track_caller]
    fn finish(self) {
        if let Err(error) = self {
            panic!("{error:?}");
        }
    }
}
