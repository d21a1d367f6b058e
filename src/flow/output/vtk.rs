//! VTK's XML image format, and ParaView's list of such files in time.
//!
//! Each range of planes is a piece with arrays of its own, so a file is written in one pass, and the host
//! never holds more than a piece.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use super::{carry, write_on_root};
use crate::flow::Flow;
use crate::flow::units::Units;
use crate::{Result, file};

/// The cells of a piece, unless one plane has more.
const PIECE: usize = 1 << 18;
/// Each array's name, type, components and bytes a cell.
const ARRAYS: [(&str, &str, usize, usize); 3] =
    [("velocity", "Float32", 3, 12), ("pressure", "Float32", 1, 4), ("solid", "UInt8", 1, 1)];

pub(in crate::flow) fn write_vtk(flow: &Flow, path: &Path) -> Result<()> {
    let (cells, last) = (flow.case().cells(), flow.case().dimensions() - 1);
    let planes = (PIECE / cells[..last].iter().product::<usize>()).max(1);
    let piece = |first: usize| {
        let mut piece = cells.map(|cells| 0..cells);
        piece[last] = first..cells[last].min(first + planes);
        piece
    };
    let pieces: Vec<_> = (0..cells[last]).step_by(planes).map(piece).collect();
    let units = flow.gauge()?;
    write_on_root(&flow.model.ranks, file::replace, path, |to| {
        write_header(flow, &pieces, to)?;
        pieces.iter().try_for_each(|piece| write_piece(flow, &units, piece, to))?;
        writeln!(to, "\n  </AppendedData>\n</VTKFile>")
    })
}

fn write_header(flow: &Flow, pieces: &[[Range<usize>; 3]], to: &mut dyn Write) -> io::Result<()> {
    let (case, mut offset) = (flow.case(), 0);
    let extent = |[x, y, z]: &[Range<usize>; 3]| {
        let z = if case.dimensions() == 2 { &(0..0) } else { z };
        [x, y, z].map(|range| format!("{} {}", range.start, range.end)).join(" ")
    };
    let (whole, side, time) =
        (extent(&case.cells().map(|cells| 0..cells)), case.spacing(), flow.time());
    writeln!(
        to,
        r#"<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
  <ImageData WholeExtent="{whole}" Origin="0 0 0" Spacing="{side} {side} {side}">
    <FieldData>
      <DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{time}</DataArray>
    </FieldData>"#
    )?;
    for piece in pieces {
        writeln!(to, r#"    <Piece Extent="{}">"#, extent(piece))?;
        writeln!(to, r#"      <CellData Scalars="pressure" Vectors="velocity">"#)?;
        for (name, ty, components, bytes) in ARRAYS {
            let place = format!(r#"format="appended" offset="{offset}""#);
            writeln!(
                to,
                r#"        <DataArray type="{ty}" Name="{name}" NumberOfComponents="{components}" {place}/>"#
            )?;
            offset += 8 + bytes * piece.iter().map(|range| range.len()).product::<usize>();
        }
        writeln!(to, "      </CellData>\n    </Piece>")?;
    }
    write!(to, "  </ImageData>\n  <AppendedData encoding=\"raw\">\n_")
}

fn write_piece(
    flow: &Flow,
    units: &Units,
    piece: &[Range<usize>; 3],
    to: &mut dyn Write,
) -> io::Result<()> {
    let fields = flow.simulation.gather(piece.clone()).map_err(carry)?;
    if !flow.model.ranks.is_root() {
        return Ok(());
    }
    let mut put = |bytes: &[u8]| {
        to.write_all(&(bytes.len() as u64).to_le_bytes()).and_then(|()| to.write_all(bytes))
    };
    let (single, speed) = (|value: f64| (value as f32).to_le_bytes(), units.speed());
    let velocity: Vec<_> =
        fields.velocity.as_flattened().iter().map(|part| single(part * speed)).collect();
    put(velocity.as_flattened())?;

    let mut pressure = Vec::with_capacity(fields.density.len());
    for (z, y) in piece[2].clone().flat_map(|z| piece[1].clone().map(move |y| (z, y))) {
        for x in piece[0].clone() {
            let (index, position) =
                (pressure.len(), [x as f64 + 0.5, y as f64 + 0.5, z as f64 + 0.5]);
            pressure.push(single(if fields.solid[index] {
                0.0
            } else {
                units.pressure(fields.density[index], position)
            }));
        }
    }
    put(pressure.as_flattened())?;
    put(&fields.solid.iter().map(|&solid| u8::from(solid)).collect::<Vec<_>>())
}

/// Lists files, each with its time.
pub(super) fn write_series(path: &Path, frames: impl Iterator<Item = (f64, String)>) -> Result<()> {
    file::replace(path, |to| {
        writeln!(
            to,
            "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n  <Collection>"
        )?;
        for (time, name) in frames {
            writeln!(to, r#"    <DataSet timestep="{time}" part="0" file="{name}"/>"#)?;
        }
        writeln!(to, "  </Collection>\n</VTKFile>")
    })
}
