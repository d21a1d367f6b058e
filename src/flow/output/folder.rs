//! The folder of a run: the names of its files, and what happens to those of an earlier run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::csv::Csv;
use super::draw_slice;
use super::vtk::write_series;
use crate::flow::case::{Field, MAX_SLICES, Slice};
use crate::flow::schedule::Schedule;
use crate::flow::{AXES, Flow, Summary};
use crate::{Error, Result, file};

const CHECKPOINT: &str = "checkpoint.bin";
const SUMMARY: &str = "summary.json";
const SERIES: &str = "fields.pvd";
const TABLES: [&str; 3] = ["forces.csv", "probes.csv", "totals.csv"];
/// How [`file::replace`] starts the name of a draft. A killed run leaves one behind.
const DRAFT: &str = ".kernelsmith-";

/// What to do with the results of an earlier run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    /// Leave them, and return an error.
    #[default]
    Refuse,
    /// Remove them, and no other file.
    Overwrite,
    /// Go on from their checkpoint, and drop what was written after it.
    Resume,
}

impl Existing {
    /// The checkpoint to start from, if any; or why the folder will not do.
    pub(in crate::flow) fn checkpoint(self, folder: &Path) -> Result<Option<PathBuf>> {
        let (found, place) = (results(folder)?, folder.display());
        let can_resume = found.iter().any(|file| file.0 == CHECKPOINT);
        match self {
            Self::Refuse if !found.is_empty() => Err(Error::Invalid(format!(
                "{place} holds the results of an earlier run; choose another folder, or ask to overwrite them{}",
                if can_resume { " or to resume" } else { "" }
            ))),
            Self::Resume if !can_resume => {
                Err(Error::Invalid(format!("{place} has no {CHECKPOINT} to resume from")))
            }
            _ => Ok((self == Self::Resume).then(|| folder.join(CHECKPOINT))),
        }
    }
}

/// `NAME-results` for the case file `NAME.toml`, or `NAME-results-2` and so on, in the current folder: the
/// first without results, or the last with some if they are to be overwritten or resumed.
pub fn default_folder(case: &Path, existing: Existing) -> Result<PathBuf> {
    let numbered = |number: usize| {
        let mut name = case.file_stem().unwrap_or_default().to_owned();
        name.push(if number == 1 { "-results".to_owned() } else { format!("-results-{number}") });
        PathBuf::from(name)
    };
    let mut free = 1;
    while !results(&numbered(free))?.is_empty() {
        free += 1;
    }
    Ok(numbered(if existing == Existing::Refuse { free } else { (free - 1).max(1) }))
}

pub(in crate::flow) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|source| Error::Io { path: folder.to_owned(), source })
}

fn names(folder: &Path) -> Result<Vec<String>> {
    let name =
        |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    match fs::read_dir(folder.join(".")).and_then(|entries| entries.map(name).collect()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        names => names.map_err(|source| Error::Io { path: folder.to_owned(), source }),
    }
}

/// The files that a run may have written, each with the step in its name.
fn results(folder: &Path) -> Result<Vec<(String, Option<u64>)>> {
    let step = |name: &str| {
        if [CHECKPOINT, SUMMARY, SERIES].contains(&name) || TABLES.contains(&name) {
            return Some(None);
        }
        let (stem, extension) = name.rsplit_once('.')?;
        let (kind, step) = match stem.split_once('-') {
            Some((kind, digits)) if digits.len() >= 9 => (kind, Some(digits.parse().ok()?)),
            _ => (stem, None),
        };
        let field = Field::ALL.iter().find_map(|field| kind.strip_prefix(field.name()));
        let is_number = |text: &str| (2..=MAX_SLICES).any(|number| number.to_string() == text);
        // More digits are more likely a date of the user's than a step.
        let is_field = field.is_some_and(|rest| rest.is_empty() || is_number(rest))
            && stem.len() <= kind.len() + 10;
        (extension == "png" && is_field || (kind, extension) == ("fields", "vti") && step.is_some())
            .then_some(step)
    };
    Ok(names(folder)?.into_iter().filter_map(|name| step(&name).map(|step| (name, step))).collect())
}

/// The folder of a run that is under way. Only rank 0 touches it.
pub(in crate::flow) struct Results {
    folder: PathBuf,
    pub forces: Csv,
    pub probes: Csv,
    pub totals: Csv,
    /// The steps that have a VTK file.
    frames: BTreeSet<u64>,
}

