//! The properties of MIS-2 aggregates, on seeded random graphs.

use kernelsmith::amg::{Aggregates, Options};
use kernelsmith::{Device, Result, device_test};

use crate::problems::{anisotropic, random, truss};
use crate::support::upload;

fn check(Aggregates { neighbours, roots, labels, .. }: &Aggregates) {
    let within_two = |node: usize| {
        let far = neighbours[node].iter().flat_map(|&near| &neighbours[near]);
        neighbours[node].iter().chain(far).copied().chain([node])
    };
    let mut sizes = vec![0; roots.len()];
    for (node, label) in labels.iter().enumerate() {
        let is_root = |other: &usize| roots.binary_search(other).is_ok();
        let mut near_roots = within_two(node).filter(is_root);
        if is_root(&node) {
            assert!(near_roots.all(|root| root == node), "root {node} is near another");
        } else if !neighbours[node].is_empty() {
            let own = roots[label.unwrap_or_else(|| panic!("node {node} is in no aggregate"))];
            assert!(near_roots.any(|root| root == own), "node {node} is far from its root");
        }
        label.iter().for_each(|&label| sizes[label] += 1);
    }
    for (label, &root) in roots.iter().enumerate() {
        assert!(labels[root] == Some(label) && sizes[label] >= 2, "aggregate {label} is not whole");
    }
}

device_test! {
    fn are_independent_complete_and_never_empty(
        device: &Device,
        #[values(true, false)] symmetric: bool,
    ) -> Result<()> {
        let mut found = 0;
        for seed in 0..24 {
            let a = random(1 + 5 * (seed * seed) as usize, seed, symmetric);
            let options = Options { threshold: [0.0, 0.25, 0.6][seed as usize % 3], ..Options::default() };
            let aggregates = Aggregates::new(&upload::<f32>(device, &a)?, options)?;
            check(&aggregates);
            found += aggregates.roots.len();
            // Without a threshold, every coupling counts in both directions.
            let mut couplings = a.triplets().filter(|&(i, j, _)| i != j && options.threshold == 0.0);
            assert!(couplings.all(|(i, j, _)| aggregates.neighbours[j].contains(&i)));
        }
        assert!(found > 1000, "{found}");
        Ok(())
    }

    fn follow_the_strong_axis(device: &Device) -> Result<()> {
        let aggregates = Aggregates::new(&upload::<f32>(device, &anisotropic(20, 0))?, Options::default())?;
        check(&aggregates);
        for (node, label) in aggregates.labels.iter().enumerate() {
            assert_eq!(aggregates.roots[label.unwrap()] / 20, node / 20);
        }
        Ok(())
    }

    fn hold_whole_nodes(device: &Device) -> Result<()> {
        let (a, points) = truss([9, 4, 3]);
        let options = Options { block_size: 3, ..Options::default() };
        let aggregates = Aggregates::new(&upload::<f32>(device, &a)?, options)?;
        check(&aggregates);
        assert!(aggregates.labels.len() == points.len() && aggregates.labels.iter().all(Option::is_some));
        Ok(())
    }
}
