//! The index buffers of a matrix in one format. `kernel-specs/sparse/layouts/` says what they hold.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::slices::Survey;
use super::{Format, MAX_INDEX, Pattern, Shape, blocks};
pub(super) use crate::kernels::sparse::apply::Layout as Kind;
use crate::kernels::sparse::entries::{
    FindDiagonal, FindDiagonalArgs, Order, PlaceColumns, PlaceColumnsArgs,
};
use crate::{Buffer, Error, Result};

/// `ell` is refused if it has more slots than this many times the entries, unless it is small.
const MOST_PADDING: usize = 2;
const SMALL_ELL: usize = 1 << 22;

/// Everything about a stored matrix but its values. A buffer that is `None` is the pattern's, or unused.
pub(super) struct Layout {
    pub pattern: Arc<Pattern>,
    pub format: Format,
    pub plan: Plan,
    /// Stands in for what a kernel does not use. An empty argument costs a launch less.
    pub nothing: Buffer<u32>,
    diagonal_places: OnceLock<Buffer<u32>>,
}

pub(super) struct Plan {
    pub kind: Kind,
    pub width: u32,
    /// The length of the buffer of values.
    pub slots: usize,
    pub starts: Option<Buffer<u32>>,
    pub table: Option<Buffer<u32>>,
    pub indices: Option<Buffer<u32>>,
    /// In `adaptive`, the first and end entries and the number of each piece of the long rows.
    pub ranges: Option<Buffer<u32>>,
}

impl Plan {
    pub fn new(kind: Kind, width: usize, slots: usize) -> Self {
        let width = width as u32;
        Self { kind, width, slots, starts: None, table: None, indices: None, ranges: None }
    }
}

impl Layout {
    pub fn new(pattern: impl Into<Arc<Pattern>>, format: Format) -> Result<Self> {
        Self::plan(pattern.into(), None, format)
    }

    /// As [`new`](Self::new), but spares a download.
    ///
    /// # Safety
    /// `row_start` is the pattern's.
    pub unsafe fn with_row_start(
        pattern: Pattern,
        row_start: &[u32],
        format: Format,
    ) -> Result<Self> {
        Self::plan(pattern.into(), Some(row_start), format)
    }

    fn plan(pattern: Arc<Pattern>, known: Option<&[u32]>, format: Format) -> Result<Self> {
        let row_start = || match known {
            Some(row_start) => Ok(Cow::Borrowed(row_start)),
            None => pattern.row_start().to_vec().map(Cow::Owned),
        };
        let in_blocks = || blocks::plan(&pattern, &row_start()?);
        let plan = match format {
            Format::Auto => choose(&pattern, in_blocks)?,
            Format::Csr => lanes(&pattern),
            Format::AdaptiveCsr => in_blocks()?,
            Format::SlicedEll => Survey::new(&pattern)?.plan()?,
            Format::Coo | Format::Ell | Format::Hyb => padded(&pattern, &row_start()?, format)?,
        };
        let format = match plan.kind {
            Kind::Csr => Format::Csr,
            Kind::Adaptive => Format::AdaptiveCsr,
            Kind::Sliced | Kind::Shared => Format::SlicedEll,
            _ => format,
        };
        let nothing = pattern.device().zeros(0)?;
        let mut layout = Self { pattern, format, plan, nothing, diagonal_places: OnceLock::new() };
        if matches!(layout.order(), Order::Padded | Order::Sliced) {
            layout.place_columns()?;
        }
        Ok(layout)
    }

    pub fn order(&self) -> Order {
        match self.plan.kind {
            Kind::Csr | Kind::Adaptive | Kind::Given => Order::Rows,
            Kind::Ell | Kind::Hyb => Order::Padded,
            Kind::Sliced => Order::Sliced,
            Kind::Shared => Order::Shared,
        }
    }

    pub fn rows(&self) -> u32 {
        self.pattern.rows() as u32
    }

    pub fn starts(&self) -> &Buffer<u32> {
        self.plan.starts.as_ref().unwrap_or(self.pattern.row_start())
    }

    pub fn table(&self) -> &Buffer<u32> {
        self.plan.table.as_ref().unwrap_or(&self.nothing)
    }

    pub fn indices(&self) -> &Buffer<u32> {
        let columns =
            if self.plan.kind == Kind::Shared { &self.nothing } else { self.pattern.columns() };
        self.plan.indices.as_ref().unwrap_or(columns)
    }

    /// The place of each row's diagonal entry among the values, or `u32::MAX`.
    pub fn diagonal_places(&self) -> Result<&Buffer<u32>> {
        if let Some(places) = self.diagonal_places.get() {
            return Ok(places);
        }
        let device = self.pattern.device();
        if device.is_recording() {
            return Err(Error::Invalid(
                "a matrix looks for its diagonal once, which cannot be recorded: ask for it before"
                    .into(),
            ));
        }
        let mut places = device.filled(self.pattern.rows(), u32::MAX)?;
        let args = layout_args!(FindDiagonalArgs {
            self,
            columns: self.pattern.columns(),
            places: &mut places
        });
        // SAFETY: the layout is valid.
        unsafe { FindDiagonal::load(device, self.order())?.launch(args) }?;
        Ok(self.diagonal_places.get_or_init(|| places))
    }

