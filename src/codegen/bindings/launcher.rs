//! A kernel's typed launcher, with the structs of its arguments and constants.

use super::super::signature::{Signature, Type};
use super::super::spec::{Access, Arg, Bound, Kind, camel_case, rust_field, rust_type};
use super::writer::{Writer, emit, generics, slice};
use super::{axes, definition};

pub(super) struct Launcher<'a> {
    signature: &'a Signature<'a>,
    name: String,
}

impl<'a> Launcher<'a> {
    pub fn new(signature: &'a Signature<'a>) -> Self {
        Self { signature, name: camel_case(&signature.kernel.name.text) }
    }

    /// The names of the types that it defines.
    pub fn type_names(&self) -> Vec<String> {
        let constants = (!self.signature.constants.is_empty()).then_some("Constants");
        ["", "Args"]
            .into_iter()
            .chain(constants)
            .map(|suffix| format!("{}{suffix}", self.name))
            .collect()
    }

    /// How it is called, on two lines.
    pub fn summary(&self) -> String {
        let fields: Vec<String> = self
            .fields()
            .map(|(arg, ty)| {
                format!("{}: {}", rust_field(&arg.name.text), self.field_type(arg, *ty))
            })
            .collect();
        let (name, types) = (&self.name, generics(self.parameters(|_| true)));
        let path = if types.is_empty() { name.clone() } else { format!("{name}::{types}") };
        let call =
            format!("{}fn launch(&self, {name}Args {{ {} }})", self.safety(), fields.join(", "));
        format!("{path}::load({})\n{call}", self.load_parameters())
            .replace("'a ", "")
            .replace("ks::", "")
    }

    pub fn write(&self, out: &mut Writer) {
        let Signature { kernel, axes, .. } = self.signature;
        let (name, parameters) = (&self.name, self.parameters(|_| true));
        out.doc(kernel.doc.as_ref().unwrap_or(&format!("The kernel `{}`.", kernel.name.text)));
        emit!(
            out,
            "#[derive(Clone, Debug)]\npub struct {name}{} {{\nkernel: ks::device::Kernel,",
            generics(parameters.clone())
        );
        emit!(
            out,
            "types: ::core::marker::PhantomData<({})>,\n}}",
            parameters.iter().map(|name| format!("{name},")).collect::<String>()
        );
        self.write_args(out);
        self.write_constants(out);

        let bounds = axes
            .iter()
            .filter(|axis| axis.is_type())
            .map(|axis| format!("{}: {}", camel_case(&axis.name.text), axes::bound(axis)));
        emit!(out, "\nimpl{} {name}{} {{", generics(bounds), generics(parameters));
        emit!(out, "/// The kernel's description, with the source of each variant.");
        emit!(
            out,
            "pub const DEFINITION: &'static def::Definition = &{};",
            definition::static_name(self.signature)
        );
        self.write_load(out);
        self.write_call(
            out,
            "launch",
            "&self",
            "()",
            "Checks the arguments, and queues the kernel on its device.",
        );
        if !kernel.tune.is_empty() {
            let doc = "Switches to the fastest candidate for these arguments, whose data stays as it is.\nSee `kernelsmith::device::Kernel::tune`.";
            self.write_call(out, "tune", "&mut self", "ks::device::Tuning", doc);
        }
        emit!(
            out,
            "\n/// The untyped kernel behind this launcher.\npub fn kernel(&self) -> &ks::device::Kernel {{\n&self.kernel\n}}\n}}"
        );
    }

    /// The generic parameters: the type axes that `wanted` accepts, by index.
    fn parameters(&self, wanted: impl Fn(usize) -> bool) -> Vec<String> {
        let axes = self.signature.axes.iter().enumerate();
        axes.filter(|(index, axis)| axis.is_type() && wanted(*index))
            .map(|(_, axis)| camel_case(&axis.name.text))
            .collect()
    }

