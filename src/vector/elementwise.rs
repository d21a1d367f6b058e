//! Operations that write a vector, element by element.

use arrayvec::ArrayVec;

use super::operand::pass;
use super::{AT_ONCE, InPlace, Operand, Vectors};
use crate::kernels::vector::elementwise::{Combine, CombineArgs, Kind, Map, MapArgs};
use crate::{Readable, Real, Result, Writable};

impl<T: Real> Vectors<T> {
    /// `z = a x + b y`.
    pub fn linear_sum(
        &self,
        a: T,
        x: impl Operand<T>,
        b: T,
        y: impl Operand<T>,
        z: &mut dyn Writable<T>,
    ) -> Result<()> {
        self.map(Kind::LinearSum, [a, b], [&x, &y], z)
    }

    /// `z = a x`.
    pub fn scale(&self, a: T, x: impl Operand<T>, z: &mut dyn Writable<T>) -> Result<()> {
        self.map(Kind::Scale, [a, T::ZERO], [&x, &InPlace], z)
    }

    /// `z[i] = x[i] + a`.
    pub fn add_constant(&self, x: impl Operand<T>, a: T, z: &mut dyn Writable<T>) -> Result<()> {
        self.map(Kind::AddConstant, [a, T::ZERO], [&x, &InPlace], z)
    }

    /// `z[i] = x[i] y[i]`.
    pub fn product(
        &self,
        x: impl Operand<T>,
        y: impl Operand<T>,
        z: &mut dyn Writable<T>,
    ) -> Result<()> {
        self.map(Kind::Product, [T::ZERO; 2], [&x, &y], z)
    }

    /// `z[i] = x[i] / y[i]`.
    pub fn quotient(
        &self,
        x: impl Operand<T>,
        y: impl Operand<T>,
        z: &mut dyn Writable<T>,
    ) -> Result<()> {
        self.map(Kind::Quotient, [T::ZERO; 2], [&x, &y], z)
    }

    /// `z[i] = |x[i]|`.
    pub fn abs(&self, x: impl Operand<T>, z: &mut dyn Writable<T>) -> Result<()> {
        self.map(Kind::Abs, [T::ZERO; 2], [&x, &InPlace], z)
    }

    /// `z[i] = 1 / x[i]`.
    pub fn inverse(&self, x: impl Operand<T>, z: &mut dyn Writable<T>) -> Result<()> {
        self.map(Kind::Inverse, [T::ZERO; 2], [&x, &InPlace], z)
    }

    /// `z[i]` is 1 where `|x[i]|` reaches `threshold`, and 0 where it is below.
    pub fn compare(&self, threshold: T, x: impl Operand<T>, z: &mut dyn Writable<T>) -> Result<()> {
        self.map(Kind::Compare, [threshold, T::ZERO], [&x, &InPlace], z)
    }

    /// `z` becomes the sum of `c x` over the pairs `(c, x)`, in one pass for each eight of them.
    pub fn linear_combination(
        &self,
        terms: &[(T, &dyn Readable<T>)],
        z: &mut dyn Writable<T>,
    ) -> Result<()> {
        match terms {
            [] => z.view_mut().fill(T::ZERO),
            _ => self.combine(None, terms, z),
        }
    }

    /// `z` becomes `own z` plus the sum of `c x` over the pairs `(c, x)`.
    pub fn linear_combination_in_place(
        &self,
        own: T,
        terms: &[(T, &dyn Readable<T>)],
        z: &mut dyn Writable<T>,
    ) -> Result<()> {
        match terms {
            [] => self.scale(own, InPlace, z),
            _ => self.combine(Some(own), terms, z),
        }
    }

    fn map(
        &self,
        kind: Kind,
        [a, b]: [T; 2],
        operands: [&dyn Operand<T>; 2],
        z: &mut dyn Writable<T>,
    ) -> Result<()> {
        let [(has_x, x), (has_y, y)] = operands.map(|operand| pass(operand, &self.empty));
        let map = self.maps[kind as usize].get(|| Map::load(self.device(), kind))?;
        map.launch(MapArgs { z, a, has_x, x, b, has_y, y })
    }

    fn combine(
        &self,
        mut own: Option<T>,
        terms: &[(T, &dyn Readable<T>)],
        z: &mut dyn Writable<T>,
    ) -> Result<()> {
        self.check_each("linear_combination", z.view().len(), terms.iter().map(|term| term.1))?;
        let combine = self.combine.get(|| Combine::load(self.device()))?;
        for terms in terms.chunks(AT_ONCE) {
            let x: ArrayVec<_, AT_ONCE> = terms.iter().map(|term| term.1).collect();
            combine.launch(CombineArgs {
                z,
                has_own: own.is_some().into(),
                own: own.unwrap_or(T::ZERO),
                c: std::array::from_fn(|k| terms.get(k).map_or(T::ZERO, |term| term.0)),
                x: &x,
            })?;
            own = Some(T::ONE);
        }
        Ok(())
    }
}
