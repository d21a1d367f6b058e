//! The results: a Markdown table, JSON, and a digest.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde_json::{Value, json};

use crate::Result;
use crate::headlines::Headline;

pub const HEADER: &str = "\
| Job                                      | Operation                    |      Time | Floor | Peer | Note |
| ---------------------------------------- | ---------------------------- | --------: | ----: | --- | --- |";

/// The least share of its floor's speed that a large case should have.
const LEAST_SHARE: f64 = 0.5;
/// The most that a command should take, over the library's time.
const MOST_OVERHEAD: f64 = 1.2;

/// What bounds an operation's speed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The speed of memory.
    Stream,
    /// Sorting, searching, parsing, compiling or allocating.
    Build,
    /// The library that it calls.
    Command,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Stream => "stream",
            Self::Build => "build",
            Self::Command => "command",
        }
    }
}

/// One operation's time. All times are in seconds.
pub struct Row {
    pub device: &'static str,
    pub family: &'static str,
    pub size: &'static str,
    pub input: String,
    pub precision: &'static str,
    pub operation: String,
    pub kind: Kind,
    pub seconds: f64,
    pub floor: Option<f64>,
    pub peer: Option<(String, f64)>,
    pub note: String,
}

impl Row {
    /// Its speed over that of its floor, or else of its peer.
    pub fn ratio(&self) -> f64 {
        self.floor.or(self.peer.as_ref().map(|peer| peer.1)).unwrap_or(f64::NAN) / self.seconds
    }

    fn json(&self) -> Value {
        json!({
            "device": self.device,
            "family": self.family,
            "size": self.size,
            "input": self.input,
            "precision": self.precision,
            "operation": self.operation,
            "kind": self.kind.name(),
            "seconds": self.seconds,
            "floor_seconds": self.floor,
            "peer": self.peer.as_ref().map(|peer| &peer.0),
            "peer_seconds": self.peer.as_ref().map(|peer| peer.1),
            "ratio": self.ratio(),
            "note": self.note,
        })
    }

    fn falls_short(&self) -> bool {
        match self.kind {
            Kind::Command => self.ratio() < 1.0 / MOST_OVERHEAD,
            Kind::Stream => self.size == "large" && self.ratio() < LEAST_SHARE,
            Kind::Build => false,
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { family, size, input, precision, operation, seconds, note, .. } = self;
        let job = format!("{family} {size} {input} {precision}");
        let floor = self.floor.map_or_else(String::new, |floor| percent(floor / seconds));
        let peer = self.peer.as_ref().map(|(name, time)| format!("{:.2} x {name}", time / seconds));
        let (time, peer) = (duration(*seconds), peer.unwrap_or_default());
        write!(f, "| {job:<40} | {operation:<28} | {time:>9} | {floor:>5} | {peer} | {note} |")
    }
}

/// At least three digits.
pub fn digits(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{} s", digits(seconds)),
        1e-3.. => format!("{} ms", digits(1e3 * seconds)),
        _ => format!("{} us", digits(1e6 * seconds)),
    }
}

fn percent(share: f64) -> String {
    format!("{:.*}%", usize::from(share < 0.1), 100.0 * share)
}

/// All that a run has measured.
#[derive(Default)]
pub struct Results {
    pub rows: Vec<Row>,
    pub headlines: Vec<Headline>,
}

impl Results {
    pub fn save(&self, path: &Path) -> Result {
        let mut objects =
            self.rows.iter().map(Row::json).chain(self.headlines.iter().map(Headline::json));
        Ok(kernelsmith::file::replace(path, |file| {
            objects.try_for_each(|object| writeln!(file, "{object}"))
        })?)
    }
}

/// Prints each family's ratios on large inputs, and then the rows that fall short, the worst first.
pub fn digest(rows: &[Row]) {
    let mut sorted: Vec<&Row> = rows.iter().collect();
    sorted.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
    let mut groups = BTreeMap::<_, Vec<&Row>>::new();
    for row in sorted.iter().filter(|row| row.size == "large") {
        groups.entry((row.device, row.family, row.kind)).or_default().push(row);
    }
    if !groups.is_empty() {
        println!("\nLarge inputs: the speed over that of the floor, or else of the peer\n");
        println!("| Back end | Family | Kind | Rows | Median | Worst | The worst is |");
        println!("| --- | --- | --- | ---: | ---: | ---: | --- |");
    }
    for ((device, family, kind), rows) in groups {
        let [median, worst] = [rows.len() / 2, 0].map(|at| percent(rows[at].ratio()));
        let (Row { operation, input, precision, .. }, count) = (rows[0], rows.len());
        let kind = kind.name();
        println!(
            "| {device} | {family} | {kind} | {count} | {median} | {worst} | {operation}, {input} {precision} |"
        );
    }
    sorted.retain(|row| row.falls_short());
    println!(
        "\n{} of {} rows are large streams below {LEAST_SHARE} of their floor's speed, or commands \
         that take over {MOST_OVERHEAD} times the library's time",
        sorted.len(),
        rows.len()
    );
    sorted.iter().for_each(|row| println!("| {:<6} {row}", row.device));
}
