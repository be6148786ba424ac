//! The C entry points, by subject.

mod arrays;
mod capture;
mod contexts;
mod copies;
mod devices;
mod errors;
mod fills;
mod graph_nodes;
mod graphs;
mod kernels;
#[cfg(test)]
mod manual;
mod memory;
mod modules;
mod pools;
mod registration;
mod streams;
mod textures;
mod unsupported;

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
    &graphs::GROUP,
    &graph_nodes::GROUP,
    &capture::GROUP,
    &registration::GROUP,
];

/// Every entry point, served or not.
pub fn entries() -> impl Iterator<Item = &'static Entry> {
    let served = SERVED.iter().flat_map(|group| group.families).flat_map(|family| family.entries);
    served.chain(unsupported::ENTRIES)
}
