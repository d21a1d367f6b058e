//! Finding a mesh's cells on the device, some planes at a time.
//!
//! Each cell looks both ways along each axis, and is solid if most of those views find it enclosed. A hole
//! misleads only a few. Further cells then seal what is too thin to enclose any.

use super::Window;
use super::mask::Mask;
use super::mesh::Mesh;
use crate::flow::Vector;
use crate::kernels::flow::voxelise::{
    Cross, CrossArgs, Pack, PackArgs, Seal, SealArgs, Vote, VoteArgs,
};
use crate::{Device, Result};

/// The cells around a window that inform it: see `kernel-specs/flow/window.hbs`.
const MARGIN: usize = 2;
/// The cells of a batch, each of which takes 5 bytes on the device.
const BATCH: usize = 1 << 24;

/// The cells of a window, which must touch the mesh's bounds after a `shift` by whole cells.
pub(super) fn voxelise(
    device: &Device,
    mesh: &Mesh,
    window: Window,
    shift: Vector,
) -> Result<Mask> {
    let mut mask = Mask::empty(window.clone())?;
    let (cross, vote, pack, seal) =
        (Cross::load(device)?, Vote::load(device)?, Pack::load(device)?, Seal::load(device)?);
    let [width, height, planes] = window.each_ref().map(|range| range.len());
    let batch = (BATCH / (width * height)).clamp(1, planes);
    let room = [width, height, batch].map(|cells| cells + 2 * MARGIN + 1).iter().product();
    let (crossings, votes) = (&mut device.zeros::<i32>(room)?, &mut device.zeros::<u8>(room)?);
    let corners = &device.upload(mesh.triangles.as_flattened().as_flattened())?;
    let (count, plane_words) = (mesh.triangles.len() as u32, mask.row_words() * height);

    let mut origin = [0; 4];
    for axis in 0..3 {
        origin[axis] = window[axis].start as i32 - MARGIN as i32 - shift[axis] as i32;
    }
    for words in mask.words.chunks_mut(batch * plane_words) {
        let [nx, ny, nz] =
            [width, height, words.len() / plane_words].map(|cells| (cells + 2 * MARGIN) as u32);
        let bits = &mut device.zeros::<u32>(words.len())?;
        // SAFETY: the mesh lies within the kernels' reach, and so does a window that touches it.
        unsafe {
            for (axis, lines) in (0..).zip([ny * nz, nx * nz, nx * ny]).filter(|_| !mesh.hollow) {
                cross.launch(CrossArgs { nx, ny, nz, origin, corners, count, axis, crossings })?;
                vote.launch(VoteArgs { nx, ny, nz, axis, lines, crossings, votes })?;
            }
            pack.launch(PackArgs { nx, ny, nz, votes, bits })?;
            seal.launch(SealArgs { nx, ny, nz, origin, corners, count, votes, bits })?;
        }
        bits.read(words)?;
        origin[2] += batch as i32;
    }
    Ok(mask)
}
