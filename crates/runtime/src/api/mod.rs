//! The C entry points, by subject.

#[macro_use]
mod unsupported;

mod arrays;
mod capture;
mod contexts;
mod copies;
mod devices;
mod errors;
mod fills;
mod graph_nodes;
mod graphs;
mod hip;
mod kernels;
mod linker;
#[cfg(test)]
mod manual;
mod memory;
mod modules;
mod pools;
mod registration;
mod streams;
mod textures;

use crate::entry::{Entry, Group};

static SERVED: &[&Group] = &[
    &devices::GROUP,
    &contexts::GROUP,
    &errors::GROUP,
    &memory::GROUP,
    &pools::GROUP,
    &copies::GROUP,
    &fills::GROUP,
    &arrays::GROUP,
    &textures::GROUP,
    &streams::GROUP,
    &kernels::GROUP,
    &modules::GROUP,
    &linker::GROUP,
    &graphs::GROUP,
    &graph_nodes::GROUP,
    &capture::GROUP,
    &registration::GROUP,
    &hip::devices::GROUP,
    &hip::errors::GROUP,
    &hip::memory::GROUP,
    &hip::kernels::GROUP,
    &hip::graphs::GROUP,
    &hip::textures::GROUP,
];

/// Every entry point, served or not.
pub fn entries() -> impl Iterator<Item = &'static Entry> {
    let served = SERVED.iter().flat_map(|group| group.families).flat_map(|family| family.entries);
    served.chain(refused())
}

fn refused() -> impl Iterator<Item = &'static Entry> {
    unsupported::ENTRIES.iter().chain(hip::unsupported::ENTRIES)
}
