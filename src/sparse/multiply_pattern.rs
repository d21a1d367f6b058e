//! The patterns of products and transposes, found on the device.

use std::sync::Arc;

use super::{MAX_INDEX, Pattern, Shape};
use crate::kernels::sparse::multiply_pattern::{Hashed, HashedArgs, Marked, MarkedArgs};
use crate::vector::{InPlace, Lazy, PrefixSum};
use crate::{Buffer, Device, Error, Result};

/// The work-items in a group of the kernels that deal rows to teams.
pub(crate) const GROUP: u32 = 128;
/// The most slots of a hash table for each lane of its team, which bounds a group's local memory.
const SLOTS_PER_LANE: u32 = 16;
/// The words in all the bitmaps of the longest rows, unless a single one needs more.
const BITMAP_WORDS: usize = 1 << 22;

/// A valid pattern, whose rows may be unsorted and may repeat a column.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub(super) cols: usize,
    pub(super) start: &'a Buffer<u32>,
    pub(super) columns: &'a Buffer<u32>,
    /// The length of the longest row, or 0 if that is not known.
    longest: u32,
    /// On the left of a product, a longer row counts as empty.
    pub(super) limit: u32,
}

impl<'a> Rows<'a> {
    /// # Safety
    /// `start` ascends from 0 to the length of `columns`, which are all below `cols`.
    pub unsafe fn new(cols: usize, start: &'a Buffer<u32>, columns: &'a Buffer<u32>) -> Self {
        Self { cols, start, columns, longest: 0, limit: u32::MAX }
    }

    /// The same rows, with other columns.
    ///
    /// # Safety
    /// They are as many as before, and in the same range.
    #[cfg(feature = "amg")]
    pub unsafe fn with_columns(self, columns: &'a Buffer<u32>) -> Self {
        Self { columns, ..self }
    }

    /// A left operand whose rows of more than `limit` entries count as empty.
    #[cfg(feature = "amg")]
    pub fn up_to(self, limit: u32) -> Self {
        Self { limit, ..self }
    }

    pub fn rows(self) -> usize {
        self.start.len() - 1
    }

    /// The mean length of a row, rounded up.
    pub fn mean(self) -> usize {
        self.columns.len().div_ceil(self.rows().max(1))
    }

    /// The lanes of a team in which each takes about `each` entries of a row; at most `most`.
    pub fn lanes(self, each: usize, most: u32) -> u32 {
        self.mean().div_ceil(each).next_power_of_two().min(most as usize) as u32
    }

    /// As [`lanes`](Self::lanes), up to 32; but more if the longest row would outlast all the others.
    pub fn balanced_lanes(self, each: usize) -> u32 {
        let (longest, items) = (self.longest as usize, Shape::capacity(self.start.device()));
        let even = (longest * items / (8 * self.rows().max(1))).isqrt().min(longest / 64);
        self.lanes(each, 32).max(even.next_power_of_two().min(32) as u32)
    }
}

impl<'a> From<&'a Planned> for Rows<'a> {
    fn from(planned: &'a Planned) -> Self {
        Self { longest: planned.longest, ..Self::from(&*planned.pattern) }
    }
}

impl<'a> From<&'a Pattern> for Rows<'a> {
    fn from(pattern: &'a Pattern) -> Self {
        // SAFETY: a pattern is valid.
        unsafe { Self::new(pattern.cols(), pattern.row_start(), pattern.columns()) }
    }
}

/// A pattern, with the length of its longest row.
#[derive(Clone)]
pub(crate) struct Planned {
    pub pattern: Arc<Pattern>,
    pub longest: u32,
}

/// Finds patterns. It keeps its kernels and its workspace between calls.
pub(crate) struct Planner {
    pub prefix: PrefixSum<u32>,
    hashed: Hashed,
    marked: Lazy<Marked>,
    tally: Buffer<u32>,
    put_off: Buffer<u32>,
    none: Buffer<u32>,
}