impl Results {
    /// Removes all earlier results, or those after the step from which a run is `resumed`.
    pub fn open(
        folder: &Path,
        flow: &Flow,
        schedule: &Schedule,
        resumed: Option<u64>,
    ) -> Result<Self> {
        let case = flow.case();
        let parts = |prefix: &'static str| {
            AXES[..case.dimensions()].iter().map(move |axis| format!("{prefix}{axis}"))
        };
        let forces =
            case.bodies.iter().flat_map(|body| parts("f").map(|part| (part, body.name.clone())));
        let points = case
            .probes
            .iter()
            .flat_map(|it| (0..it.points.len()).map(|index| format!("{}[{index}]", it.name)));
        let probes = points.flat_map(|point| {
            parts("u").chain(["p".into()]).map(move |part| (part, point.clone()))
        });
        let totals = ["energy".into()].into_iter().chain(parts("u")).chain(["max_speed".into()]);
        let mut opened = Self {
            folder: folder.to_owned(),
            forces: Csv::new(folder.join(TABLES[0]), forces),
            probes: Csv::new(folder.join(TABLES[1]), probes),
            totals: Csv::new(folder.join(TABLES[2]), totals.map(|part| (part, String::new()))),
            frames: BTreeSet::new(),
        };
        if !flow.model.ranks.is_root() {
            [opened.forces.muted, opened.probes.muted, opened.totals.muted] = [true; 3];
            return Ok(opened);
        }

        create_folder(folder)?;
        let mut stale: Vec<String> =
            names(folder)?.into_iter().filter(|name| name.starts_with(DRAFT)).collect();
        for (name, step) in results(folder)? {
            if resumed.is_none() || step > resumed || name == SUMMARY || name == SERIES {
                stale.push(name);
            } else if name.ends_with(".vti") {
                opened.frames.extend(step);
            }
        }
        for path in stale.iter().map(|name| folder.join(name)) {
            fs::remove_file(&path).map_err(|source| Error::Io { path, source })?;
        }
        if let Some(step) = resumed {
            let tables = [&opened.forces, &opened.probes, &opened.totals];
            for (table, cadence) in
                tables.into_iter().zip([schedule.forces, schedule.probes, schedule.totals])
            {
                // A row that is not on schedule was written only because a run ended there.
                table.rewind(step.saturating_sub((!cadence.is_due(step)).into()))?;
            }
            opened.list_frames(flow)?;
        }
        Ok(opened)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn checkpoint(&self) -> PathBuf {
        self.folder.join(CHECKPOINT)
    }

    pub fn write_fields(&mut self, flow: &Flow) -> Result<()> {
        flow.write_vtk(self.folder.join(frame_name(flow.step())))?;
        self.frames.insert(flow.step());
        self.list_frames(flow)
    }

    fn list_frames(&self, flow: &Flow) -> Result<()> {
        let frames = self.frames.iter().map(|&step| (flow.time_of(step), frame_name(step)));
        if self.frames.is_empty() || !flow.model.ranks.is_root() {
            Ok(())
        } else {
            write_series(&self.folder.join(SERIES), frames)
        }
    }

    /// Names each picture after its field, its number among those of that field, and any step.
    pub fn write_pictures(&self, flow: &Flow, step: Option<u64>) -> Result<()> {
        let default = Field::ALL.map(|field| Slice { field, ..Slice::default() });
        let slices = if flow.case().slices.is_empty() { &default[..] } else { &flow.case().slices };
        for (index, slice) in slices.iter().enumerate() {
            let earlier = slices[..index].iter().filter(|other| other.field == slice.field).count();
            let number = if earlier == 0 { String::new() } else { (earlier + 1).to_string() };
            let step = step.map(|step| format!("-{step:09}")).unwrap_or_default();
            if let Some(picture) = draw_slice(flow, slice)? {
                picture
                    .save(self.folder.join(format!("{}{number}{step}.png", slice.field.name())))?;
            }
        }
        Ok(())
    }

    pub fn write_summary(&self, summary: &Summary) -> Result<()> {
        file::replace(&self.folder.join(SUMMARY), |to| writeln!(to, "{:#}", summary.to_json()))
    }
}

fn frame_name(step: u64) -> String {
    format!("fields-{step:09}.vti")
}
