//! Raw voxel files.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use super::mask::Mask;
use super::{Bounds, Window};
use crate::flow::case::Voxels;
use crate::flow::{Case, Vector};
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Scan {
    pub bounds: Bounds,
    path: PathBuf,
    size: [usize; 3],
    /// The bytes of a voxel.
    bytes: usize,
    solid: [u16; 2],
}

impl Scan {
    /// Checks the file's length.
    pub fn new(case: &Case, voxels: &Voxels) -> Result<Self> {
        let path = case.source.resolve(&voxels.file);
        let size = std::array::from_fn(|axis| {
            voxels.cells.get(axis).copied().unwrap_or(case.cells()[axis])
        });
        let bytes = usize::from(voxels.bits.unwrap_or(8) / 8);
        let found =
            fs::metadata(&path).map_err(|source| Error::Io { path: path.clone(), source })?.len();
        let wanted = size.iter().fold(bytes as u128, |total, &side| total * side as u128);
        if u128::from(found) != wanted {
            let (path, size) = (path.display(), &size[..case.dimensions()]);
            return Err(Error::Invalid(format!(
                "{path} has {found} bytes, but {size:?} voxels take {wanted}"
            )));
        }
        let corner = |point: &[f64], default: [usize; 3]| -> Vector {
            std::array::from_fn(|axis| {
                point.get(axis).map_or(default[axis] as f64, |at| at / case.spacing())
            })
        };
        let bounds = [corner(&voxels.min, [0; 3]), corner(&voxels.max, case.cells())];
        Ok(Self { bounds, path, size, bytes, solid: voxels.solid.unwrap_or([1, u16::MAX]) })
    }

    /// Reads only the rows that the window needs.
    pub fn read(&self, window: Window, shift: Vector) -> Result<Mask> {
        let [xs, ys, zs]: [Vec<Option<usize>>; 3] = std::array::from_fn(|axis| {
            let [low, high] = self.bounds.map(|corner| corner[axis] + shift[axis]);
            let voxel =
                |cell: usize| (cell as f64 + 0.5 - low) / (high - low) * self.size[axis] as f64;
            let within = |voxel: f64| {
                (0.0..self.size[axis] as f64).contains(&voxel).then_some(voxel as usize)
            };
            window[axis].clone().map(voxel).map(within).collect()
        });
        let mut mask = Mask::empty(window)?;
        let rows =
            zs.iter().flat_map(|z| ys.iter().map(move |y| Some((*z)? * self.size[1] + (*y)?)));
        let (row_words, [low, high]) = (mask.row_words(), self.solid);
        let fill = || -> io::Result<()> {
            let mut file = BufReader::with_capacity(1 << 18, File::open(&self.path)?);
            let (mut bytes, mut next) = (vec![0; self.size[0] * self.bytes], 0);
            for (words, row) in mask.words.chunks_mut(row_words).zip(rows) {
                let Some(row) = row else { continue };
                file.seek_relative((row as i64 - next) * bytes.len() as i64)?;
                file.read_exact(&mut bytes)?;
                next = row as i64 + 1;
                for (cell, x) in xs.iter().enumerate() {
                    let Some(x) = x else { continue };
                    let value = bytes[x * self.bytes..][..self.bytes]
                        .iter()
                        .rev()
                        .fold(0, |sum, &it| sum << 8 | u16::from(it));
                    words[cell / 32] |= u32::from(low <= value && value <= high) << (cell % 32);
                }
            }
            Ok(())
        };
        fill().map_err(|source| Error::Io { path: self.path.clone(), source })?;
        Ok(mask)
    }
}
