//! Every stage, on systems that are small enough for a simulator. `.ci/oclgrind` runs only these.

use kernelsmith::amg::{Aggregation, Amg, Cycle, Options};
use kernelsmith::krylov::Method;
use kernelsmith::sparse::{Format, Matrix};
use kernelsmith::{Device, Result, device_test};

use crate::problems::{convection, model, truss};
use crate::product::{check, scattered};
use crate::support::{System, upload};

fn options() -> Options {
    Options { coarsest_rows: 8, ..Options::default() }
}

device_test! {
    fn a_nonsymmetric_system_is_solved(device: &Device) -> Result<()> {
        let a = convection(7, 3.0);
        assert!(System::ones(&a, 1e-3).by(Method::Bicgstab).iterations::<f32>(device, options())? <= 4);
        Ok(())
    }

    fn a_sliced_system_is_solved_after_a_refresh(device: &Device) -> Result<()> {
        let a = model("5:8");
        let matrix = Matrix::with_format(device, &a.clone().cast::<f32>(), Format::SlicedEll)?;
        let options = Options { aggregation: Aggregation::Plain, cycle: Cycle::K, coarsest_rows: 4, ..options() };
        let mut amg = Amg::new(&matrix, options)?;
        amg.refresh(&matrix)?;
        assert!(System::ones(&a, 1e-3).iterations_with(&matrix, &mut amg)? <= 6);
        Ok(())
    }

    fn blocks_are_coarsened(device: &Device) -> Result<()> {
        let amg = Amg::new(&upload::<f32>(device, &truss([5, 2]).0)?, Options { block_size: 2, ..options() })?;
        let levels = amg.summary().levels;
        assert!(levels.len() == 2 && levels[1].rows % 2 == 0, "{levels:?}");
        Ok(())
    }

    fn a_long_row_is_multiplied(device: &Device) -> Result<()> {
        check(device, &scattered::<f32>(2, 2, |_| 4), &scattered(2, 2500, |row| 1 + 2600 * row))
    }
}