    fn parameters_of(&self, types: &[Type<'_>]) -> Vec<String> {
        self.parameters(|index| {
            types.iter().any(|ty| matches!(ty, Type::Axis(axis, _) if *axis == index))
        })
    }

    fn rust_type(&self, ty: Type<'_>) -> String {
        match ty {
            Type::Scalar(scalar, lanes) => rust_type(scalar.name, lanes),
            Type::Axis(axis, lanes) => {
                rust_type(&camel_case(&self.signature.axes[axis].name.text), lanes)
            }
            Type::Struct(shared) => shared.name.text.clone(),
        }
    }

    /// The arguments that a caller gives.
    fn fields(&self) -> impl Iterator<Item = &(&'a Arg, Type<'a>)> {
        self.signature.args.iter().filter(|(arg, _)| !matches!(arg.kind, Kind::Local(_)))
    }

    fn field_type(&self, arg: &Arg, ty: Type<'_>) -> String {
        let element = self.rust_type(ty);
        let Kind::Buffer { access, count, .. } = &arg.kind else { return element };
        let (borrow, needs) =
            if *access == Access::Read { ("&'a ", "Readable") } else { ("&'a mut ", "Writable") };
        let one = format!("{borrow}dyn ks::{needs}<{element}>");
        if count.is_some() { format!("{borrow}[{one}]") } else { one }
    }

    fn args_type(&self, lifetime: &str) -> String {
        let borrows = self.fields().any(|(arg, _)| matches!(arg.kind, Kind::Buffer { .. }));
        let types: Vec<Type<'_>> = self.fields().map(|(_, ty)| *ty).collect();
        format!(
            "{}Args{}",
            self.name,
            generics(
                borrows.then(|| lifetime.to_owned()).into_iter().chain(self.parameters_of(&types))
            )
        )
    }

    fn constants_type(&self) -> String {
        let types: Vec<Type<'_>> = self.signature.constants.iter().map(|(_, ty)| *ty).collect();
        format!("{}Constants{}", self.name, generics(self.parameters_of(&types)))
    }

    fn write_args(&self, out: &mut Writer) {
        emit!(
            out,
            "\n/// The arguments of [`{}`].\npub struct {} {{",
            self.name,
            self.args_type("'a")
        );
        for (arg, ty) in self.fields() {
            arg.doc.iter().for_each(|doc| out.doc(doc));
            match &arg.kind {
                Kind::Buffer { access, len, count } => {
                    out.doc(&buffer_doc(*access, len.as_ref(), count.as_ref()))
                }
                _ if arg.doc.is_none() => out.doc(&format!("The value `{}`.", arg.name.text)),
                _ => {}
            }
            emit!(out, "pub {}: {},", rust_field(&arg.name.text), self.field_type(arg, *ty));
        }
        emit!(out, "}}");
    }

    fn write_constants(&self, out: &mut Writer) {
        if self.signature.constants.is_empty() {
            return;
        }
        emit!(
            out,
            "\n/// The constants of [`{}`]. A GPU compiles the kernel once for each set of them.",
            self.name
        );
        emit!(
            out,
            "#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {} {{",
            self.constants_type()
        );
        for (constant, ty) in &self.signature.constants {
            out.doc(
                constant.doc.as_ref().unwrap_or(&format!("The constant `{}`.", constant.name.text)),
            );
            emit!(out, "pub {}: {},", constant.name.text, self.rust_type(*ty));
        }
        emit!(out, "}}");
    }

    fn load_parameters(&self) -> String {
        let axes = self.signature.axes.iter().filter(|axis| !axis.is_type());
        let axes = axes.map(|axis| {
            format!(", {}: {}", parameter_name(&axis.name.text), camel_case(&axis.name.text))
        });
        let constants = (!self.signature.constants.is_empty())
            .then(|| format!(", constants: {}", self.constants_type()));
        format!("device: &ks::Device{}", axes.chain(constants).collect::<String>())
    }

    fn write_load(&self, out: &mut Writer) {
        let values = slice(self.signature.axes.iter().map(|axis| match axis.is_type() {
            true => format!("{}::NAME", camel_case(&axis.name.text)),
            false => format!("{}.name()", parameter_name(&axis.name.text)),
        }));
        emit!(
            out,
            "\n/// Makes a variant ready to launch on `device`, compiling it there if need be."
        );
        emit!(out, "pub fn load({}) -> ks::Result<Self> {{", self.load_parameters());
        write_list(
            out,
            self.signature
                .constants
                .iter()
                .map(|(constant, _)| format!("value(&constants.{})", constant.name.text))
                .collect(),
        );
        emit!(
            out,
            "let kernel = ks::device::Kernel::load(device, Self::DEFINITION, {values}, &arguments)?;"
        );
        emit!(out, "Ok(Self {{ kernel, types: ::core::marker::PhantomData }})\n}}");
    }

    fn safety(&self) -> &'static str {
        if self.signature.kernel.safe { "" } else { "unsafe " }
    }

