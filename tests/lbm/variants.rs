//! The variants behind features, in a set in which any two values of different axes meet.

#![cfg(all(feature = "lbm-aos", feature = "lbm-lists", feature = "lbm-z-fastest"))]

use std::collections::HashSet;

use kernelsmith::kernels::lbm::solver::Step;
use kernelsmith::lbm::Setup;
use kernelsmith::{Device, Result, device_test};

use crate::cases::{Flow, check, expected};

type Values = &'static [&'static str];

/// Each pair of an axis and its value, with each other one.
fn pairs(values: Values) -> impl Iterator<Item = [(usize, &'static str); 2]> {
    (0..values.len()).flat_map(move |a| (0..a).map(move |b| [(a, values[a]), (b, values[b])]))
}

/// Greedily, the variant with the most pairs that have not met yet, until none is left.
fn pairwise_cover() -> Vec<Values> {
    let all = || Step::<f32, f32>::DEFINITION.variants.iter().map(|variant| variant.values);
    let mut unmet: HashSet<_> = all().flat_map(pairs).collect();
    let mut cover = Vec::new();
    while !unmet.is_empty() {
        let new = |values: &Values| pairs(values).filter(|pair| unmet.contains(pair)).count();
        let best = all().max_by_key(new).unwrap();
        pairs(best).for_each(|pair| _ = unmet.remove(&pair));
        cover.push(best);
    }
    cover
}

fn setup(values: Values, flow: Flow) -> Result<Setup> {
    let &[lattice, storage, _, collision, pattern, layout, order, dispatch] = values else {
        panic!("the axes have changed: {values:?}");
    };
    let mut setup = flow.setup(lattice.parse()?, collision.parse()?, storage.parse()?);
    setup.pattern = Some(pattern.parse()?);
    (setup.layout, setup.order, setup.dispatch) =
        (layout.parse()?, order.parse()?, dispatch.parse()?);
    Ok(setup)
}

device_test! {
    fn any_two_choices_work_together(device: &Device, #[values(0, 1, 2)] part: usize) -> Result<()> {
        let cover = pairwise_cover();
        assert!(cover.len() >= 12, "{cover:?}");
        for &values in cover.iter().skip(part).step_by(3) {
            let setup = setup(values, [Flow::Tunnel, Flow::Cavity, Flow::Tunnel][part])?;
            check(device, &setup, &expected(&setup))?;
        }
        Ok(())
    }
}
