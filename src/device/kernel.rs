//! Loading one variant of a kernel on a device.

use std::fmt;
use std::sync::Arc;

use super::arguments::Entry;
use super::backend::{Program, Source};
use super::definition::{Definition, Pattern, Variant};
use super::plan::{Layout, Plan};
use super::{Arguments, BackendKind, Device, DeviceInfo, grid};
use crate::Result;
use crate::scalar::{Number, define_constant};

/// A variant that is ready to launch: the untyped core of a generated launcher. Use it where the
/// kernel or its types are known only at run time.
#[derive(Clone)]
pub struct Kernel {
    pub(super) loaded: Arc<Loaded>,
    /// The group size where the spec names none.
    pub(super) free_group: [usize; 3],
}

pub(super) struct Loaded {
    pub definition: &'static Definition,
    pub variant: &'static Variant,
    /// The bytes of each constant.
    pub constants: Vec<Box<[u8]>>,
    pub plan: Plan,
    pub program: Arc<dyn Program>,
    pub device: Device,
}

impl Definition {
    /// The variant with these values, one for each axis, or the reason why there is none.
    pub fn variant(&self, values: &[&str]) -> Result<&'static Variant> {
        if let Some(variant) = self.variants.iter().find(|variant| variant.values == values) {
            return Ok(variant);
        }
        let chosen = || self.axes.iter().zip(values);
        let matches = |pattern: Pattern| {
            pattern.iter().all(|(name, allowed)| {
                chosen().any(|(axis, value)| axis == name && allowed.contains(value))
            })
        };
        let rule = self
            .absent
            .iter()
            .find(|rule| matches(rule.when) && (rule.unless.is_empty() || !matches(rule.unless)));
        let label: Vec<String> =
            chosen().map(|(axis, value)| format!("{axis} = {value}")).collect();
        let reason = rule.map_or("the spec does not have these values", |rule| rule.reason);
        Err(self.error(format!("there is no variant with {}: {reason}", label.join(", "))))
    }
}

impl Kernel {
    /// Compiles the variant with these `values`, one for each axis as the spec writes it. A device
    /// compiles each variant once for each set of constants, and keeps the result on disk too.
    pub fn load(
        device: &Device,
        definition: &'static Definition,
        values: &[&str],
        constants: &Arguments<'_>,
    ) -> Result<Self> {
        let variant = definition.variant(values)?;
        check_support(device.info(), definition, variant)?;
        let constants = Constants::new(definition, variant, constants)?;
        let plan = Plan::new(definition, variant, &constants.numbers)?;
        if let Some(group) =
            plan.fixed_group.filter(|_| !grid::single_items(device.info(), definition))
        {
            grid::check_group(device.info(), device.info().max_group_size, group)
                .map_err(|problem| definition.error(problem))?;
        }
        let program = device.program(
            definition,
            &Source {
                name: definition.name,
                entry: definition.entry,
                variant,
                contract: definition.contract,
                group: plan.fixed_group,
                groups_per_unit: plan.groups_per_unit,
                preamble: &constants.preamble,
                constants: &constants.bytes,
            },
        )?;
        let free_group =
            grid::default_group(device.info(), program.max_group_size(), plan.range.len());
        let constants = constants.bytes.into_iter().map(Box::from).collect();
        Ok(Self {
            loaded: Arc::new(Loaded {
                definition,
                variant,
                constants,
                plan,
                program,
                device: device.clone(),
            }),
            free_group,
        })
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.loaded.device
    }

    /// The kernel's description.
    pub fn definition(&self) -> &'static Definition {
        self.loaded.definition
    }

    /// The variant that was loaded, with its source text.
    pub fn variant(&self) -> &'static Variant {
        self.loaded.variant
    }

    /// The most work-items that a group of this variant can have on this device.
    pub fn max_group_size(&self) -> usize {
        self.loaded.program.max_group_size()
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} on {}", self.definition().name, self.variant().values, self.device())
    }
}

/// Refuses a variant that the device cannot run.
fn check_support(device: &DeviceInfo, definition: &Definition, variant: &Variant) -> Result<()> {
    let backend = device.backend;
    let missing = match backend {
        BackendKind::Host => variant
            .host
            .is_none()
            .then_some("its spec says `host = \"none\"`, so it runs on GPUs only"),
        BackendKind::OpenCl => {
            variant.opencl.is_empty().then_some("it was generated without `opencl`")
        }
        BackendKind::Hip => variant.hip.is_empty().then_some("it was generated without `hip`"),
    };
    if let Some(reason) = missing {
        return Err(definition.error(format!("it cannot run on `{backend}`: {reason}")));
    }
    let constants = definition.constants.iter().map(|constant| (constant.name, constant.ty));
    for (name, ty) in definition.args.iter().map(|arg| (arg.name, arg.ty)).chain(constants) {
        let scalar = Layout::of(ty, definition, variant)?.scalar;
        if !device.f64 && scalar.is_some_and(|scalar| scalar.name == "f64") {
            return Err(
                definition.argument_error(name, format!("it is f64, which {device} does not have"))
            );
        }
    }
    Ok(())
}

/// The constants of one `load`, in each form that is needed.
#[derive(Default)]
struct Constants<'a> {
    bytes: Vec<&'a [u8]>,
    numbers: Vec<Number>,
    preamble: String,
}

impl<'a> Constants<'a> {
    fn new(definition: &Definition, variant: &Variant, given: &Arguments<'a>) -> Result<Self> {
        let (wanted, count) = (definition.constants.len(), given.entries.len());
        if count != wanted {
            return Err(definition.error(format!("it has {wanted} constants, but got {count}")));
        }
        let mut all = Self::default();
        for (constant, entry) in definition.constants.iter().zip(&given.entries) {
            let layout = Layout::of(constant.ty, definition, variant)?;
            let wrong =
                || definition.argument_error(constant.name, "the constant has another type");
            let Entry::Value(bytes) = *entry else { return Err(wrong()) };
            let number = layout.number(bytes).ok_or_else(wrong)?;
            let literal =
                layout.scalar.and_then(|scalar| scalar.literal(number)).ok_or_else(wrong)?;
            all.preamble += &define_constant(constant.name, &literal);
            all.bytes.push(bytes);
            all.numbers.push(number);
        }
        Ok(all)
    }
}

#[cfg(all(test, feature = "vector", feature = "host"))]
mod tests {
    use super::*;
    use crate::kernels::vector::elementwise::{Kind, Map};

    #[test]
    fn f64_on_a_device_without_it_names_the_kernel_and_the_argument() -> Result<()> {
        let host = Device::open("host")?;
        let info = DeviceInfo { f64: false, ..host.info().clone() };
        let check = |kernel: &Kernel| check_support(&info, kernel.definition(), kernel.variant());
        check(Map::<f32>::load(&host, Kind::Scale)?.kernel())?;
        let message =
            check(Map::<f64>::load(&host, Kind::Scale)?.kernel()).unwrap_err().to_string();
        assert!(message.contains("elementwise::map`") && message.contains("`z`"), "{message}");
        assert!(message.contains("it is f64, which host"), "{message}");
        Ok(())
    }
}
