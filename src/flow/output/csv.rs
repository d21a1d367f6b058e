//! Tables that grow by a row at a time.

use std::fmt::Write as _;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use crate::{Error, Result};

/// Its first columns are the step and the time. The file appears with the first row.
pub(in crate::flow) struct Csv {
    path: PathBuf,
    header: String,
    file: Option<File>,
    /// Whether another rank writes it.
    pub(super) muted: bool,
}

impl Csv {
    /// Each column is a quantity, and what it is of. A name never starts a field, so it is never a formula.
    pub(super) fn new(path: PathBuf, columns: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut header = "step,time".to_owned();
        for (quantity, name) in columns {
            header += &match name {
                _ if name.is_empty() => format!(",{quantity}"),
                _ if name.contains([',', '"', ';']) => {
                    format!(",\"{quantity}({})\"", name.replace('"', "\"\""))
                }
                _ => format!(",{quantity}({name})"),
            };
        }
        Self { path, header: header + "\n", file: None, muted: false }
    }

    /// Drops the rows after a step, and any that was cut short.
    pub(super) fn rewind(&self, step: u64) -> Result<()> {
        let cut = || {
            let file = OpenOptions::new().read(true).write(true).open(&self.path)?;
            let (mut reader, mut line, mut kept) = (BufReader::new(&file), Vec::new(), 0);
            while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                let own = String::from_utf8_lossy(&line)
                    .split(',')
                    .next()
                    .and_then(|it| it.parse::<u64>().ok());
                if kept > 0 && own.is_none_or(|own| own > step) {
                    break;
                }
                kept += line.len() as u64;
                line.clear();
            }
            file.set_len(kept)
        };
        cut().or_else(|source| {
            if source.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(self.failed(source)) }
        })
    }

    pub fn push(&mut self, row: &[f64]) -> Result<()> {
        if self.muted {
            return Ok(());
        }
        let mut line = format!("{},{}", row[0], row[1]);
        for value in &row[2..] {
            let _ = write!(line, ",{value:.9e}");
        }
        self.append(line + "\n").map_err(|source| self.failed(source))
    }

    fn append(&mut self, mut text: String) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => {
                let file = OpenOptions::new().append(true).create(true).open(&self.path)?;
                text.insert_str(0, if file.metadata()?.len() == 0 { &self.header } else { "" });
                none.insert(file)
            }
        };
        file.write_all(text.as_bytes())
    }

    fn failed(&self, source: io::Error) -> Error {
        Error::Io { path: self.path.clone(), source }
    }
}
