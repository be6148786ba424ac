//! Constant banks for a listing that omits them.

use redden_sass::{
    Gap, Module, ReadOptions, Relocation, RelocationTarget, Segment, SegmentId, SegmentKind, Symbol,
};

use super::data::Data;
use crate::Error;
use crate::analysis::{Original, Roles};

const BANK_BYTES: u32 = 64 << 10;
/// Room for a table that starts at the last offset that is read.
const SLACK: u32 = 256;
const VARIABLE_BYTES: u64 = 1 << 20;

fn add_segment(module: &mut Module, kind: SegmentKind, size: u64, relocations: Vec<Relocation>) -> SegmentId {
    let segment = SegmentId(module.segments.len() as u32);
    let name = format!("made_up_{}", segment.0);
    // As a variable of zeros, it will be given contents for each launch.
    if relocations.is_empty() {
        module.symbols.push(Symbol { name: name.clone(), segment, offset: 0, size, managed: false });
    }
    module.segments.push(Segment { name, kind, size, align: 256, bytes: Vec::new(), relocations });
    segment
}

/// A copy of a module with made-up contents in each bank that it lacks, if it lacks any. A translation must be
/// right whatever they hold, so this copy tests the translator as well as the true module would.
pub fn with_made_up_banks(module: &Module, seed: u64) -> Result<Option<Module>, Error> {
    let is_bank = |gap: &Gap| matches!(gap, Gap::ConstantBank(_));
    if !module.functions.iter().flat_map(|function| &function.gaps).any(is_bank) {
        return Ok(None);
    }
    let copy = redden_sass::read(
        &module.name,
        module.image(),
        &ReadOptions { arch: Some(module.arch), module: None },
    )?;
    let same = |other: &Module| other.functions == module.functions;
    let Some(mut copy) = copy.modules.into_iter().find(same) else { return Ok(None) };

    let mut ends = [0; 5];
    for id in module.function_ids() {
        let function = &mut copy.functions[id.0 as usize];
        // One that cannot be read is reported when its turn comes.
        let Ok(Original { flow, .. }) = Original::new(module, id) else { continue };
        let end = |bank: u8| {
            let offsets = flow.constants.keys().chain(flow.indexed_constants.keys());
            offsets
                .filter(|&&(read, at)| read == bank && at < BANK_BYTES)
                .map(|&(_, at)| at + SLACK)
                .max()
                .unwrap_or(0)
        };
        if function.gaps.contains(&Gap::ConstantBank(2)) {
            let roles =
                |word: usize| flow.constants.get(&(2, 4 * word as u32)).copied().unwrap_or(Roles::NONE);
            function.constants = vec![0; end(2) as usize];
            Data::plain(seed).fill(0, 0, &mut function.constants, roles, &[]);
        }
        for bank in [3, 4].into_iter().filter(|&bank| function.gaps.contains(&Gap::ConstantBank(bank))) {
            ends[usize::from(bank)] = end(bank).max(ends[usize::from(bank)]).max(SLACK);
        }
        function.gaps.retain(|gap| !is_bank(gap));
    }
    if ends[3] > 0 {
        add_segment(
            &mut copy,
            SegmentKind::Constant { bank: 3 },
            (ends[3] + 16 * SLACK).min(BANK_BYTES).into(),
            Vec::new(),
        );
    }
    if ends[4] > 0 {
        let slots = u64::from(ends[4] - SLACK) / 8 + 1;
        let segment = add_segment(&mut copy, SegmentKind::Global, slots * VARIABLE_BYTES, Vec::new());
        let address = |slot| {
            let target = RelocationTarget::Data { segment, offset: (slot * VARIABLE_BYTES) as i64 };
            Relocation { offset: 8 * slot, target }
        };
        add_segment(
            &mut copy,
            SegmentKind::Constant { bank: 4 },
            8 * slots,
            (0..slots).map(address).collect(),
        );
    }
    Ok(Some(copy))
}
