fn main() -> Result<(), kernelsmith::codegen::Error> {
    kernelsmith::codegen::generate("kernel-specs")
}
