//! What is written reads back bit for bit.

use std::fs;
use std::io;

use kernelsmith::sparse::Csr;
use kernelsmith::sparse::market::{self, Entries, Field, Kind, Layout, Symmetry};
use kernelsmith::sparse::model::unit_hash;
use kernelsmith::{Real, Result};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::{GENERAL, parse};

const SYMMETRIES: [Symmetry; 3] = [Symmetry::General, Symmetry::Symmetric, Symmetry::SkewSymmetric];

/// All NaNs count as one.
fn bits<T: Real>(value: T) -> Option<u64> {
    Some(value.to_f64()).filter(|value| !value.is_nan()).map(f64::to_bits)
}

fn survives<T: Real>(values: &[T], name: &str) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let same = |read: &[T]| read.iter().copied().map(bits).eq(values.iter().copied().map(bits));
    market::write_vector(&path, values)?;
    assert!(same(&market::read_vector(&path)?));
    let triplets: Vec<_> = values.iter().enumerate().map(|(at, &v)| (at / 3 * 2, at, v)).collect();
    let a = Csr::from_triplets(values.len() + 1, values.len(), &triplets)?;
    market::write_matrix(&path, &a)?;
    let read = market::read_matrix(&path)?;
    assert_eq!(
        (read.cols(), read.row_start(), read.columns()),
        (a.cols(), a.row_start(), a.columns())
    );
    assert!(same(read.values()));
    assert_eq!(fs::read(&path).unwrap().starts_with(&[0x1f, 0x8b]), name.ends_with(".gz"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    Ok(())
}

/// Writes a matrix that suits `kind`, with about this share of its entries, and reads it.
fn survives_as(kind: Kind, rows: usize, cols: usize, share: f64) -> Result<()> {
    let Kind { layout, field, symmetry } = kind;
    let cols = if symmetry == Symmetry::General { cols } else { rows };
    let entry = |(i, j): (usize, usize)| {
        let (low, high) = if symmetry == Symmetry::General { (i, j) } else { (i.min(j), i.max(j)) };
        let hash = unit_hash((low * 7919 + high + rows) as u64);
        let size = match field {
            Field::Real => hash - 0.3,
            Field::Integer => (hash * 2e6 - 1e5).round(),
            _ => 1.0,
        };
        let skew = symmetry == Symmetry::SkewSymmetric;
        (hash < share && !(skew && i == j)).then_some((
            i,
            j,
            if skew && i < j { -size } else { size },
        ))
    };
    let places = (0..rows).flat_map(|i| (0..cols).map(move |j| (i, j)));
    let a = Csr::from_triplets(rows, cols, &places.filter_map(entry).collect::<Vec<_>>())?;
    let file = tempfile::NamedTempFile::new().unwrap();
    market::write_matrix_as(file.path(), &a, kind)?;
    let entries = Entries::<f64>::read(file.path())?;
    assert_eq!((entries.kind(), entries.rows(), entries.cols()), (kind, rows, cols));
    let read = entries.into_csr()?;
    assert_eq!(read.entries(), if layout == Layout::Array { rows * cols } else { a.entries() });
    let nonzero = |a: &Csr<f64>| a.triplets().filter(|entry| entry.2 != 0.0).collect::<Vec<_>>();
    assert!(nonzero(&read) == nonzero(&a), "{kind}");
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 200, ..Default::default() })]

    #[test]
    fn any_values_survive(
        doubles in vec(proptest::num::f64::ANY, 0..40),
        singles in vec(proptest::num::f32::ANY, 0..40),
        name in select(&["a.mtx", "a.mtx.gz"][..]),
    ) {
        survives(&doubles, name)?;
        survives(&singles, name)?;
    }

    #[test]
    fn any_kind_survives(
        layout in select(&[Layout::Coordinate, Layout::Array][..]),
        field in select(&[Field::Real, Field::Integer, Field::Pattern][..]),
        symmetry in select(&SYMMETRIES[..]),
        (rows, cols, share) in (0..7usize, 0..7usize, 0.0..1.2),
    ) {
        prop_assume!((layout, field) != (Layout::Array, Field::Pattern));
        survives_as(Kind { layout, field, symmetry }, rows, cols, share)?;
    }

    /// The quick path takes lines with plain blanks, and a no-break space forces the careful one.
    #[test]
    fn both_paths_agree_on_any_line(
        field in select(&["real", "integer", "pattern"][..]),
        lines in vec("[0-9]{1,2} [-+]?[0-9]{1,2}( [-+]?[0-9]{0,17}[.]?[0-9]?([eD][-+]?[0-9]{0,3})?)? ?", 20),
    ) {
        for line in lines {
            let read = |end: &str| {
                let banner = GENERAL.replace("real", field);
                let read = parse::<f64>(format!("{banner}90 90 1\n{line}{end}\n% the last line"));
                read.map_err(|error| error.to_string())
            };
            prop_assert_eq!(read(""), read("\u{a0}"));
        }
    }
}

#[test]
fn files_of_many_blocks_survive() -> Result<()> {
    let values: Vec<f64> = (0..100_000).map(|at| (600.0 * unit_hash(at) - 300.0).exp()).collect();
    survives(&values, "a.mtx")?;
    survives(&values, "a.mtx.gz")?;
    for layout in [Layout::Coordinate, Layout::Array] {
        for symmetry in SYMMETRIES {
            survives_as(Kind { layout, symmetry, ..Kind::default() }, 450, 301, 0.9)?;
        }
    }
    Ok(())
}

#[test]
fn a_failed_write_leaves_the_old_file() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mtx");
    let a = Csr::from_triplets(2, 2, &[(0, 1, 0.5), (1, 0, 2.0)])?;
    market::write_matrix(&path, &a)?;
    for (kind, cause) in [
        (Kind { symmetry: Symmetry::Symmetric, ..Kind::default() }, "mirror image"),
        (Kind { field: Field::Integer, ..Kind::default() }, "0.5, which is no 64-bit integer"),
    ] {
        let error = market::write_matrix_as(&path, &a, kind).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let halfway = kernelsmith::file::replace(&path, |output| {
        output.write_all(&[0; 100_000]).and(Err(io::ErrorKind::StorageFull.into()))
    });
    assert!(halfway.is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), format!("{GENERAL}2 2 2\n1 2 0.5\n2 1 2.0\n"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_link_and_permissions_stay() -> Result<()> {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["x.mtx", "link.mtx"].map(|name| folder.path().join(name));
    fs::write(&file, "").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    market::write_vector(&link, &[1.5])?;
    assert_eq!(market::read_vector::<f64>(&file)?, [1.5]);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    Ok(())
}
