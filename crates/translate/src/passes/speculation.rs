//! A second, plain version of a kernel that needs the scheduler only if a warp's lanes disagree in values such as
//! `threadIdx.y` or the number of their warp, which in most launches they do not.
//!
//! Where a warp works in *tiles*, each with its own mask, only the lanes of a tile need agree.
//!
//! Each warp tests those values when it starts, and takes the version that is right for it. So a wrong guess costs
//! only time. Where the shape of the block proves the guesses, the plain version is the only one.

use super::{divergence, rows};
use crate::ir::{
    BlockId, Builder, Collective, Flow, Function, IntOp, IntUnary, Op, Relation, Special, Terminator, Type,
    Value, ValueId,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Each guess costs a run of the analysis, and every warp a few instructions.
const MAX_GUESSES: usize = 16;

/// What a value that is known when a warp starts depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Launch,
    /// The thread's position, and not only within its warp.
    Thread,
    /// Its position within the warp, so that it is bound to differ between some lanes.
    Lane,
    /// It is not known then.
    Other,
}

/// What must hold for no branch to be a hazard.
#[derive(Default)]
pub(super) struct Guesses {
    /// The lanes of a warp agree in these.
    in_warp: Vec<ValueId>,
    /// These masks are all that of the lane's tile, and none of `other_masks` is.
    tile_masks: Vec<ValueId>,
    other_masks: Vec<ValueId>,
    /// The lanes of a tile agree in these.
    in_tile: Vec<ValueId>,
}

pub(super) fn guesses(function: &Function, flow: &Flow) -> Option<Guesses> {
    let whole = in_warp(function, flow, |_| true);
    whole.map(|in_warp| Guesses { in_warp, ..Guesses::default() }).or_else(|| for_tiles(function, flow))
}

/// Guesses that cannot fail if `blockDim.x` is a multiple of 32.
pub(super) fn given_whole_rows(function: &Function, flow: &Flow) -> Option<Guesses> {
    let (sources, agrees) = (sources(function, flow), rows::agreeing(function, flow));
    let is_sure = |&value: &ValueId| {
        sources[value.index()] == Source::Thread && names_warp(function, value) && agrees[value.index()]
    };
    let suffices = |guesses: &[ValueId]| divergence::hazards(function, flow, guesses).is_empty();
    let in_warp = fewest(deciding(function).filter(is_sure).collect(), suffices)?;
    Some(Guesses { in_warp, ..Guesses::default() })
}

fn in_warp(
    function: &Function,
    flow: &Flow,
    concerned: impl Fn(ValueId) -> bool + Copy,
) -> Option<Vec<ValueId>> {
    let sources = sources(function, flow);
    let useful = deciding(function).filter(|value| sources[value.index()] == Source::Thread);
    let useful = Vec::from_iter(useful);
    let sure = Vec::from_iter(useful.iter().copied().filter(|&value| names_warp(function, value)));
    let bounds = useful.into_iter().filter(|&value| is_bound(function, value, &sources));
    let hopeful = sure.iter().copied().chain(bounds).collect();
    let suffices =
        |guesses: &[ValueId]| divergence::hazards_among(function, flow, guesses, concerned).is_empty();
    fewest(sure, suffices).or_else(|| fewest(hopeful, suffices))
}

fn for_tiles(function: &Function, flow: &Flow) -> Option<Guesses> {
    let sources = sources(function, flow);
    let is_of_thread = |value: &ValueId| matches!(sources[value.index()], Source::Thread | Source::Lane);
    let is_constant = |mask: ValueId| function.constant(mask).is_some();
    let syncing = function.insts().filter(|inst| matches!(inst.op, Op::Collective { syncs: true, .. }));
    let masks = BTreeSet::from_iter(syncing.map(|inst| inst.args[0]));
    let (other_masks, tile_masks): (Vec<_>, Vec<_>) = masks.into_iter().partition(|&mask| is_constant(mask));
    (!tile_masks.is_empty() && tile_masks.iter().all(is_of_thread)).then_some(())?;

    // Those that keep more of the lane's number are less likely to hold, and are given up first.
    let scored = deciding(function)
        .filter(is_of_thread)
        .filter_map(|value| Some((bits_dropped(function, value)?, value)));
    let likely = BTreeSet::from_iter(scored).into_iter().rev().map(|(_, value)| value).collect();
    let suffices = |guesses: &[ValueId]| {
        divergence::hazards_among(function, flow, &[guesses, &tile_masks].concat(), |mask| !is_constant(mask))
            .is_empty()
    };
    let in_tile = fewest(likely, suffices)?;
    Some(Guesses { in_warp: in_warp(function, flow, is_constant)?, tile_masks, other_masks, in_tile })
}

