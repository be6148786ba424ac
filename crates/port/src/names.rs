//! The tables of names and headers in `names/`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Platform;

macro_rules! tables {
    ($folder:literal) => {
        tables!($folder: "runtime" "other" "rtc" "blas" "fft" "sparse" "solver" "rand" "cub" "file")
    };
    ($folder:literal: $($library:literal)*) => {
        LazyLock::new(|| Names::parse(&[$(include_str!(concat!("../names/", $folder, "/", $library, ".txt"))),*]))
    };
}

static TO_HIP: LazyLock<Names> = tables!("to_hip");
static TO_CUDA: LazyLock<Names> = tables!("to_cuda");

#[derive(Clone, Copy)]
pub struct Entry {
    /// `None` if the other side has nothing of the kind.
    pub replacement: Option<&'static str>,
    counts: Option<&'static str>,
}

impl Entry {
    /// Whether the replacement can be called with so many arguments, as far as is known.
    pub fn takes(self, arguments: usize) -> bool {
        self.counts.is_none_or(|counts| counts.split(',').any(|count| count.parse() == Ok(arguments)))
    }
}

pub struct Names {
    entries: FxHashMap<&'static str, Entry>,
}

impl Names {
    pub fn to(platform: Platform) -> &'static Self {
        platform.pick(&TO_HIP, &TO_CUDA)
    }

    fn parse(tables: &[&'static str]) -> Self {
        let rows = tables.iter().flat_map(|table| table.lines().skip(1)).filter_map(|row| {
            let mut fields = row.split_ascii_whitespace();
            let name = fields.next()?;
            Some((
                name,
                Entry { replacement: fields.next().filter(|&field| field != "-"), counts: fields.next() },
            ))
        });
        Self { entries: rows.collect() }
    }

    pub fn get(&self, name: &str) -> Option<Entry> {
        self.entries.get(name).copied()
    }

    pub fn any_starts_with(&self, start: &str) -> bool {
        self.entries.keys().any(|name| name.starts_with(start))
    }
}
