//! Profiling.

use std::fmt::{Debug, Write};
use std::sync::{Arc, Mutex};

use kernelsmith::{Device, Result, device_test};
use test_outside::blas::*;
use tracing::{Event, Metadata, Subscriber, field::Field, span};

/// Keeps each event as a line of text.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Subscriber for Log {
    fn event(&self, event: &Event<'_>) {
        let mut line = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            write!(line, "{field}={value:?} ").unwrap()
        });
        self.0.lock().unwrap().push(line);
    }
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "kernelsmith::profile"
    }
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

device_test! {
    fn launches_and_replays_are_counted_while_it_is_on(shared: &Device) -> Result<()> {
        let (device, log) = (Device::open(&shared.info().id())?, Log::default());
        let _listening = tracing::subscriber::set_default(log.clone());
        let (axpy, x, mut y) = (Axpy::<f32>::load(&device)?, device.filled(1000, 1.0f32)?, device.zeros::<f32>(1000)?);
        let mut launch = || axpy.launch(AxpyArgs { a: 1.0, x: &x, y: &mut y });
        let sequence = device.record(&mut launch)?;
        launch()?;
        device.set_profiling(true);
        (0..299).try_for_each(|_| launch())?;
        sequence.replay()?;
        device.set_profiling(false);
        launch()?;

        let profile = device.take_profile()?;
        let [row] = &profile.kernels[..] else { panic!("{profile}") };
        assert_eq!((row.kernel, row.variant, row.calls, row.bytes), ("blas::axpy", &["f32"][..], 300, 300 * 12_000));
        assert!(!row.time.is_zero() && profile.to_string().ends_with("blas::axpy f32"));
        assert!(device.take_profile()?.kernels.is_empty());
        assert_eq!(y.get(0)?, 302.0);
        let lines = log.0.lock().unwrap();
        assert_eq!(lines.len(), 301);
        assert!(lines[300].contains("kernel=\"blas::axpy\"") && lines[300].contains("calls=300"), "{}", lines[300]);
        Ok(())
    }
}
