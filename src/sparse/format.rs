//! The ways to store a matrix on a device.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// How a [`Matrix`](super::Matrix) is stored. Every format holds exactly the values that it was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Chosen from the lengths of the rows, their offsets and the device.
    #[default]
    Auto,
    /// Compressed rows, with several lanes to a row.
    Csr,
    /// Compressed rows, where short rows are streamed in blocks and long ones are shared by groups.
    AdaptiveCsr,
    /// A row and a column for each entry.
    Coo,
    /// Rows padded to the longest. It is refused where that would more than double a large matrix.
    Ell,
    /// Slices of 32 rows. Where it can, it has 16-bit columns, or shares column offsets across a slice
    /// and then reads only half of a symmetric matrix.
    SlicedEll,
    /// Rows padded to the median length, with the rest of longer ones as in `Coo`.
    Hyb,
}

impl Format {
    /// Every format but `Auto`.
    pub const EXPLICIT: [Self; 6] =
        [Self::Csr, Self::AdaptiveCsr, Self::Coo, Self::Ell, Self::SlicedEll, Self::Hyb];

    /// Its name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Csr => "csr",
            Self::AdaptiveCsr => "adaptive-csr",
            Self::Coo => "coo",
            Self::Ell => "ell",
            Self::SlicedEll => "sliced-ell",
            Self::Hyb => "hyb",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        by_name("format", name, &[&[Self::Auto][..], &Self::EXPLICIT].concat())
    }
}

/// The one of `choices` that is displayed as `name`.
pub(crate) fn by_name<C: Copy + fmt::Display>(kind: &str, name: &str, choices: &[C]) -> Result<C> {
    let names: Vec<String> = choices.iter().map(C::to_string).collect();
    match names.iter().position(|known| known.eq_ignore_ascii_case(name)) {
        Some(index) => Ok(choices[index]),
        None => Err(Error::Invalid(format!(
            "there is no {kind} `{name}`; the choices are {}",
            names.join(", ")
        ))),
    }
}
