//! One of NVIDIA's libraries, as redden stands in for it.

use std::ffi::{CStr, CString};
use std::sync::OnceLock;

use redden_embedded::Type;
use rustc_hash::FxHashMap;

use crate::rocm::Package;
use crate::table::Table;
use crate::{Group, Provision, Row, Statuses};

pub struct Library {
    /// As NVIDIA spells it.
    pub title: &'static str,
    /// The stem of its table's file, by which its stand-ins name it.
    pub name: &'static str,
    text: &'static str,
    pub statuses: Statuses,
    pub groups: &'static [&'static Group],
    /// Where its table's counterparts are.
    pub package: Option<&'static Package>,
    /// What a function gives that has no status, when redden lacks it.
    pub failed_value: i64,
    index: OnceLock<Index>,
}

/// A name's row.
#[derive(Clone, Copy)]
pub struct Served {
    pub row: &'static Row,
    pub provision: Provision,
    pub ty: Type,
}

struct Index {
    table: Table,
    served: FxHashMap<String, Served>,
    status_names: FxHashMap<i64, CString>,
}

impl Library {
    pub const fn new(
        title: &'static str,
        (name, text): (&'static str, &'static str),
        statuses: Statuses,
        groups: &'static [&'static Group],
    ) -> Self {
        Self { title, name, text, statuses, groups, package: None, failed_value: 0, index: OnceLock::new() }
    }

    #[must_use]
    pub const fn forwarded_to(mut self, package: &'static Package) -> Self {
        self.package = Some(package);
        self
    }

    #[must_use]
    pub const fn failing_with(mut self, value: i64) -> Self {
        self.failed_value = value;
        self
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let (table, mut served) = (Table::parse(self.text), FxHashMap::default());
            for group in self.groups {
                for row in group.rows {
                    for &(pattern, letters) in row.names {
                        for &(letter, ty) in letters {
                            let name = pattern.replace('*', letter);
                            let wide = Some(format!("{name}_64"))
                                .filter(|wide| table.functions.contains_key(&**wide));
                            let own = Served { row, provision: group.provision, ty };
                            served.extend(wide.into_iter().chain([name]).map(|name| (name, own)));
                        }
                    }
                }
            }
            let names = table
                .statuses()
                .iter()
                .rev()
                .map(|it| (it.number, CString::new(it.name).unwrap_or_default()));
            Index { status_names: names.collect(), table, served }
        })
    }

    pub fn table(&self) -> &Table {
        &self.index().table
    }

    pub fn served(&self) -> &FxHashMap<String, Served> {
        &self.index().served
    }

    pub fn status_name(&'static self, status: i64) -> &'static CStr {
        self.index().status_names.get(&status).map_or(c"an unknown status", CString::as_c_str)
    }
}

/// The name and the text of a table that lies in the calling crate.
#[macro_export]
macro_rules! table {
    ($name:literal) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $name, ".txt")))
    };
}
