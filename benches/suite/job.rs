//! Jobs, their labels, and choosing among them.

use std::collections::BTreeSet;
use std::fmt;

use kernelsmith::BackendKind;

use crate::Result;
use crate::bench::Bench;

/// The kind of an input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// So small that only overheads count.
    Tiny,
    /// Of middling size, and of a shape that suits no kernel.
    Awkward,
    /// Beyond the device's caches.
    Large,
    /// Run only when this word, or the whole name of the input, is given.
    Extra(&'static str),
}

impl Size {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tiny => "tiny",
            Self::Awkward => "awkward",
            Self::Large => "large",
            Self::Extra(name) => name,
        }
    }
}

/// The operations of one family on one input.
pub struct Job {
    pub family: &'static str,
    pub size: Size,
    /// A name, and after a colon its dimensions.
    pub input: String,
    pub precision: &'static str,
    pub run: Box<dyn Fn(&mut Bench<'_>) -> Result>,
}

impl Job {
    pub fn new(
        family: &'static str,
        size: Size,
        input: impl fmt::Display,
        precision: &'static str,
        run: impl Fn(&mut Bench<'_>) -> Result + 'static,
    ) -> Self {
        Self { family, size, input: input.to_string(), precision, run: Box::new(run) }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = [self.family, self.size.name(), &self.input, self.precision];
        f.write_str(labels.join(" ").trim_end())
    }
}

/// The words of the command line. A job needs one label from each.
pub struct Selection<'a> {
    words: Vec<Vec<&'a str>>,
    unmatched: BTreeSet<&'a str>,
}

impl<'a> Selection<'a> {
    pub fn new(words: &'a [String]) -> Self {
        let words: Vec<Vec<&str>> = words.iter().map(|word| word.split(',').collect()).collect();
        let unmatched = words.iter().flatten().copied().filter(|word| !is_back_end(word)).collect();
        Self { words, unmatched }
    }

    /// Whether any job of this back end could be taken. The drivers of the others stay unloaded.
    pub fn admits(&self, kind: BackendKind) -> bool {
        let allows =
            |word: &Vec<&str>| word.iter().any(|&it| it == kind.name() || !is_back_end(it));
        self.words.iter().all(allows)
    }

    pub fn takes(&mut self, kind: BackendKind, job: &Job) -> bool {
        let shape = job.input.split(':').next().unwrap_or_default();
        let labels = [job.size.name(), &job.input, shape, job.family, job.precision, kind.name()];
        self.unmatched.retain(|word| !labels.contains(word));
        let is_named = |label: &str| self.words.iter().flatten().any(|&word| word == label);
        let is_wanted = match job.size {
            Size::Extra(name) => is_named(name) || is_named(&job.input),
            _ => true,
        };
        is_wanted && self.words.iter().all(|word| word.iter().any(|it| labels.contains(it)))
    }

    /// Names each word that is no label, and refuses a selection of nothing.
    pub fn check(&self, is_empty: bool) -> Result {
        for word in &self.unmatched {
            eprintln!("note: no job here has the label `{word}`");
        }
        if is_empty { Err("those words select no job; see --list".into()) } else { Ok(()) }
    }
}

fn is_back_end(word: &str) -> bool {
    BackendKind::ALL.iter().any(|kind| kind.name() == word)
}
