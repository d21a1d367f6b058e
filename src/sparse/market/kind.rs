//! The words of a file's first line.

use std::fmt;

/// How a file lists its entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// Each with its row and column.
    #[default]
    Coordinate,
    /// All of them, column by column.
    Array,
}

/// What a file's values are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// Floating-point numbers.
    #[default]
    Real,
    /// Integers of up to 64 bits.
    Integer,
    /// There are none: each entry reads as 1.
    Pattern,
}

/// Which entries a file leaves out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symmetry {
    /// None.
    #[default]
    General,
    /// Those above the diagonal, which equal their mirror images. A real `hermitian` file is this too.
    Symmetric,
    /// Those above the diagonal, which are the negatives of their mirror images.
    SkewSymmetric,
}

/// The form of a file. The default is `coordinate real general`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kind {
    /// How it lists its entries.
    pub layout: Layout,
    /// What its values are.
    pub field: Field,
    /// Which entries it leaves out.
    pub symmetry: Symmetry,
}

// The first word for a value is the one that is written.
pub(super) const LAYOUTS: &[(&str, Layout)] =
    &[("coordinate", Layout::Coordinate), ("array", Layout::Array)];
pub(super) const FIELDS: &[(&str, Field)] = &[
    ("real", Field::Real),
    ("double", Field::Real),
    ("integer", Field::Integer),
    ("unsigned-integer", Field::Integer),
    ("pattern", Field::Pattern),
];
pub(super) const SYMMETRIES: &[(&str, Symmetry)] = &[
    ("general", Symmetry::General),
    ("symmetric", Symmetry::Symmetric),
    ("skew-symmetric", Symmetry::SkewSymmetric),
    ("hermitian", Symmetry::Symmetric),
];

impl Symmetry {
    /// The entry above the diagonal, for this one below it.
    #[inline]
    pub(super) fn mirror<T: crate::Real>(self, value: T) -> T {
        if self == Self::SkewSymmetric { -value } else { value }
    }

    /// The first row that an array lists of this column.
    pub(super) fn first_row(self, column: usize) -> usize {
        match self {
            Self::General => 0,
            Self::Symmetric => column,
            Self::SkewSymmetric => column + 1,
        }
    }

    /// How many values an array of this shape lists. Its rows times its columns must be a `usize`.
    pub(super) fn listed(self, rows: usize, cols: usize) -> usize {
        match self {
            Self::General => rows * cols,
            Self::Symmetric => (rows * cols + rows) / 2,
            Self::SkewSymmetric => (rows * cols - rows) / 2,
        }
    }
}

impl Kind {
    /// Refuses a form that a matrix of this shape cannot have.
    pub(super) fn check(self, rows: usize, cols: usize) -> Result<(), String> {
        if self.layout == Layout::Array && self.field == Field::Pattern {
            Err("an array has values, so it cannot be a pattern".into())
        } else if self.symmetry != Symmetry::General && rows != cols {
            let symmetry = word(SYMMETRIES, self.symmetry);
            Err(format!("a {symmetry} matrix must be square, but this one is {rows} x {cols}"))
        } else {
            Ok(())
        }
    }
}

fn word<W: PartialEq>(words: &[(&'static str, W)], wanted: W) -> &'static str {
    words.iter().find(|(_, value)| *value == wanted).map_or("", |(word, _)| word)
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (layout, field) = (word(LAYOUTS, self.layout), word(FIELDS, self.field));
        write!(f, "{layout} {field} {}", word(SYMMETRIES, self.symmetry))
    }
}
