//! The checks of a case that need no device and no other file.

use std::collections::HashSet;

use super::{Case, Face, FaceKind, Rotation, Side};
use crate::Result;
use crate::flow::text::short;
use crate::flow::{AXES, padded};

/// No number is larger, and none that must be positive is below its reciprocal, so products stay finite.
const HUGE: f64 = 1e30;
const MAX_SIDE: usize = 1 << 24;
const MAX_BODIES: usize = 255;
const MAX_NAME: usize = 200;

/// Blames a key of a case unless a condition holds.
macro_rules! ensure {
    ($case:expr, $condition:expr, $key:expr, $($problem:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($case.source.blame(&$key, format_args!($($problem)+)));
        }
    };
}

mod bodies;
mod settings;

impl Case {
    /// Finds the first mistake. Reading a case does that, and so does running one.
    pub fn check(&self) -> Result<()> {
        self.check_domain()?;
        self.positive("fluid.viscosity", Some(self.fluid.viscosity))?;
        self.positive("fluid.density", self.fluid.density)?;
        self.optional_vector("fluid.acceleration", &self.fluid.acceleration)?;
        self.boundary.iter().try_for_each(|(&side, face)| self.check_face(side, face))?;
        self.check_balance()?;
        if !self.initial.velocity.is_empty() {
            self.count("initial.velocity", self.initial.velocity.len())?;
        }
        ensure!(
            self,
            self.bodies.len() <= MAX_BODIES,
            "body",
            "may stand at most {MAX_BODIES} times"
        );
        self.check_names("body", self.bodies.iter().map(|body| &body.name))?;
        for (index, body) in self.bodies.iter().enumerate() {
            self.check_body(&format!("body.{index}"), body)?;
        }
        self.check_probes()?;
        self.check_slices()?;
        self.check_solver()?;
        self.check_times()
    }

    fn positive(&self, key: &str, value: Option<f64>) -> Result<()> {
        let Some(value) = value else { return Ok(()) };
        ensure!(self, value > 0.0, key, "is {}, but must be above 0", short(value));
        ensure!(self, (1.0 / HUGE..=HUGE).contains(&value), key, "must be from 1e-30 to 1e30");
        Ok(())
    }

    fn within(&self, key: &str, value: Option<f64>, [low, high]: [f64; 2]) -> Result<()> {
        let Some(value) = value else { return Ok(()) };
        let [shown, from, to] = [value, low, high].map(short);
        ensure!(
            self,
            (low..=high).contains(&value),
            key,
            "is {shown}, but must be from {from} to {to}"
        );
        Ok(())
    }

    fn finite(&self, key: &str, values: &[f64]) -> Result<()> {
        values.iter().try_for_each(|&value| self.within(key, Some(value), [-HUGE, HUGE]))
    }

    fn count(&self, key: &str, count: usize) -> Result<()> {
        let wanted = self.dimensions();
        ensure!(
            self,
            count == wanted,
            key,
            "needs {wanted} values, as `domain.size` has, not {count}"
        );
        Ok(())
    }

    fn vector(&self, key: &str, values: &[f64]) -> Result<()> {
        self.count(key, values.len())?;
        self.finite(key, values)
    }

    fn optional_vector(&self, key: &str, values: &[f64]) -> Result<()> {
        if values.is_empty() { Ok(()) } else { self.vector(key, values) }
    }

    fn rising(&self, key: &str, pair: Option<[f64; 2]>) -> Result<()> {
        let Some([low, high]) = pair else { return Ok(()) };
        ensure!(self, low < high, key, "must have the lower number first");
        self.finite(key, &[low, high])
    }

    fn sides(&self, key: &str, cells: &[usize]) -> Result<()> {
        ensure!(
            self,
            cells.iter().all(|side| (1..=MAX_SIDE).contains(side)),
            key,
            "must each be from 1 to {MAX_SIDE}"
        );
        self.count(key, cells.len())
    }

    fn rotation(&self, key: &str, rotation: Option<Rotation>) -> Result<()> {
        let angles = Rotation::vector(rotation);
        ensure!(
            self,
            self.dimensions() == 3 || angles[..2] == [0.0; 2],
            key,
            "can only be about z in a plane"
        );
        self.finite(key, &angles)
    }