    fn place_columns(&mut self) -> Result<()> {
        let (device, order) = (self.pattern.device(), self.order());
        let padded = self.plan.width as usize * self.pattern.rows().next_multiple_of(32);
        let listed = if order == Order::Padded { self.plan.slots - padded } else { 0 };
        let mut indices = device.filled(self.plan.slots, u32::MAX)?;
        let mut list_rows = device.zeros(listed)?;
        let args = layout_args!(PlaceColumnsArgs {
            self,
            columns: self.pattern.columns(),
            indices: &mut indices,
            list_rows: &mut list_rows
        });
        // SAFETY: the plan gives each entry a place of its own, and the buffers have room for those.
        unsafe { PlaceColumns::load(device, order)?.launch(args) }?;
        self.plan.indices = Some(indices);
        self.plan.table.get_or_insert(list_rows);
        Ok(())
    }
}

/// The arguments of a kernel of `entries.toml`: a layout's, and then its own.
macro_rules! layout_args {
    ($args:ident { $layout:expr, $($field:ident $(: $value:expr)?),* }) => {
        $args {
            rows: $layout.rows(),
            width: $layout.plan.width,
            starts: $layout.starts(),
            table: $layout.table(),
            row_start: $layout.pattern.row_start(),
            $($field $(: $value)?),*
        }
    };
}

pub(super) use layout_args;

/// Picks the layout with the least traffic among those that keep the whole device busy.
fn choose(pattern: &Pattern, in_blocks: impl FnOnce() -> Result<Plan>) -> Result<Plan> {
    let (device, survey) = (pattern.device(), Survey::new(pattern)?);
    if !device.info().gpu {
        return if survey.shares_offsets() { survey.plan() } else { Ok(lanes(pattern)) };
    }
    // A work-item takes its entries one batch after another, so none may have many more than its share.
    let share = pattern.entries() / Shape::capacity(device);
    let bearable = (share / 2).max(32);
    let fills_device = 2 * pattern.rows() >= Shape::capacity(device);
    let even = survey.sliced_slots() <= 3 * pattern.entries();
    let short = if fills_device { bearable.max(2 * share).min(bearable + 128) } else { 16 };
    let csr = lanes(pattern);
    if even && survey.longest_row() <= short {
        survey.plan()
    } else if (even || !fills_device) && survey.longest_row() <= bearable << csr.width {
        Ok(csr)
    } else {
        in_blocks()
    }
}

/// Compressed rows, with about four entries to a lane; fewer, if work-items are to spare.
fn lanes(pattern: &Pattern) -> Plan {
    let device = pattern.device();
    let per_lane = (pattern.entries() / Shape::capacity(device)).clamp(2, 4);
    let wanted = pattern.entries().div_ceil(pattern.rows().max(1) * per_lane);
    let lanes = if device.info().gpu { wanted.next_power_of_two().min(32) } else { 1 };
    Plan::new(Kind::Csr, lanes.ilog2() as usize, pattern.entries())
}

/// Rows padded to one width, and a list of the entries past it.
fn padded(pattern: &Pattern, row_start: &[u32], format: Format) -> Result<Plan> {
    let rows = pattern.rows();
    let lengths = || row_start.windows(2).map(|pair| pair[1] - pair[0]);
    let width = match format {
        Format::Ell => lengths().max().unwrap_or(0),
        Format::Hyb if rows >= 32 => {
            *lengths().collect::<Vec<u32>>().select_nth_unstable(rows / 2).1
        }
        _ => 0,
    };
    let ends = lengths().scan(0, |end, length| {
        *end += length.saturating_sub(width);
        Some(*end)
    });
    let starts: Vec<u32> = [0].into_iter().chain(ends).collect();
    let slots = width as usize * rows.next_multiple_of(32) + starts[rows] as usize;
    let (kind, most) = match format {
        Format::Ell => (Kind::Ell, (MOST_PADDING * pattern.entries()).clamp(SMALL_ELL, MAX_INDEX)),
        // Half of the rows reach the median, so it at most doubles the entries.
        _ => (Kind::Hyb, MAX_INDEX),
    };
    if slots > most {
        return Err(Error::Invalid(format!(
            "the format `{format}` would pad {rows} rows to {width} entries each, which makes {slots} \
             of the matrix's {}; use `auto` or `adaptive-csr`",
            pattern.entries()
        )));
    }
    let starts = Some(pattern.device().upload(&starts)?);
    Ok(Plan { starts, ..Plan::new(kind, width as usize, slots) })
}
