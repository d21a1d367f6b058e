//! Matrices from faer and sprs.

use kernelsmith::Result;
use kernelsmith::sparse::Csr;

/// Not square, with an empty row, a duplicate and an explicit zero.
const TRIPLETS: [(usize, usize, f64); 5] =
    [(2, 3, 4.0), (0, 1, 1.0), (2, 0, 0.0), (0, 0, -2.0), (2, 3, 0.5)];

#[cfg(feature = "faer")]
#[test]
fn from_faer() -> Result<()> {
    use faer::sparse::{
        SparseColMat, SparseColMatRef, SparseRowMat, SymbolicSparseColMatRef, Triplet,
    };

    let expected = Csr::from_triplets(3, 4, &TRIPLETS)?;
    let triplets = TRIPLETS.map(|(i, j, value)| Triplet::new(i, j, value));
    let by_columns = SparseColMat::try_new_from_triplets(3, 4, &triplets).unwrap();
    assert_eq!(Csr::try_from(&by_columns)?, expected);
    assert_eq!(Csr::try_from(by_columns.as_ref())?, expected);
    let by_rows = SparseRowMat::try_new_from_triplets(3, 4, &triplets).unwrap();
    assert_eq!(Csr::try_from(&by_rows)?, expected);

    // The first column is out of order, and has room for a third entry.
    let (starts, lengths, rows) = ([0u32, 3, 4], [2, 1], [2, 0, 1, 1]);
    let pattern =
        SymbolicSparseColMatRef::new_unsorted_checked(3, 2, &starts, Some(&lengths), &rows);
    let loose = SparseColMatRef::new(pattern, &[1.0f32, 2.0, f32::NAN, 3.0]);
    assert!(Csr::try_from(loose)?.triplets().eq([(0, 0, 2.0), (1, 1, 3.0), (2, 0, 1.0)]));
    assert!(Csr::try_from(loose.transpose())?.triplets().eq([
        (0, 0, 2.0),
        (0, 2, 1.0),
        (1, 1, 3.0)
    ]));
    Ok(())
}

#[cfg(feature = "sprs")]
#[test]
fn from_sprs() -> Result<()> {
    use sprs::{CsMat, CsMatI, TriMat};

    let expected = Csr::from_triplets(3, 4, &TRIPLETS)?;
    let mut triplets = TriMat::new((3, 4));
    TRIPLETS.into_iter().for_each(|(i, j, value)| triplets.add_triplet(i, j, value));
    let (by_rows, by_columns): (CsMat<f64>, CsMat<f64>) = (triplets.to_csr(), triplets.to_csc());
    assert_eq!(Csr::try_from(&triplets)?, expected);
    assert_eq!(Csr::try_from(&by_rows)?, expected);
    assert_eq!(Csr::try_from(&by_columns.view())?, expected);
    // These rows start in the middle of the storage.
    assert!(Csr::try_from(&by_rows.slice_outer(1..3))?.triplets().eq([(1, 0, 0.0), (1, 3, 4.5)]));

    let narrow = CsMatI::<f32, u16, i32>::new((1, 9), vec![0, 1], vec![8], vec![1.5]);
    assert!(Csr::try_from(&narrow)?.triplets().eq([(0, 8, 1.5)]));
    let error = Csr::try_from(&TriMat::<f64>::new((1, 1 << 31))).unwrap_err();
    assert!(error.to_string().contains("2147483648 columns"), "{error}");
    Ok(())
}
