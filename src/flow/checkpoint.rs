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
use super::output::{carry, write_on_root};
use super::{Case, Flow, History, Series};
use crate::ranks::Ranks;
use crate::{Device, Error, Result, file};

const MARK: u64 = u64::from_le_bytes(*b"ksflow\r\n");
/// Raise it with any change of the layout, or of what the digests cover.
const VERSION: u64 = 2;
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
    write_on_root(&flow.model.ranks, file::replace_durably, path, |to| {
        let mut to = Summed(to, crc32fast::Hasher::new());
        words.iter().try_for_each(|word| to.write_all(&word.to_le_bytes()))?;
        flow.simulation.save(&mut to).map_err(carry)?;
        to.0.write_all(&to.1.finalize().to_le_bytes())
    })
}

fn refuse(path: &Path, problem: &str) -> Error {
    Error::Invalid(format!("{} {problem}", path.display()))
}

/// A checkpoint that has proved whole, from behind its version on.
fn open(path: &Path) -> Result<Box<dyn Read>> {
    let unreadable = |source| Error::Io { path: path.to_owned(), source };
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    let (mut file, mut start) = (BufReader::with_capacity(1 << 20, file), [[0; 8]; 2]);
    if length >= 20 {
        file.read_exact(start.as_flattened_mut()).map_err(unreadable)?;
    }
    let [mark, version] = start.map(u64::from_le_bytes);
    if mark != MARK {
        return Err(refuse(path, "is no checkpoint, or is damaged"));
    }
    if version != VERSION {
        let problem = format!(
            "is a checkpoint of version {version}, but this program reads version {VERSION}"
        );
        return Err(refuse(path, &problem));
    }
    let mut is_whole = || {
        let (mut sum, mut stated) = (Summed(io::sink(), crc32fast::Hasher::new()), [0; 4]);
        file.rewind()?;
        io::copy(&mut (&mut file).take(length - 4), &mut sum)?;
        file.read_exact(&mut stated)?;
        file.seek(io::SeekFrom::Start(16)).map(|_| sum.1.finalize().to_le_bytes() == stated)
    };
    match is_whole().map_err(unreadable)? {
        true => Ok(Box::new(file)),
        false => Err(refuse(path, "is damaged: its checksum does not match")),
    }
}

/// Reads a checkpoint on rank 0, for all ranks.
struct Reader<'a> {
    ranks: &'a Ranks,
    path: &'a Path,
    file: Box<dyn Read>,
}

impl Reader<'_> {
    fn words(&mut self, count: u64) -> Result<Vec<u64>> {
        let mut word = || {
            let mut bytes = [0; 8];
            self.file.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes))
        };
        let words: io::Result<_> =
            (0..count * u64::from(self.ranks.is_root())).map(|_| word()).collect();
        self.ranks.broadcast(
            words.map_err(|error| refuse(self.path, &format!("cannot be read: {error}")))?,
        )
    }

    /// Its rows must have this `width`.
    fn series(&mut self, width: usize) -> Result<Series> {
        let size = self.words(2)?;
        if size != [0, 0] && (size[0] != width as u64 || !size[1].is_multiple_of(size[0])) {
            return Err(refuse(self.path, "is damaged: its history is not of this case"));
        }
        let numbers = self.words(size[1])?.into_iter().map(f64::from_bits).collect();
        Ok(Series { width: size[0] as usize, numbers })
    }
}

/// What a checkpoint has beside its model.
pub(super) struct Saved {
    path: PathBuf,
    history: History,
    snapshot: Box<dyn Read>,
}

impl Saved {
    /// Makes a flow of that model what it was, and gives its history.
    pub fn restore(self, flow: &mut Flow) -> Result<History> {
        match flow.simulation.restore(self.snapshot) {
            Err(Error::Invalid(problem)) => {
                Err(refuse(&self.path, &format!("cannot be resumed: {problem}")))
            }
            outcome => outcome.map(|()| self.history),
        }
    }
}

/// The model as it was, and the rest, if the checkpoint is whole and of this case.
pub(super) fn read(
    path: &Path,
    ranks: &Ranks,
    device: &Device,
    case: &Case,
) -> Result<(Model, Saved)> {
    let file = if ranks.is_root() { open(path)? } else { Box::new(io::empty()) };
    let mut reader = Reader { ranks, path, file };
    let (saved, pace) = (reader.words(TOPICS.len() as u64)?, reader.words(4)?);
    let [speed, time_step] = [pace[0], pace[1]].map(f64::from_bits);
    let pace = Pace { speed, time_step, ramp: pace[2], interval: pace[3] };
    if !pace.is_sound() {
        return Err(refuse(path, "is damaged: it has no sound time step"));
    }
    let model = Model::new(ranks, device, case, Some(pace))?;
    let topics = TOPICS.into_iter().zip(saved.into_iter().zip(digests(&model)));
    let changed: Vec<&str> =
        topics.filter(|(_, (saved, own))| saved != own).map(|topic| topic.0).collect();
    if !changed.is_empty() || model.choices.pace != pace {
        let changed = if changed.is_empty() { "length".to_owned() } else { changed.join(", ") };
        return Err(refuse(path, &format!("is from another case, which differs in its {changed}")));
    }
    let forces = reader.series(2 + case.dimensions() * case.bodies.len())?;
    let history = History { forces, totals: reader.series(4 + case.dimensions())? };
    Ok((model, Saved { path: path.to_owned(), history, snapshot: reader.file }))
}