    /// A method that hands the arguments to the untyped kernel's method of the same name.
    fn write_call(&self, out: &mut Writer, method: &str, receiver: &str, result: &str, doc: &str) {
        let kernel = self.signature.kernel;
        emit!(out, "");
        out.doc(doc);
        if !kernel.requires.is_empty() {
            let conditions: Vec<String> =
                kernel.requires.iter().map(|condition| format!("`{}`", condition.text)).collect();
            emit!(out, "///\n/// It requires {}.", conditions.join(" and "));
        }
        if !kernel.safe {
            emit!(
                out,
                "///\n/// # Safety\n/// The spec does not say `safe = true`. With these arguments, the body must have no access out of"
            );
            emit!(out, "/// bounds, race, divergent barrier or zero divisor.");
        }
        emit!(
            out,
            "pub {}fn {method}({receiver}, args: {}) -> ks::Result<{result}> {{",
            self.safety(),
            self.args_type("'_")
        );
        let calls = self.fields().map(|(arg, _)| match (&arg.kind, rust_field(&arg.name.text)) {
            (Kind::Buffer { access, count, .. }, field) => {
                let verb = if *access == Access::Read { "read" } else { "write" };
                format!("{verb}{}(args.{field})", if count.is_some() { "_each" } else { "" })
            }
            (_, field) => format!("value(&args.{field})"),
        });
        write_list(out, calls.collect());
        let promise = if kernel.safe {
            "the spec says `safe = true`"
        } else {
            "the caller answers for the body"
        };
        emit!(
            out,
            "// SAFETY: the types are those of the spec, and {promise}.\nunsafe {{ self.kernel.{method}(&arguments) }}\n}}"
        );
    }
}

fn write_list(out: &mut Writer, calls: Vec<String>) {
    emit!(
        out,
        "let {}arguments = ks::device::Arguments::new();",
        if calls.is_empty() { "" } else { "mut " }
    );
    calls.iter().for_each(|call| emit!(out, "arguments.{call};"));
}

/// An axis as a parameter of `load`, apart from the names that are taken there.
fn parameter_name(axis: &str) -> String {
    format!("{axis}{}", if matches!(axis, "device" | "constants" | "arguments") { "_" } else { "" })
}

fn buffer_doc(access: Access, len: Option<&Bound>, count: Option<&Bound>) -> String {
    let verb = match access {
        Access::Read => "Read",
        Access::Write => "Written",
        Access::ReadWrite => "Read and written",
        Access::Scratch => "Scratch",
    };
    let amount = |bound: &Bound, loose: &str| {
        format!("{}`{}`", if bound.exact { "" } else { loose }, bound.formula.text)
    };
    let elements = len.map_or("any number of".to_owned(), |len| amount(len, "at least "));
    let buffers = count.map(|count| format!("{} buffers, each of ", amount(count, "1 to ")));
    format!("{verb}: {}{elements} elements.", buffers.unwrap_or_default())
}
