//! A second, plain version of a kernel that needs the scheduler only if a warp's lanes disagree in values such as
//! `threadIdx.y` or the number of their warp, which in most launches they do not.
//!
//! Each warp tests those values when it starts, and takes the version that is right for it. So a wrong guess costs
//! only time.

use super::divergence;
use crate::ir::{
    BlockId, Builder, Collective, Flow, Function, IntOp, Op, Relation, Special, Terminator, Type, Value,
    ValueId,
};
use rustc_hash::FxHashMap;

/// Each guess costs a run of the analysis, and every warp a few instructions.
const MAX_GUESSES: usize = 16;

/// What a value that is known when a warp starts depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Launch,
    /// The thread's position, and not only within its warp.
    Thread,
    /// It is not known then, or is bound to differ between neighbouring lanes.
    Other,
}

/// Values such that, if the lanes of a warp agree in them, no branch is a hazard.
pub(super) fn guesses(function: &Function, flow: &Flow) -> Option<Vec<ValueId>> {
    let (sources, deciding) = (sources(function, flow), deciding(function));
    let candidates = |wanted: fn(&Function, ValueId, &[Source]) -> bool| {
        let all = (0..function.values.len() as u32).map(ValueId);
        let useful = all.filter(|value| deciding[value.index()] && sources[value.index()] == Source::Thread);
        useful.filter(|&value| wanted(function, value, &sources)).collect::<Vec<_>>()
    };
    let suffices = |guesses: &[ValueId]| divergence::hazards(function, flow, guesses).is_empty();
    let sure = candidates(names_warp);
    let hopeful = [sure.clone(), candidates(is_bound)].concat();
    let mut guesses = [sure, hopeful].into_iter().find(|all| all.len() <= MAX_GUESSES && suffices(all))?;
    for at in (0..guesses.len()).rev() {
        let guess = guesses.remove(at);
        if !suffices(&guesses) {
            guesses.insert(at, guess);
        }
    }
    Some(guesses)
}

/// Whether it looks like a row of the block, or a thread's number without its low five bits.
fn names_warp(function: &Function, value: ValueId, _: &[Source]) -> bool {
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
        if inst.op.is_pure() && inst.op.space().is_none() && !keeps_lane {
            sources[value.index()] = widest;
        }
    }
    sources
}

/// Marks the values that bear on a branch.
fn deciding(function: &Function) -> Vec<bool> {
    let mut deciding = vec![false; function.values.len()];
    let mut pending: Vec<_> = function.blocks.iter().filter_map(|block| block.terminator.operand()).collect();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut deciding[value.index()], true) {
            pending.extend(&function[value].args);
        }
    }
    deciding
}

/// The kernel for warps whose lanes agree in `guesses`.
pub(super) struct Plain {
    pub function: Function,
    pub guesses: Vec<ValueId>,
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
        for &guess in &self.guesses {
            let own = at_start(&b, &self.function, guess, &mut computed);
            let first = together(Collective::Shuffle(0), &[all, own.to(Type::I32), b.word(0)]);
            differs = differs | first.differs(own.to(Type::I32));
            shared.insert(copies[guess.index()], first.to(own.ty()).id);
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
        Some(guesses.into_iter().map(|guess| function[guess].op).collect())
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
