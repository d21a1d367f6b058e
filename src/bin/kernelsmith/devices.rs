//! `kernelsmith devices`

use kernelsmith::{BackendKind, DeviceInfo};
use serde_json::{Value, json};

use crate::report::Report;

pub fn run() -> Report {
    let mut found: Vec<Value> = Vec::new();
    let mut lines: Vec<String> = Vec::new();
    for backend in BackendKind::ALL {
        match backend.devices() {
            Ok(devices) if devices.is_empty() => lines.push(format!("{backend:<10} none")),
            Ok(devices) => {
                found.extend(devices.iter().map(as_json));
                lines.extend(devices.iter().map(as_text));
            }
            Err(cause) => lines.push(format!("{backend:<10} none: {cause}")),
        }
    }
    Report::new(json!({ "devices": found }), lines.join("\n"))
}

fn as_json(info: &DeviceInfo) -> Value {
    json!({
        "id": info.id(),
        "name": info.name,
        "gpu": info.gpu,
        "driver": info.driver,
        "f64": info.f64,
        "compute_units": info.compute_units,
        "memory": info.memory,
    })
}

fn as_text(info: &DeviceInfo) -> String {
    format!(
        "{:<10} {} ({}, {} units, {:.1} GiB{}; {})",
        info.id(),
        info.name,
        if info.gpu { "GPU" } else { "CPU" },
        info.compute_units,
        info.memory as f64 / f64::from(1 << 30),
        if info.f64 { "" } else { ", no f64" },
        info.driver,
    )
}