impl Planner {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            prefix: PrefixSum::new(device)?,
            hashed: Hashed::load(device)?,
            marked: Lazy::default(),
            tally: device.zeros(5)?,
            put_off: device.zeros(0)?,
            none: device.zeros(0)?,
        })
    }

    /// The pattern of `left` times `right`, whose rows must not repeat a column.
    pub fn product(&mut self, left: Rows<'_>, right: Rows<'_>) -> Result<Planned> {
        self.product_within(left, right, MAX_INDEX)?.ok_or_else(|| {
            Error::Invalid(format!(
                "the product has more than {MAX_INDEX} entries, but indices have 32 bits"
            ))
        })
    }

    /// The same, or `None` if it has more than `most` entries.
    pub fn product_within(
        &mut self,
        left: Rows<'_>,
        right: Rows<'_>,
        most: usize,
    ) -> Result<Option<Planned>> {
        if left.cols != right.rows() {
            return Err(Error::Invalid(format!(
                "cannot multiply a matrix of {} columns by one of {} rows",
                left.cols,
                right.rows()
            )));
        }
        let device = self.none.device().clone();
        let mut start = device.zeros(left.rows() + 1)?;
        // SAFETY: the shapes agree, and there is a count for each row.
        let [entries, too_many, longest, ..] =
            unsafe { self.pass(Some(left), right, &mut start, None) }?;
        if too_many != 0 || entries as usize > most {
            return Ok(None);
        }
        self.prefix.exclusive(InPlace, &mut start)?;
        // SAFETY: `start` sums the counts, so the second pass writes every column, in order.
        let pattern = unsafe {
            let mut columns = device.uninitialized(entries as usize)?;
            self.pass(Some(left), right, &mut start, Some(&mut columns))?;
            Pattern::new(right.cols, start, columns)
        };
        Ok(Some(Planned { pattern: pattern.into(), longest }))
    }

    /// Sorts each row.
    ///
    /// # Safety
    /// The buffers are as for [`Rows::new`], and no row repeats a column.
    pub(super) unsafe fn sort(
        &mut self,
        cols: usize,
        start: Buffer<u32>,
        columns: Buffer<u32>,
    ) -> Result<Planned> {
        let mut same_start = start.to_buffer()?;
        // SAFETY: these are the rows of the identity's product with the pattern, which are as long.
        unsafe {
            let mut sorted = start.device().uninitialized(columns.len())?;
            let rows = Rows::new(cols, &start, &columns);
            let [_, _, longest, ..] = self.pass(None, rows, &mut same_start, Some(&mut sorted))?;
            Ok(Planned { pattern: Pattern::new(cols, start, sorted).into(), longest })
        }
    }

    /// Counts each row's columns into `start`, or writes them to `columns`, and gives the tally.
    /// Rows go to tables that suit the usual row, then to the largest tables, and then to bitmaps.
    ///
    /// # Safety
    /// `left` has a column for each row of `right`, and `start` an element for each row of the
    /// product. With `columns`, `start` has the summed counts, and `columns` room for them.
    unsafe fn pass(
        &mut self,
        left: Option<Rows<'_>>,
        right: Rows<'_>,
        start: &mut Buffer<u32>,
        columns: Option<&mut Buffer<u32>>,
    ) -> Result<[u32; 5]> {
        let device = self.none.device().clone();
        let mut count = left.unwrap_or(right).rows();
        if self.put_off.len() < count {
            // SAFETY: only what a launch has listed is read.
            self.put_off = unsafe { device.uninitialized(count) }?;
        }
        let writes = u32::from(columns.is_some());
        let mut unused = None;
        let columns = match columns {
            Some(columns) => columns,
            None => unused.insert(device.zeros(0)?),
        };
        let mut listed: Option<Buffer<u32>> = None;
        macro_rules! args {
            ($args:ident { $($field:tt)* }) => {
                $args {
                    has_left: left.is_some().into(),
                    left_start: left.map_or(&self.none, |left| left.start),
                    left_columns: left.map_or(&self.none, |left| left.columns),
                    left_limit: left.map_or(u32::MAX, |left| left.limit),
                    right_start: right.start,
                    right_columns: right.columns,
                    count: count as u32,
                    listed: listed.as_ref().unwrap_or(&self.none),
                    writes,
                    start,
                    columns,
                    tally: &mut self.tally,
                    $($field)*
                }
            };
        }

        let mut tally = [0; 5];
        self.tally.fill(0)?;
        let largest = GROUP * SLOTS_PER_LANE;
        let usual = 3 * (left.map_or(0, |left| left.mean()) + right.mean());
        for slots in [usual.next_power_of_two().clamp(16, largest as usize) as u32, largest] {
            let across = left.map_or(1, |left| left.lanes(2, GROUP));
            let lanes = across.max(slots / SLOTS_PER_LANE).min(slots / 4);
            let lanes = if left.is_some() { lanes } else { lanes.max(right.lanes(4, GROUP)) };
            let (along, put_off) = ((lanes / across).max(1), &mut self.put_off);
            // SAFETY: the operands are valid, the listed rows exist, and the caller vouches for the rest.
            unsafe { self.hashed.launch(args!(HashedArgs { put_off, lanes, along, slots })) }?;
            self.tally.read(&mut tally)?;
            count = tally[3] as usize;
            if count == 0 || tally[1] != 0 {
                return Ok(tally);
            }
            listed = Some(self.put_off.slice(..count)?.to_buffer()?);
            self.tally.slice_mut(3..)?.fill(0)?;
        }

        let words = right.cols.div_ceil(32);
        let most_groups = (BITMAP_WORDS / words).clamp(1, count.min(1024));
        let bitmaps = &mut device.zeros(most_groups * words)?;
        let (words, most_groups) = (words as u32, most_groups as u32);
        let along = if left.is_some() { right.lanes(1, 32).max(4) } else { GROUP };
        let marked = self.marked.get(|| Marked::load(&device))?;
        // SAFETY: as above, and a bitmap has a bit for each column.
        unsafe { marked.launch(args!(MarkedArgs { along, words, bitmaps, most_groups })) }?;
        self.tally.read(&mut tally)?;
        Ok(tally)
    }
}