    fn check_domain(&self) -> Result<()> {
        let (size, cells) = (&self.domain.size, &self.domain.cells);
        ensure!(
            self,
            (2..=3).contains(&size.len()),
            "domain.size",
            "needs 2 or 3 lengths, not {}",
            size.len()
        );
        size.iter().try_for_each(|&length| self.positive("domain.size", Some(length)))?;
        self.sides("domain.cells", cells)?;
        let fitting: Vec<f64> = size.iter().map(|length| length / self.spacing()).collect();
        let sides: Vec<String> =
            size.iter().zip(cells).map(|(size, &cells)| short(size / cells as f64)).collect();
        ensure!(
            self,
            fitting
                .iter()
                .zip(cells)
                .all(|(fitting, &cells)| (fitting - cells as f64).abs() <= 0.01),
            "domain.cells",
            "gives cells of {} m, which are not cubes; this size would take [{}]",
            sides.join(" x "),
            fitting
                .iter()
                .map(|cells| ((cells * 100.0).round() / 100.0).to_string())
                .collect::<Vec<_>>()
                .join(", ")
        );
        let known = self.domain.periodic.iter().all(|&axis| (axis as usize) < size.len());
        ensure!(self, known, "domain.periodic", "names z, but the domain is a plane");
        Ok(())
    }

    fn check_face(&self, side: Side, face: &Face) -> Result<()> {
        use FaceKind::{Inlet, Outlet, Pressure, Wall};
        let (axis, own) = (side.axis(), side.key());
        let key = |name: &str| format!("{own}.{name}");
        ensure!(self, axis < self.dimensions(), own, "does not exist, as the domain is a plane");
        ensure!(
            self,
            !self.is_periodic(axis),
            own,
            "does not exist, as {} is periodic",
            AXES[axis]
        );
        let keys: [(&str, bool, &[FaceKind], &str); 5] = [
            ("velocity", !face.velocity.is_empty(), &[Wall, Inlet], "walls and inlets"),
            ("ramp", face.ramp.is_some(), &[Wall, Inlet], "walls and inlets"),
            ("profile", face.profile.is_some(), &[Inlet], "inlets"),
            (
                "pressure",
                face.pressure.is_some(),
                &[Outlet, Pressure],
                "outlets and pressure faces",
            ),
            ("sponge", face.sponge.is_some(), &[Outlet], "outlets"),
        ];
        for (name, present, kinds, users) in keys {
            ensure!(self, !present || kinds.contains(&face.kind), key(name), "is only for {users}");
        }
        ensure!(self, face.kind != Inlet || !face.velocity.is_empty(), own, "needs a `velocity`");
        self.optional_vector(&key("velocity"), &face.velocity)?;
        ensure!(
            self,
            face.kind != Wall || padded(&face.velocity)[axis] == 0.0,
            key("velocity"),
            "crosses the wall; a face that fluid passes is an \"inlet\""
        );
        ensure!(
            self,
            face.profile != Some(super::Profile::Parabolic)
                || self.profile_zeros(side) != [[false; 2]; 3],
            key("profile"),
            "needs a wall beside the inlet, at which the parabola vanishes"
        );
        self.within(&key("ramp"), face.ramp, [0.0, HUGE])?;
        self.within(&key("sponge"), face.sponge, [0.0, self.domain.size[axis]])?;
        self.finite(&key("pressure"), face.pressure.as_slice())
    }

    /// What enters a closed domain must leave it.
    fn check_balance(&self) -> Result<()> {
        let (mut net, mut gross, mut last) = (0.0, 0.0, Side::XMin);
        for (side, velocity) in self.inlets() {
            let flux = side.inward() * velocity[side.axis()] / self.domain.size[side.axis()];
            (net, gross, last) = (net + flux, gross + flux.abs(), side);
        }
        ensure!(
            self,
            self.pressures().next().is_some() || net.abs() <= 1e-9 * gross,
            last.key(),
            "moves fluid that has nowhere to go; make another face an \"outlet\""
        );
        Ok(())
    }

    fn check_names<'a>(&self, table: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
        let mut seen = HashSet::new();
        for (index, name) in names.enumerate() {
            let key = format!("{table}.{index}.name");
            let plain =
                (1..=MAX_NAME).contains(&name.chars().count()) && !name.contains(char::is_control);
            ensure!(self, plain, key, "must be one line of 1 to {MAX_NAME} characters");
            ensure!(self, seen.insert(name), key, "is \"{name}\" for the second time");
        }
        Ok(())
    }
}