/// Drops as many as it can, from the last.
fn fewest(mut guesses: Vec<ValueId>, suffices: impl Fn(&[ValueId]) -> bool) -> Option<Vec<ValueId>> {
    (guesses.len() <= MAX_GUESSES && suffices(&guesses)).then_some(())?;
    for at in (0..guesses.len()).rev() {
        let guess = guesses.remove(at);
        if !suffices(&guesses) {
            guesses.insert(at, guess);
        }
    }
    Some(guesses)
}

/// Of a value that may be the same for neighbouring lanes, how many low bits of a thread's number it may ignore.
fn bits_dropped(function: &Function, value: ValueId) -> Option<u32> {
    let inst = &function[value];
    let constant = || function.constant(inst.args[1]);
    let bits = match inst.op {
        Op::Special(Special::ThreadId(1..)) => 5,
        Op::Int(IntOp::Lshr | IntOp::Ashr) => constant().filter(|&bits| bits < 31)? as u32,
        Op::Int(IntOp::And) => constant()?.trailing_zeros(),
        _ => 0,
    };
    (bits > 0).then_some(bits)
}

/// Whether it looks like a row of the block, or a thread's number without its low five bits.
fn names_warp(function: &Function, value: ValueId) -> bool {
    matches!(function[value].op, Op::Special(Special::ThreadId(1..)))
        || divergence::drops_lane(function, value)
}

/// Whether it compares a thread's number with a size, on which all warps agree but one at the edge.
fn is_bound(function: &Function, value: ValueId, sources: &[Source]) -> bool {
    let is_size = |&arg: &ValueId| sources[arg.index()] == Source::Launch && function.constant(arg).is_none();
    matches!(function[value].op, Op::Compare(relation) if !matches!(relation, Relation::Eq | Relation::Ne))
        && function[value].args.iter().any(is_size)
}

fn sources(function: &Function, flow: &Flow) -> Vec<Source> {
    let of_leaf = |op| match op {
        Op::Special(Special::ThreadId(_)) => Source::Thread,
        Op::Special(Special::LaneId) => Source::Lane,
        Op::Const(_)
        | Op::Parameter(_)
        | Op::Special(Special::BlockId(_) | Special::BlockDim(_) | Special::GridDim(_)) => Source::Launch,
        _ => Source::Other,
    };
    let mut sources: Vec<_> = function.values.iter().map(|inst| of_leaf(inst.op)).collect();
    for &value in flow.order.iter().flat_map(|&block| &function[block].insts) {
        let inst = &function[value];
        let widest = inst.args.iter().map(|arg| sources[arg.index()]).max().unwrap_or(Source::Other);
        let keeps_lane = inst.op == Op::Int(IntOp::And)
            && widest == Source::Thread
            && function.constant(inst.args[1]).is_some_and(|mask| mask < 32);
        if inst.op.is_pure() && inst.op.space().is_none() {
            sources[value.index()] = if keeps_lane { Source::Lane } else { widest };
        }
    }
    sources
}

/// The values that bear on a branch.
fn deciding(function: &Function) -> impl Iterator<Item = ValueId> {
    let mut deciding = vec![false; function.values.len()];
    let mut pending: Vec<_> = function.blocks.iter().filter_map(|block| block.terminator.operand()).collect();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut deciding[value.index()], true) {
            pending.extend(&function[value].args);
        }
    }
    (0..).map(ValueId).zip(deciding).filter_map(|(value, decides)| decides.then_some(value))
}

/// The kernel for warps whose lanes agree in `guesses`.
pub(super) struct Plain {
    pub function: Function,
    pub guesses: Guesses,
}

