//! The choices that pick a kernel variant.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// An enum whose values are named as on an axis of the spec.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident, $what:literal {
        $($(#[$value_doc:meta])* $value:ident = $text:literal,)+
    } $($(#[$custom_doc:meta])* $custom:ident)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$value_doc])* $value,)+
            $($(#[$custom_doc])* $custom(&'static str),)?
        }

        impl $name {
            /// The built-in values.
            pub const ALL: &[Self] = &[$(Self::$value),+];

            /// Its name in the spec and on the command line.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$value => $text,)+
                    $(Self::$custom(name) => name,)?
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                let found = Self::ALL.iter().find(|value| value.name().eq_ignore_ascii_case(text));
                found.copied().ok_or_else(|| {
                    let known = [$($text),+].join(", ");
                    Error::Invalid(format!("unknown {} `{text}`; the choices are {known}", $what))
                })
            }
        }
    };
}

choice! {
    /// The set of velocities.
    Lattice, "lattice" {
        /// A fluid in two dimensions.
        D2Q9 = "d2q9",
        /// A fluid in three dimensions.
        D3Q19 = "d3q19",
        /// A fluid in three dimensions, with less anisotropy at high Reynolds numbers.
        D3Q27 = "d3q27",
        /// A scalar that is carried along and diffuses, in three dimensions.
        D3Q7 = "d3q7",
    }
    /// A table of your own spec; see [`Kernels`](super::Kernels).
    Custom
}

choice! {
    /// How populations relax towards equilibrium.
    Collision, "collision" {
        /// One relaxation time.
        Bgk = "bgk",
        /// Two relaxation times, which keeps walls in place at any viscosity.
        Trt = "trt",
        /// Drops all moments beyond the second. The fused pattern then stores just those.
        Regularized = "regularized",
    }
    /// A partial of your own spec; see [`Kernels`](super::Kernels).
    Custom
}

choice! {
    /// The numbers in memory.
    Storage, "storage" {
        /// Half the memory of `F32`, with arithmetic in `f32`.
        F16 = "f16",
        /// The default.
        F32 = "f32",
        /// Arithmetic in `f64` too.
        F64 = "f64",
    }
}

choice! {
    /// How populations stream through memory.
    Pattern, "pattern" {
        /// Two grids; each cell pulls from its neighbours.
        Ab = "ab",
        /// One grid; even and odd steps differ.
        Aa = "aa",
        /// One grid; each population's array shifts between steps.
        Sss = "sss",
        /// Two grids; several steps in each pass over memory.
        Fused = "fused",
    }
}

choice! {
    /// Where a cell's populations lie.
    Layout, "layout" {
        /// Structure of arrays.
        Soa = "soa",
        /// Array of structures. Needs the feature `lbm-aos`.
        Aos = "aos",
    }
}

choice! {
    /// The axis that runs fastest in memory.
    Order, "order" {
        /// The first axis.
        X = "x",
        /// The last axis: y in two dimensions. Needs the feature `lbm-z-fastest`.
        Z = "z",
    }
}

choice! {
    /// Which cells get a work-item.
    Dispatch, "dispatch" {
        /// All of them.
        Domain = "domain",
        /// The fluid cells, through a list. Needs the feature `lbm-lists`.
        List = "list",
    }
}

impl Storage {
    /// The bytes of one stored value.
    pub const fn bytes(self) -> usize {
        match self {
            Self::F16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// The type of the arithmetic.
    pub(super) const fn real(self) -> Self {
        match self {
            Self::F16 => Self::F32,
            other => other,
        }
    }
}

impl Pattern {
    pub(super) const fn grids(self) -> usize {
        match self {
            Self::Ab | Self::Fused => 2,
            Self::Aa | Self::Sss => 1,
        }
    }
}
