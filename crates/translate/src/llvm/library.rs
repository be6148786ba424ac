//! The functions that kernels call, of which a module gets those that it needs.

use redden_target::{Isa, Target};
use std::{
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

const PORTABLE: &[&str] = &[
    include_str!("library/portable.ll"),
    include_str!("../../helpers/heap.ll"),
    include_str!("../../helpers/log.ll"),
    include_str!("../../helpers/slots.ll"),
    include_str!("../../helpers/surface.ll"),
    include_str!("../../helpers/texture.ll"),
];

type Definitions = HashMap<&'static str, &'static str>;

const AMDGPU: &str = include_str!("library/amdgpu.ll");
static RDNA2: LazyLock<Definitions> =
    LazyLock::new(|| definitions(&[AMDGPU, include_str!("library/rdna2.ll")]));
static RDNA3: LazyLock<Definitions> = LazyLock::new(|| definitions(&[AMDGPU]));
static RDNA4: LazyLock<Definitions> =
    LazyLock::new(|| definitions(&[AMDGPU, include_str!("library/rdna4.ll")]));
static NVPTX: LazyLock<Definitions> = LazyLock::new(|| definitions(&[include_str!("library/nvptx.ll")]));

/// A later file's definition replaces an earlier one's.
fn definitions(own: &[&'static str]) -> Definitions {
    let in_file = |file: &'static str| {
        file.match_indices("\ndefine ").filter_map(move |(start, _)| {
            let text = &file[start..start + file[start..].find("\n}\n")? + 3];
            Some((names(text).next()?, text))
        })
    };
    PORTABLE.iter().chain(own).copied().flat_map(in_file).collect()
}

/// The library's names are never quoted, and users' names always are.
fn names(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("@redden").filter_map(|(start, _)| text[start..].split(['(', ',']).next())
}

/// The definitions of all that `code` calls, directly or not.
pub(super) fn needed_by(code: &str, target: Target) -> String {
    let definitions = match target.family.isa {
        Isa::Gfx10 => &RDNA2,
        Isa::Gfx11 => &RDNA3,
        Isa::Gfx12 => &RDNA4,
        Isa::Ptx => &NVPTX,
    };
    let (mut needed, mut pending) = (BTreeSet::new(), vec![code]);
    while let Some(text) = pending.pop() {
        let called = names(text).filter_map(|name| definitions.get(name).copied());
        pending.extend(called.filter(|definition| needed.insert(*definition)));
    }
    needed.into_iter().collect()
}
