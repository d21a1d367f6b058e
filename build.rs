//! Generates the kernel library, and tells outside crates' build scripts what they need to know.

// Every family stands on `vector`. Without it there is nothing to generate, or to compile here.
#[cfg(feature = "vector")]
#[path = "src"]
#[allow(dead_code, unused_imports, reason = "the library uses the rest")]
mod library {
    pub mod codegen;
    pub mod formula;
    pub mod limits;
    pub mod scalar;
}
#[cfg(feature = "vector")]
use library::{codegen, formula, limits, scalar};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let enabled = [
        ("host", cfg!(feature = "host")),
        ("opencl", cfg!(feature = "opencl")),
        ("hip", cfg!(feature = "hip")),
    ];
    let backends = enabled
        .iter()
        .filter(|(_, on)| *on)
        .map(|(name, _)| *name)
        .collect::<Vec<&str>>()
        .join(",");
    println!("cargo::metadata=backends={backends}");
    println!("cargo::metadata=specs={}/kernel-specs", std::env::var("CARGO_MANIFEST_DIR")?);
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "vector")]
    codegen::Builder::new("kernel-specs").library("kernel-specs").backends(&backends).generate()?;
    Ok(())
}
