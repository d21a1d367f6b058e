//! Pixels, text and PNG files.

use std::fmt;
use std::path::Path;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use rayon::prelude::*;

use crate::ranks::Ranks;
use crate::{Result, file};

pub(super) type Colour = [u8; 3];

const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size20);
/// The pixels that a character takes along a line,
pub(super) const LETTER: usize = get_raster_width(FONT.0, FONT.1);
/// and those of a line.
pub(super) const LINE: usize = 28;
/// The pixels around everything.
pub(super) const BORDER: usize = 16;
pub(super) const INK: Colour = [32; 3];

/// An image in sRGB.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: usize,
    pixels: Vec<Colour>,
}

impl Picture {
    pub(super) fn white(width: usize, height: usize) -> Self {
        Self { width, pixels: vec![[255; 3]; width * height] }
    }

    /// Hands rank 0's picture to all ranks.
    pub(in crate::flow) fn of_root(ranks: &Ranks, own: Option<Self>) -> Result<Self> {
        let Self { width, pixels } = own.unwrap_or_else(|| Self::white(0, 0));
        Ok(Self { width: ranks.broadcast(vec![width])?[0], pixels: ranks.broadcast(pixels)? })
    }

    /// Its width and its height.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.pixels.len() / self.width]
    }

    /// Red, green and blue, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Writes it as a PNG file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        file::replace(path.as_ref(), |to| {
            let [width, height] = self.size().map(|pixels| pixels as u32);
            let mut encoder = png::Encoder::new(to, width, height);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_compression(png::Compression::Fast);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            Ok(writer.finish()?)
        })
    }

    /// Fills a framed rectangle with a function of its own coordinates, which run from 0 to 1, and upwards.
    pub(super) fn plot(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        colour: impl Fn(f64, f64) -> Colour + Sync,
    ) {
        let rows = self.pixels.par_chunks_mut(self.width).skip(top - 1).take(height + 2);
        rows.enumerate().for_each(|(row, pixels)| {
            pixels[left - 1..=left + width].fill(INK);
            for column in (0..width).filter(|_| (1..=height).contains(&row)) {
                let across = (column as f64 + 0.5) / width as f64;
                pixels[left + column] = colour(across, 1.0 - (row as f64 - 0.5) / height as f64);
            }
        });
    }

    /// Writes a line of text, as far as it fits.
    pub(super) fn write(&mut self, [left, top]: [usize; 2], text: &str) {
        let places = (left..self.width.saturating_sub(LETTER)).step_by(LETTER);
        for (left, letter) in places.zip(text.chars()) {
            let Some(glyph) = get_raster(letter, FONT.0, FONT.1) else { continue };
            for (shades, row) in glyph.rows().zip(self.pixels.chunks_mut(self.width).skip(top)) {
                for (pixel, &shade) in row[left..].iter_mut().zip(shades) {
                    *pixel = mix(*pixel, INK, f64::from(shade) / 255.0);
                }
            }
        }
    }
}

pub(super) fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    std::array::from_fn(|part| {
        (f64::from(from[part]) * (1.0 - share) + f64::from(to[part]) * share + 0.5) as u8
    })
}

/// The axes that run across and up a view along an axis.
pub(super) fn axes_across(normal: usize) -> [usize; 2] {
    [[1, 2], [0, 2], [0, 1]][normal]
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a picture of {:?} pixels", self.size())
    }
}
