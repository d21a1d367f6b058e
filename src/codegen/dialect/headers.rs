//! The files of `kernel-specs/prelude`, and which of them a text needs.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Header, names};

/// A file of the prelude, embedded.
macro_rules! header {
    ($name:literal) => {
        Header { name: $name, text: include_str!(concat!("../../../kernel-specs/prelude/", $name)) }
    };
}
pub(crate) use header;

pub(super) static OPENCL: Header = header!("opencl.h");
pub(super) static TYPES: Header = header!("types.h");
static GPU: Header = header!("gpu.h");

/// A header that only some texts need.
struct Optional {
    header: Header,
    /// The beginnings of the names that it declares without a macro.
    prefixes: &'static [&'static str],
    /// The earlier headers that it builds on.
    needs: &'static [&'static str],
}

static OPTIONAL: [Optional; 16] = [
    Optional { header: header!("shift.h"), prefixes: &[], needs: &[] },
    Optional { header: header!("vector.h"), prefixes: &[], needs: &["shift.h"] },
    Optional { header: header!("lanes.h"), prefixes: &[], needs: &[] },
    Optional { header: header!("common.h"), prefixes: &[], needs: &["lanes.h"] },
    Optional { header: header!("math.h"), prefixes: &[], needs: &["common.h"] },
    Optional { header: header!("native.h"), prefixes: &["native_", "half_"], needs: &["math.h"] },
    Optional { header: header!("integer.h"), prefixes: &[], needs: &["common.h"] },
    Optional { header: header!("relational.h"), prefixes: &[], needs: &["common.h"] },
    Optional { header: header!("geometric.h"), prefixes: &[], needs: &["common.h"] },
    Optional { header: header!("reinterpret.h"), prefixes: &["as_"], needs: &[] },
    Optional { header: header!("convert.h"), prefixes: &["convert_"], needs: &["common.h"] },
    Optional { header: header!("load.h"), prefixes: &["vload", "vstore"], needs: &[] },
    Optional {
        header: header!("half.h"),
        prefixes: &["vload_half", "vloada_half", "vstore_half", "vstorea_half"],
        needs: &[],
    },
    Optional { header: header!("atomic.h"), prefixes: &["atomic_", "atom_"], needs: &[] },
    Optional {
        header: header!("copy.h"),
        prefixes: &["event_t", "async_work_group_", "wait_group_events"],
        needs: &[],
    },
    Optional { header: header!("warp.h"), prefixes: &["warp_shuffle_"], needs: &[] },
];

/// The header of each built-in function that is reached through a macro.
static FUNCTIONS: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
    let lines = |index: usize| OPTIONAL[index].header.text.lines().map(move |line| (line, index));
    let forwarded = |(line, index): (&'static str, usize)| {
        Some((line.strip_prefix("#define ")?.split_once("(...) ks::")?.0, index))
    };
    (0..OPTIONAL.len()).flat_map(lines).filter_map(forwarded).collect()
});

impl Header {
    /// Whether the header defines this object-like macro.
    pub(super) fn defines(&self, name: &str) -> bool {
        self.text.contains(&format!("#define {name} "))
    }
}

pub(crate) fn is_built_in_function(name: &str) -> bool {
    FUNCTIONS.contains_key(name)
}

/// A set of the optional headers.
#[derive(Default)]
pub(super) struct Needs(u32);

impl Needs {
    pub fn add(&mut self, name: &str) {
        if let Some(index) = OPTIONAL.iter().position(|it| it.header.name == name) {
            self.add_index(index);
        }
    }

    fn add_index(&mut self, index: usize) {
        if self.0 & (1 << index) == 0 {
            self.0 |= 1 << index;
            OPTIONAL[index].needs.iter().for_each(|name| self.add(name));
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.headers().iter().any(|header| header.name == name)
    }

    pub fn add_all(&mut self) {
        self.0 = u32::MAX;
    }

    /// Adds what declares this identifier, if it is built in.
    pub fn add_for(&mut self, word: &str) {
        if let Some(&index) = FUNCTIONS.get(word) {
            self.add_index(index);
        } else if names::is_vector(word) {
            self.add("vector.h");
        } else if (word.contains('_') || word.starts_with('v'))
            && let Some(index) = OPTIONAL
                .iter()
                .rposition(|it| it.prefixes.iter().any(|prefix| word.starts_with(prefix)))
        {
            self.add_index(index);
            // As in `vload4` or `convert_int4_sat`.
            if word.split('_').any(|part| part.ends_with(['2', '3', '4', '8', '6']))
                && !word.starts_with(['n', 'h'])
            {
                self.add("vector.h");
            }
        }
    }

    /// The headers of the HIP rendering, in order.
    pub fn headers(&self) -> Vec<&'static Header> {
        let chosen = OPTIONAL.iter().enumerate().filter(|(index, _)| self.0 & (1 << index) != 0);
        [&TYPES, &GPU].into_iter().chain(chosen.map(|(_, it)| &it.header)).collect()
    }
}
