//! The types that buffers hold and kernels take.

use std::fmt::{Debug, Display, LowerExp};
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use half::f16;

/// Plain data that can live on a device: any [`bytemuck::Pod`] type.
pub trait Element: bytemuck::Pod + Send + Sync {}

impl<T: bytemuck::Pod + Send + Sync> Element for T {}

mod sealed {
    pub trait Sealed {}
}

/// One of the scalar types that a spec can name.
pub trait Scalar: Element + Debug + Display + Default + PartialOrd + sealed::Sealed {
    /// Its name in a spec, such as `"f32"`.
    const NAME: &'static str;

    /// The nearest `f64`.
    fn to_f64(self) -> f64;
}

macro_rules! scalars {
    ($($ty:ident => $convert:expr),*) => {$(
        impl sealed::Sealed for $ty {}

        impl Scalar for $ty {
            const NAME: &'static str = stringify!($ty);

            #[inline]
            fn to_f64(self) -> f64 {
                $convert(self)
            }
        }
    )*};
}

scalars!(
    i8 => f64::from, u8 => f64::from, i16 => f64::from, u16 => f64::from,
    i32 => f64::from, u32 => f64::from, i64 => |x| x as f64, u64 => |x| x as f64,
    f16 => f64::from, f32 => f64::from, f64 => f64::from
);

/// `f32` or `f64`: the bound of a launcher's type axis that has just those two values.
pub trait Real:
    Scalar
    + LowerExp
    + Sum
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// The distance from 1 to the next value.
    const EPSILON: f64;

    /// The nearest value.
    fn from_f64(value: f64) -> Self;
}

macro_rules! reals {
    ($($ty:ident),*) => {$(
        impl Real for $ty {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const EPSILON: f64 = $ty::EPSILON as f64;

            #[inline]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}

reals!(f32, f64);
