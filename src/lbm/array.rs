//! Buffers and values whose floating-point type is chosen at run time.

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;

use super::Storage;
use super::simulation::GRAIN;
use crate::device::Arguments;
use crate::{Buffer, Device, Result, Scalar, f16};

pub(super) enum Array {
    F16(Buffer<f16>),
    F32(Buffer<f32>),
    F64(Buffer<f64>),
}

macro_rules! each_type {
    ($array:expr, $buffer:ident => $action:expr) => {
        match $array {
            Array::F16($buffer) => $action,
            Array::F32($buffer) => $action,
            Array::F64($buffer) => $action,
        }
    };
}

impl Array {
    /// At least one element, so that an unused argument is still a valid buffer.
    pub fn zeros(device: &Device, ty: Storage, len: usize) -> Result<Self> {
        let len = len.max(1);
        Ok(match ty {
            Storage::F16 => Self::F16(device.zeros(len)?),
            Storage::F32 => Self::F32(device.zeros(len)?),
            Storage::F64 => Self::F64(device.zeros(len)?),
        })
    }

    pub fn upload(device: &Device, ty: Storage, values: &[f64]) -> Result<Self> {
        let mut array = Self::zeros(device, ty, values.len())?;
        array.write(0, values)?;
        Ok(array)
    }

    /// Rounds `values` into the elements from `start` on.
    pub fn write(&mut self, start: usize, values: &[f64]) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let range = start..start + values.len();
        match self {
            Self::F16(buffer) => buffer.slice_mut(range)?.write(&converted(values, f16::from_f64)),
            Self::F32(buffer) => buffer.slice_mut(range)?.write(&converted(values, |x| x as f32)),
            Self::F64(buffer) => buffer.slice_mut(range)?.write(values),
        }
    }

    /// Takes over the elements of an array of the same type and length.
    pub fn copy_from(&mut self, other: &Self) -> Result<()> {
        match (self, other) {
            (Self::F16(to), Self::F16(from)) => to.copy_from(from),
            (Self::F32(to), Self::F32(from)) => to.copy_from(from),
            (Self::F64(to), Self::F64(from)) => to.copy_from(from),
            _ => unreachable!("the arrays differ in type"),
        }
    }

    pub fn to_vec(&self) -> Result<Vec<f64>> {
        match self {
            Self::F64(buffer) => buffer.to_vec(),
            _ => each_type!(self, buffer => Ok(converted(&buffer.to_vec()?, Scalar::to_f64))),
        }
    }

    /// The bits of the first elements. `bytes` must be aligned for them.
    pub fn read_bytes(&self, bytes: &mut [u8]) -> Result<()> {
        each_type!(self, buffer => {
            let values = cast_slice_mut(bytes);
            buffer.slice(..values.len())?.read(values)
        })
    }

    /// The same, the other way.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        each_type!(self, buffer => {
            let values = cast_slice(bytes);
            buffer.slice_mut(..values.len())?.write(values)
        })
    }
}

fn converted<A: Copy + Sync, B: Send>(values: &[A], convert: impl Fn(A) -> B + Sync) -> Vec<B> {
    values.par_iter().with_min_len(16 * GRAIN).map(|&value| convert(value)).collect()
}

/// A number in the type of the arithmetic.
#[derive(Clone, Copy)]
pub(super) enum Value {
    F32(f32),
    F64(f64),
}

impl Value {
    pub fn new(storage: Storage, value: f64) -> Self {
        if storage == Storage::F64 { Self::F64(value) } else { Self::F32(value as f32) }
    }
}

/// Adds arrays and values to a launch.
pub(super) trait Untyped<'a> {
    fn read_array(&mut self, array: &'a Array) -> &mut Self;
    fn write_array(&mut self, array: &'a mut Array) -> &mut Self;
    fn reals(&mut self, values: &'a [Value]) -> &mut Self;
    fn counts(&mut self, values: &'a [u32]) -> &mut Self;
}

impl<'a> Untyped<'a> for Arguments<'a> {
    fn read_array(&mut self, array: &'a Array) -> &mut Self {
        each_type!(array, buffer => self.read(buffer))
    }

    fn write_array(&mut self, array: &'a mut Array) -> &mut Self {
        each_type!(array, buffer => self.write(buffer))
    }

    fn reals(&mut self, values: &'a [Value]) -> &mut Self {
        values.iter().fold(self, |list, value| match value {
            Value::F32(value) => list.value(value),
            Value::F64(value) => list.value(value),
        })
    }

    fn counts(&mut self, values: &'a [u32]) -> &mut Self {
        values.iter().fold(self, Self::value)
    }
}
