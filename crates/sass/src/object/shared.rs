//! Lays out shared variables in `-rdc` code, which the device linker would otherwise do.
//!
//! Every kernel gets the variables of all device functions, then its own; dynamic shared memory starts after the
//! largest kernel's. The linker packs tighter by following calls, but any layout without overlaps is right.

use super::{Object, Role, Section};
use crate::Arch;
use std::collections::{BTreeMap, HashSet};

const DYNAMIC_ALIGN: u64 = 16;

fn aligned(offset: u64, align: u64) -> u64 {
    offset.checked_next_multiple_of(align.max(1)).unwrap_or(u64::MAX)
}

impl Object {
    /// Leaves symbols and section sizes as they are in a linked cubin.
    pub(super) fn lay_out_shared(&mut self, arch: Arch) {
        let mut variables: Vec<_> = self.symbols.iter_mut().filter(|symbol| symbol.is_shared).collect();
        let is_common =
            |section: Option<usize>| section.is_some_and(|at| self.sections[at].role() == Role::CommonShared);
        variables.sort_by_cached_key(|symbol| (!is_common(symbol.section), symbol.name.clone()));

        let (mut common_end, mut ends) = (0, BTreeMap::new());
        for symbol in &mut variables {
            let Some(section) = symbol.section else { continue };
            let end = if is_common(symbol.section) {
                &mut common_end
            } else {
                ends.entry(section).or_insert(common_end)
            };
            symbol.value = aligned(*end, self.sections[section].align);
            *end = symbol.value.saturating_add(symbol.size);
        }

        let dynamic_start = aligned(ends.values().copied().fold(common_end, u64::max), DYNAMIC_ALIGN);
        let mut least = common_end;
        for symbol in variables.iter_mut().filter(|symbol| symbol.section.is_none()) {
            (symbol.section, symbol.value, least) = (Some(self.sections.len()), dynamic_start, dynamic_start);
        }
        self.sections.push(Section::new(".nv_debug.shared".into()));

        let present: HashSet<_> = self.sections.iter().map(|section| section.name.clone()).collect();
        let kernels = self.symbols.iter().filter(|symbol| symbol.is_entry && symbol.section.is_some());
        let wanted = kernels.map(|kernel| format!(".nv.shared.{}", kernel.name));
        self.sections.extend(wanted.filter(|name| !present.contains(name)).map(Section::new));
        for (index, section) in self.sections.iter_mut().enumerate() {
            if let Role::Shared(_) = section.role() {
                let end = ends.get(&index).map_or(least, |&end| end.max(least));
                section.size = end.saturating_add(arch.shared_base().into());
            }
        }
    }
}
