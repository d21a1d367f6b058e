use kernelsmith::codegen::handlebars::handlebars_helper;
use kernelsmith::codegen::{Builder, Error};

handlebars_helper!(square: |x: i64| x * x);

fn main() -> Result<(), Error> {
    Builder::new("kernel-specs").helper("square", square).generate()
}