impl Plain {
    /// Adds this version to the general one, behind the test.
    pub fn join(self, function: &mut Function) {
        let general = function.split(BlockId::ENTRY, 0);
        let (plain, copies) = function.absorb(&self.function);
        let b = Builder::new(std::mem::replace(function, Function::new()), None);
        b.enter(BlockId::ENTRY);
        let (all, mut computed) = (b.word(u32::MAX), FxHashMap::default());
        let together = |kind, args: &[Value<'_>]| {
            let args: Vec<_> = args.iter().map(|arg| b.value(arg.id)).collect();
            b.emit(Op::Collective { kind, syncs: false }, Type::I32, &args)
        };
        let (mut differs, mut shared) = (b.truth(false), FxHashMap::default());
        let mut own = |value: ValueId| at_start(&b, &self.function, value, &mut computed);
        for &guess in &self.guesses.in_warp {
            let own = own(guess);
            let first = together(Collective::Shuffle(0), &[all, own.to(Type::I32), b.word(0)]);
            differs = differs | first.differs(own.to(Type::I32));
            shared.insert(copies[guess.index()], first.to(own.ty()).id);
        }
        if let Guesses { tile_masks: masks, other_masks, in_tile, .. } = &self.guesses
            && let Some(tile) = masks.first().map(|&mask| own(mask))
        {
            let members = tile & together(Collective::Ballot, &[all, b.truth(true)]);
            differs = differs | members.differs(together(Collective::Match, &[all, tile]));
            differs = masks.iter().fold(differs, |differs, &mask| differs | own(mask).differs(tile));
            differs = other_masks.iter().fold(differs, |differs, &mask| differs | own(mask).equals(tile));
            let leader = members.int_unary(IntUnary::LeadingZeros) ^ 31;
            for guess in in_tile.iter().map(|&guess| own(guess).to(Type::I32)) {
                differs = differs | together(Collective::Shuffle(0), &[all, guess, leader]).differs(guess);
            }
        }
        let condition = together(Collective::Ballot, &[all, differs]).equals(0).id;
        b.terminate(Terminator::Branch { condition, then: plain, otherwise: general });
        *function = b.finish();
        function.update_edges();

        // With the first lane's values, LLVM too can see that the branches part no lanes.
        function.map_operands_from(plain, |value| shared.get(&value).copied().unwrap_or(value));
    }
}

/// Computes a value of `function` again, from its leaves.
fn at_start<'b>(
    b: &'b Builder,
    function: &Function,
    value: ValueId,
    computed: &mut FxHashMap<ValueId, Value<'b>>,
) -> Value<'b> {
    let mut pending = vec![value];
    while let Some(&next) = pending.last() {
        let inst = &function[next];
        match inst.args.iter().find(|arg| !computed.contains_key(arg)) {
            Some(&arg) => pending.push(arg),
            None => {
                let args: Vec<_> = inst.args.iter().map(|arg| computed[arg]).collect();
                computed.insert(next, b.emit(inst.op, inst.ty, &args));
                pending.pop();
            }
        }
    }
    computed[&value]
}

#[cfg(test)]
mod tests {
    use crate::ir::{Flow, Op, Special, parse};

    fn guessed(tested: &str) -> Option<Vec<Op>> {
        let shuffle = "Collective(kind:Shuffle(0),syncs:true) 0xffffffff:I32 Special(LaneId):I32 0x0:I32";
        let function = parse(&format!(
            "b0:
               %start = I32 Int(Mul) Special(BlockId(0)):I32 Special(BlockDim(0)):I32
               %thread = I32 Int(Add) %start Special(ThreadId(0)):I32
               %warp = I32 Int(Lshr) %thread 0x5:I32
               %lane = I32 Int(And) %thread 0x1f:I32
               %loaded = I32 Load(Shared,Weak) 0x1:I1 %thread
               %c = I1 Compare(Ult) {tested} Parameter(0):I32
               branch %c b1 b2
             b1:\n {shuffle}\n jump b2\n b2:\n {shuffle}\n exit"
        ));
        let guesses = super::guesses(&function, &Flow::new(&function))?;
        Some(guesses.in_warp.into_iter().map(|guess| function[guess].op).collect())
    }

    #[test]
    fn a_tile_need_agree_only_within_itself() {
        let guessed = |tested: &str| {
            let shuffle = "Collective(kind:Shuffle(0),syncs:true) %mask Special(LaneId):I32 0x0:I32";
            let function = parse(&format!(
                "b0:
                   %first = I32 Int(And) Special(LaneId):I32 0x18:I32
                   %mask = I32 Int(Shl) 0xff:I32 %first
                   %across = I32 Collective(kind:Shuffle(1),syncs:false) 0xffffffff:I32 %first Special(ThreadId(0)):I32
                   %c = I1 Compare(Eq) {tested} 0x8:I32
                   branch %c b1 b2
                 b1:\n {shuffle}\n jump b2\n b2:\n {shuffle}\n exit"
            ));
            super::guesses(&function, &Flow::new(&function)).map(|guesses| guesses.in_tile.len())
        };
        assert_eq!(["%first", "%across", "Special(LaneId):I32"].map(guessed), [Some(1), None, None]);
    }

    #[test]
    fn only_what_a_warp_knows_at_its_start_and_may_agree_in_is_guessed() {
        use crate::ir::{IntOp, Relation};
        assert_eq!(guessed("Special(ThreadId(1)):I32"), Some(vec![Op::Special(Special::ThreadId(1))]));
        assert_eq!(guessed("%warp"), Some(vec![Op::Int(IntOp::Lshr)]));
        assert_eq!(guessed("%thread"), Some(vec![Op::Compare(Relation::Ult)]));
        assert_eq!([guessed("%lane"), guessed("%loaded")], [None, None]);
    }
}
