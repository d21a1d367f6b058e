//! Checkpoints.
//!
//! A file is little-endian 64-bit words, then the lattice's snapshot, then a CRC-32 of all that. The words
//! are a mark, the version, a digest of each topic of the case, the pace, and each series of the history.
//! Nothing in it depends on the streaming pattern, or on how the grid is cut.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::choices::Pace;
use super::model::Model;
use super::output::carry;
use super::{Case, Flow, History, Series};
use crate::{Device, Error, Result, file};

const MARK: u64 = u64::from_le_bytes(*b"ksflow\r\n");
/// Raise it with any change of the layout, or of what the digests cover.
const VERSION: u64 = 1;
const TOPICS: [&str; 7] =
    ["domain", "fluid", "boundary", "initial field", "bodies", "probes", "solver"];

/// What a resumed case must share with the first. Its length and its output may differ, and so may the
/// place of its files.
fn digests(model: &Model) -> [u64; TOPICS.len()] {
    let Model { case, census, solids, .. } = model;
    let bodies = case.bodies.iter().map(|it| {
        (&it.name, &it.sphere, &it.cuboid, &it.cylinder, &it.velocity, it.angular_velocity)
    });
    let topics = [
        format!(
            "{:?}",
            (&case.domain.size, case.cells(), [0, 1, 2].map(|axis| case.is_periodic(axis)))
        ),
        format!(
            "{:?}",
            (case.fluid.viscosity, case.density(), super::padded(&case.fluid.acceleration))
        ),
        format!("{:?}", case.boundary),
        format!("{:?}", case.initial),
        format!("{:?}", (bodies.collect::<Vec<_>>(), census.checksum, &solids.checksums)),
        format!("{:?}", case.probes),
        // The reference length can switch the turbulence model.
        format!(
            "{:?}",
            (
                super::case::Solver { pattern: None, ..case.solver.clone() },
                model.choices.smagorinsky
            )
        ),
    ];
    topics.map(|text| u64::from_le_bytes(Sha256::digest(text).as_chunks().0[0]))
}

/// Sums what passes through it.
struct Summed<W>(W, crc32fast::Hasher);

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| self.1.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The file at `path` stays as it is until the new one is whole, and on the disk.
pub(super) fn write(path: &Path, flow: &Flow, history: &History) -> Result<()> {
    let Pace { speed, time_step, ramp, interval } = flow.choices().pace;
    let mut words = vec![MARK, VERSION];
    words.extend(digests(&flow.model));
    words.extend([speed.to_bits(), time_step.to_bits(), ramp, interval]);
    for series in [&history.forces, &history.totals] {
        words.extend([series.width as u64, series.numbers.len() as u64]);
        words.extend(series.numbers.iter().map(|number| number.to_bits()));
    }
    file::replace_durably(path, |to| {
        let mut to = Summed(to, crc32fast::Hasher::new());
        words.iter().try_for_each(|word| to.write_all(&word.to_le_bytes()))?;
        flow.simulation.save(&mut to).map_err(carry)?;
        to.0.write_all(&to.1.finalize().to_le_bytes())
    })
}

/// A checkpoint that has proved whole, read as far as its snapshot.
struct Reader {
    path: PathBuf,
    file: BufReader<File>,
}

impl Reader {
    fn open(path: &Path) -> Result<Self> {
        let unreadable = |source| Error::Io { path: path.to_owned(), source };
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        let mut reader =
            Self { path: path.to_owned(), file: BufReader::with_capacity(1 << 20, file) };
        if length < 20 || reader.word()? != MARK {
            return Err(reader.refuse("is no checkpoint, or is damaged"));
        }
        let version = reader.word()?;
        if version != VERSION {
            return Err(reader.refuse(&format!(
                "is a checkpoint of version {version}, but this program reads version {VERSION}"
            )));
        }
        let mut is_whole = || {
            let (mut sum, mut stated) = (Summed(io::sink(), crc32fast::Hasher::new()), [0; 4]);
            reader.file.rewind()?;
            io::copy(&mut (&mut reader.file).take(length - 4), &mut sum)?;
            reader.file.read_exact(&mut stated)?;
            reader
                .file
                .seek(io::SeekFrom::Start(16))
                .map(|_| sum.1.finalize().to_le_bytes() == stated)
        };
        match is_whole().map_err(unreadable)? {
            true => Ok(reader),
            false => Err(reader.refuse("is damaged: its checksum does not match")),
        }
    }

    fn refuse(&self, problem: &str) -> Error {
        Error::Invalid(format!("{} {problem}", self.path.display()))
    }

    fn word(&mut self) -> Result<u64> {
        let mut bytes = [0; 8];
        self.file
            .read_exact(&mut bytes)
            .map_err(|source| Error::Io { path: self.path.clone(), source })?;
        Ok(u64::from_le_bytes(bytes))
    }

    fn number(&mut self) -> Result<f64> {
        self.word().map(f64::from_bits)
    }

    fn series(&mut self) -> Result<Series> {
        let (width, len) = (self.word()? as usize, self.word()?);
        Ok(Series { width, numbers: (0..len).map(|_| self.number()).collect::<Result<_>>()? })
    }
}

/// The flow and the history as they were, if the checkpoint is whole and of this case.
pub(super) fn read(path: &Path, device: &Device, case: &Case) -> Result<(Flow, History)> {
    let mut reader = Reader::open(path)?;
    let saved: Vec<u64> = TOPICS.iter().map(|_| reader.word()).collect::<Result<_>>()?;
    let pace = Pace {
        speed: reader.number()?,
        time_step: reader.number()?,
        ramp: reader.word()?,
        interval: reader.word()?,
    };
    // Another case must not be blamed for what this pace would do to it.
    let model = Model::new(device, case, Some(pace)).or_else(|_| Model::new(device, case, None))?;
    let topics = TOPICS.into_iter().zip(saved.into_iter().zip(digests(&model)));
    let changed: Vec<&str> =
        topics.filter(|(_, (saved, own))| saved != own).map(|topic| topic.0).collect();
    if !changed.is_empty() || model.choices.pace != pace {
        let changed = if changed.is_empty() { "length".to_owned() } else { changed.join(", ") };
        return Err(reader.refuse(&format!("is from another case, which differs in its {changed}")));
    }
    let history = History { forces: reader.series()?, totals: reader.series()? };
    let mut flow = Flow::at_rest(device, model)?;
    flow.simulation.restore(&mut reader.file)?;
    Ok((flow, history))
}
