//! The variants behind features against the serial reference, in a set in which any two values of
//! different axes meet.

#[path = "../../../lbm/cases.rs"]
#[allow(dead_code, reason = "the library's own tests use the rest")]
mod cases;
#[path = "../../../lbm/reference.rs"]
#[allow(dead_code, reason = "the library's own tests use the rest")]
mod reference;

use cases::{Flow, check, expected};
use kernelsmith::device::definition::Definition;
use kernelsmith::lbm::{Collision, Dispatch, Kernels, Lattice, Layout, Order, Pattern, Storage};
use kernelsmith::{Device, Result, device_test};

const STEP: &Definition = test_lbm_pairs::pairs::Step::<f32, f32>::DEFINITION;

#[test]
fn any_two_choices_meet() {
    fn names<T: ToString>(values: &[T]) -> Vec<String> {
        values.iter().map(T::to_string).collect()
    }
    let axes = [
        ("lattice", names(Lattice::ALL)),
        ("storage", names(Storage::ALL)),
        ("collision", names(Collision::ALL)),
        ("pattern", names(&[Pattern::Ab, Pattern::Aa, Pattern::Sss])),
        ("layout", names(Layout::ALL)),
        ("order", names(Order::ALL)),
        ("dispatch", names(Dispatch::ALL)),
    ];
    let place = |axis: &str| STEP.axes.iter().position(|&name| name == axis).unwrap();
    let choices = || {
        axes.iter()
            .flat_map(|(axis, values)| values.iter().map(|value| (place(axis), value.as_str())))
    };
    let pairs = choices().flat_map(|first| {
        choices().filter(move |second| first.0 < second.0).map(move |second| [first, second])
    });
    let meet = |pair: &[(usize, &str); 2]| {
        STEP.variants.iter().any(|it| pair.iter().all(|&(axis, value)| it.values[axis] == value))
    };
    let apart: Vec<[&str; 2]> =
        pairs.filter(|pair| !meet(pair)).map(|pair| pair.map(|choice| choice.1)).collect();
    assert_eq!(apart, [["d3q7", "regularized"], ["sss", "aos"]]);
}

device_test! {
    fn each_matches_the_reference(device: &Device, #[values(0, 1, 2)] part: usize) -> Result<()> {
        for (index, variant) in STEP.variants.iter().enumerate().skip(4 * part).take(4) {
            let &[lattice, storage, _, collision, pattern, layout, order, dispatch] = variant.values else {
                panic!("the axes have changed: {variant:?}");
            };
            let flow = if index % 4 == 0 { Flow::Tunnel } else { Flow::Cavity };
            let mut setup = flow.setup(lattice.parse()?, collision.parse()?, storage.parse()?);
            setup.pattern = Some(pattern.parse()?);
            (setup.layout, setup.order, setup.dispatch) = (layout.parse()?, order.parse()?, dispatch.parse()?);
            // SAFETY: it is the library's kernel, with other variants.
            setup.kernels = unsafe { Kernels::LIBRARY.with_step(STEP) };
            check(device, &setup, &expected(&setup))?;
        }
        Ok(())
    }
}
