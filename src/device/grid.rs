//! How a range of work-items is cut into groups.

use super::backend::Grid;
use super::definition::Definition;
use super::{BackendKind, DeviceInfo};

/// The most groups that a `strided` kernel gets: room for this many partial results is always enough.
pub const MAX_STRIDED_GROUPS: usize = 4096;

/// The work-items that one multiprocessor holds at a time, on the largest GPUs.
const RESIDENT_ITEMS: usize = 2048;
/// A strided kernel gets further waves of groups while each work-item keeps this much of the range.
/// They even out the multiprocessors' finish, but each costs a reduction about a microsecond.
const WAVE_SHARE: usize = 16;
/// On `host`, each work-item of a strided kernel stands for at least this much of the range,
const HOST_PIECE: usize = 2048;
/// and there are at most this many. Neither depends on the threads, so that sums repeat.
const HOST_PIECES: usize = 256;

/// Whether the kernel runs in groups of one work-item, whatever its spec's group size.
pub(super) fn single_items(info: &DeviceInfo, definition: &Definition) -> bool {
    definition.strided && info.backend == BackendKind::Host
}

/// The group size for a kernel whose spec names none, and whose program allows `limit` work-items.
pub(super) fn default_group(info: &DeviceInfo, limit: usize, dimensions: usize) -> [usize; 3] {
    let mut group = match dimensions {
        1 => [256, 1, 1],
        2 => [64, 4, 1],
        _ => [64, 2, 2],
    };
    for dimension in (0..3).rev() {
        group[dimension] = group[dimension].min(info.max_group[dimension]);
        while group[dimension] > 1 && group.iter().product::<usize>() > limit {
            group[dimension] /= 2;
        }
    }
    group
}

/// Refuses a group that is empty, or too large for the device or for `limit`.
#[inline]
pub(super) fn check_group(
    info: &DeviceInfo,
    limit: usize,
    group: [usize; 3],
) -> Result<(), String> {
    let size = group.iter().fold(1usize, |size, &side| size.saturating_mul(side));
    if size == 0 {
        Err(format!("a group of {group:?} work-items is empty"))
    } else if size > limit {
        Err(format!(
            "a group of {group:?} work-items is too large: {info} runs at most {limit} of this kernel"
        ))
    } else if group.iter().zip(info.max_group).any(|(&side, most)| side > most) {
        Err(format!(
            "a group of {group:?} work-items is too large: {info} runs at most {:?}",
            info.max_group
        ))
    } else {
        Ok(())
    }
}

/// The groups that cover `range`. It is empty if any of their counts is 0.
#[inline]
pub(super) fn cover(
    info: &DeviceInfo,
    definition: &Definition,
    range: [usize; 3],
    group: [usize; 3],
) -> Result<Grid, String> {
    let mut groups: [usize; 3] =
        std::array::from_fn(|d| if group[d] == 1 { range[d] } else { range[d].div_ceil(group[d]) });
    if single_items(info, definition) {
        groups[0] = range[0].div_ceil(HOST_PIECE).min(HOST_PIECES);
    } else if definition.strided {
        let resident = info.compute_units * (RESIDENT_ITEMS / group[0]).clamp(1, 32);
        let resident = resident.clamp(1, MAX_STRIDED_GROUPS);
        let waves = (groups[0] / (resident * WAVE_SHARE)).clamp(1, MAX_STRIDED_GROUPS / resident);
        groups[0] = groups[0].min(waves * resident);
    }
    let items =
        groups.iter().chain(&group).try_fold(1usize, |items, &factor| items.checked_mul(factor));
    if !groups.contains(&0)
        && (items.is_none()
            || groups.iter().zip(info.max_groups).any(|(&count, most)| count > most))
    {
        return Err(format!(
            "the range {range:?} needs {groups:?} groups, but {info} starts at most {:?}",
            info.max_groups
        ));
    }
    Ok(Grid { dimensions: definition.range.len(), groups, group })
}
