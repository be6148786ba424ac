//! Independent thread scheduling, for the kernels that need it.
//!
//! The kernel keeps its shape, inside one more loop. A lane that cannot go on, because it waits for a lock or
//! its partners are elsewhere, is suspended: it notes where, and goes to the end of that loop. There every
//! live lane is present, so those that waited for each other carry out their operation, and the next round
//! resumes them. A meeting at which all are present anyway takes place on the spot.

use super::routes::{Routes, Stop};
use super::speculation::{self, Plain};
use super::{cleanup::remove_effects, divergence, ssa, waiting};
use crate::ir::{
    Block, BlockId, Builder, Collective, Flow, Function, Op, Terminator, Type, Value, ValueId, Variable,
    WARP_FENCE, reachable, reverse_postorder,
};

/// May also give a version of the kernel that most warps can run instead.
pub(super) fn arrange(function: &mut Function) -> Option<Plain> {
    let flow = Flow::new(function);
    let loops = waiting::Loops::new(function, &flow);
    let polling: Vec<_> = flow.loops.iter().filter(|natural| loops.polls(natural)).collect();
    let latches: Vec<_> =
        polling.iter().map(|natural| (&natural.latches, loops.must_yield(natural))).collect();
    let mut origins = divergence::hazards(function, &flow, &[]);

    // Of ptxas's marks, only those of loops that wait are kept, at their latches.
    function.values.iter_mut().filter(|inst| inst.op == Op::Yield).for_each(|inst| inst.op = WARP_FENCE);
    for (latches, yields) in latches {
        latches.iter().for_each(|&latch| {
            _ = function.append(latch, if yields { Op::Yield } else { WARP_FENCE }, Type::Void, &[])
        });
    }
    let parted = origins.len();
    origins.extend(
        function
            .block_ids()
            .filter(|&block| function[block].insts.iter().any(|&inst| function[inst].op == Op::Yield)),
    );

    let guesses = (parted > 0 && origins.len() == parted).then(|| speculation::guesses(function, &flow));
    let mut plain = guesses.flatten().map(|guesses| Plain { function: function.clone(), guesses });
    plain.iter_mut().for_each(|plain| settle(&mut plain.function));

    gather_before_loops(function, &flow, &origins);
    let unsettled = unsettled(function, &origins);
    let sites = Vec::from_iter(
        Flow::new(function)
            .order
            .iter()
            .flat_map(|&block| isolate_sites(function, block, unsettled[block.index()])),
    );
    if !sites.is_empty() {
        function.traits.is_scheduled = true;
        ssa::demote(function);
        schedule(function, &sites);
        ssa::promote(function);
    }
    settle(function);
    plain
}

/// From here on, whoever must meet is together.
fn settle(function: &mut Function) {
    for inst in &mut function.values {
        match &mut inst.op {
            op @ Op::Collective { kind: Collective::Meet | Collective::Converge, .. } => {
                (*op, inst.args) = (WARP_FENCE, Default::default())
            }
            Op::Collective { meets, .. } => *meets = false,
            _ => {}
        }
    }
    remove_effects(function, |op| op == Op::Yield);
}

/// An instruction at which lanes may be suspended, alone in its block.
#[derive(Clone, Copy)]
struct Site {
    inst: ValueId,
    block: BlockId,
}

/// Lanes that are to wait at a barrier at the head of a loop may as well wait before the loop. Its rounds are then
/// free of the scheduler.
fn gather_before_loops(function: &mut Function, flow: &Flow, origins: &[BlockId]) {
    let apart = unsettled(function, origins);
    for natural in flow.loops.iter().filter(|natural| !origins.iter().any(|&origin| natural.contains(origin)))
    {
        let header = &function[natural.header];
        let mut stops = header.insts.iter().filter(|&&inst| is_stop(function[inst].op));
        let entries = Vec::from_iter(header.preds.iter().copied().filter(|&pred| !natural.contains(pred)));
        if let [entry] = entries[..]
            && (1..usize::MAX).contains(&apart[natural.header.index()])
            && let Some(&first) = stops.next().filter(|&&first| gathers(function, first))
        {
            let (edge, all) = (function.split_edge(entry, natural.header), function[first].args[0]);
            function.append(
                edge,
                Op::Collective { kind: Collective::Converge, meets: true },
                Type::Void,
                &[all],
            );
        }
    }
}

fn is_stop(op: Op) -> bool {
    matches!(op, Op::Yield | Op::Collective { meets: true, .. })
}

/// Whether it is a barrier that all the lanes of the warp come to.
fn gathers(function: &Function, inst: ValueId) -> bool {
    matches!(
        function[inst].op,
        Op::Collective { kind: Collective::Barrier(_) | Collective::Converge, meets: true }
    ) && function.constant(function[inst].args[0]) == Some(u32::MAX.into())
}

/// For each block, how many of its first instructions lanes may come to apart. They are together again after a barrier
/// that is the only one they can reach.
fn unsettled(function: &Function, origins: &[BlockId]) -> Vec<usize> {
    let first_barrier = |block: &Block| block.insts.iter().position(|&inst| gathers(function, inst));
    let barriers = Vec::from_iter(function.blocks.iter().map(first_barrier));
    let mut counts = vec![0; function.blocks.len()];
    for &origin in origins {
        let starts = || function[origin].terminator.successors();
        let near = reachable(function, starts(), |block| barriers[block.index()].is_some());
        let is_single =
            near.iter().zip(&barriers).filter(|(near, barrier)| **near && barrier.is_some()).count() == 1;
        let reached = if is_single { near } else { reachable(function, starts(), |_| false) };
        for (index, count) in counts.iter_mut().enumerate().filter(|(index, _)| reached[*index]) {
            *count = barriers[index].filter(|_| is_single).map_or(usize::MAX, |at| at + 1).max(*count);
        }
        counts[origin.index()] = usize::MAX;
    }
    counts
}

fn isolate_sites(function: &mut Function, block: BlockId, count: usize) -> Vec<Site> {
    let mut sites = Vec::new();
    for (at, inst) in function[block].insts.clone().into_iter().enumerate().take(count).rev() {
        if is_stop(function[inst].op) {
            for at in [at + 1, at] {
                let next = function.split(block, at);
                function[block].terminator = Terminator::Jump(next);
                function[next].preds = vec![block];
            }
            sites.extend(function[block].terminator.targets().first().map(|&block| Site { inst, block }));
        }
    }
    sites
}

/// What `place` holds for a lane that is not to be resumed in this round.
const STILL_WAITING: u32 = u32::MAX;
/// What `site` holds for a lane that is to exit.
const FINISHED: u32 = 0;

/// The variables of the scheduler.
struct State {
    /// The lanes that had not exited when the round began.
    live: Variable,
    /// Where the round takes the lane: 0 for the kernel's start, or the number of a site.
    place: Variable,
    /// The site at which the lane is suspended.
    site: Variable,
    /// The number of the operation that it waits to do, or 0.
    request: Variable,
    /// Its arguments, the first of which is the mask of its members.
    args: [Variable; 4],
    result: Variable,
}

/// An operation that suspended lanes may ask for, with those of its arguments that are always the same.
struct Request {
    kind: Collective,
    args: Vec<(Type, Option<ValueId>)>,
}

fn schedule(function: &mut Function, sites: &[Site]) {
    let loops = Flow::new(function).loops;
    let b = Builder::new(std::mem::replace(function, Function::new()), None);
    let word = || b.variable(Type::I32);
    let state = State {
        live: word(),
        place: word(),
        site: word(),
        request: word(),
        args: [(); 4].map(|()| word()),
        result: word(),
    };
    let first_own = state.live.0;
    let exits: Vec<_> = reverse_postorder(&b.function())
        .into_iter()
        .filter(|&block| b.function()[block].terminator == Terminator::Exit)
        .collect();
    let [head, tail, finish, exit] = [(); 4].map(|()| b.new_block());

    let mut requests = Vec::new();
    let (mut suspensions, mut stops) = (Vec::new(), Vec::new());
    for (site, number) in sites.iter().zip(1..) {
        let (suspend, resume, join) = rebuild_site(&b, &state, *site, number, &mut requests);
        let loops = loops.iter().filter(|natural| natural.contains(site.block)).collect();
        stops.push(Stop { number, loops, suspend, resume, join });
        suspensions.push((suspend, resume));
    }
    // A path straight to an exit would lie outside the loop, and run only once the loop had ended.
    exits.into_iter().for_each(|block| b.function_mut()[block].terminator = Terminator::Jump(finish));
    b.enter(finish);
    note_request(&b, &state, FINISHED, 0, &[]);
    b.jump(exit);
    suspensions.push((finish, exit));

    // With each suspension leading straight to its resumption, liveness says what the lane takes along.
    b.function_mut().update_edges();
    let live = ssa::live_in(&b.function());
    let carried = |&(_, resume): &(BlockId, BlockId)| {
        live[resume.index()].iter().copied().filter(|variable| variable.0 < first_own).collect()
    };
    let carried: Vec<Vec<_>> = suspensions.iter().map(carried).collect();
    let mut luggage = carry(&mut b.function_mut(), &suspensions, &carried, first_own, head);
    luggage.extend([state.site, state.request].into_iter().chain(state.args));
    b.function_mut()[finish].terminator = Terminator::Jump(tail);

    let start = b.function()[BlockId::ENTRY].terminator.targets()[0];
    b.enter(BlockId::ENTRY);
    b.write(state.place, b.word(0));
    b.jump(head);
    b.enter(head);
    b.write(state.live, ballot(b.truth(true)));
    let switch = b.new_block();
    b.jump(switch);
    let routes = Routes { b: &b, place: state.place, luggage, live, own: first_own..=state.result.0 };
    routes.lay(&stops, 0, [switch, start, tail], vec![(STILL_WAITING.into(), tail)]);
    b.enter(tail);
    b.effect(Op::Anchor, &[]);
    let exit = b.new_block();
    b.leave_if(b.read(state.site).equals(u64::from(FINISHED)), exit);
    serve(&b, &state, &requests);
    b.jump(head);

    *function = b.finish();
    function.update_edges();
}

fn is_bare(kind: Collective) -> bool {
    matches!(kind, Collective::Meet | Collective::Converge)
}

fn collective<'b>(kind: Collective, args: &[Value<'b>]) -> Value<'b> {
    let ty = if is_bare(kind) { Type::Void } else { Type::I32 };
    args[0].builder.emit(Op::Collective { kind, meets: false }, ty, args)
}

fn ballot(condition: Value<'_>) -> Value<'_> {
    collective(Collective::Ballot, &[condition.builder.word(u32::MAX), condition])
}

/// The lanes here that hold the same value.
fn alike(value: Value<'_>) -> Value<'_> {
    match value.constant() {
        Some(_) => ballot(value.builder.truth(true)),
        None => collective(Collective::Match, &[value.builder.word(u32::MAX), value]),
    }
}

/// Makes a site suspend the lanes that cannot go on. Gives the blocks where they leave, come back, and join the others.
fn rebuild_site(
    b: &Builder,
    state: &State,
    site: Site,
    number: u32,
    requests: &mut Vec<Request>,
) -> (BlockId, BlockId, BlockId) {
    let at = b.function()[site.block].insts.iter().position(|&inst| inst == site.inst).unwrap_or_default();
    let after = b.function_mut().split(site.block, at);
    let inst = b.function()[site.inst].clone();
    // What used the result now reads it.
    let result = b.variable(Type::I32);
    b.function_mut()[site.inst] = match inst.ty {
        Type::Void => crate::ir::Inst { op: WARP_FENCE, ty: Type::Void, args: Default::default() },
        ty => crate::ir::Inst { op: Op::Read(result), ty, args: Default::default() },
    };
    let [suspend, resume, join] = [(); 3].map(|()| b.new_block());
    let args: Vec<_> = inst.args.iter().map(|&arg| b.value(arg)).collect();
    b.enter(site.block);

    let mut request = 0;
    if let Op::Collective { kind, .. } = inst.op {
        let missing = args[0] & b.read(state.live) & !alike(args[0]);
        b.leave_if(missing.differs(0), suspend);
        let value = collective(kind, &args);
        b.write(result, if value.ty() == Type::Void { b.undefined(Type::I32) } else { value });
        b.jump(join);

        let index = requests.iter().position(|known| known.kind == kind).unwrap_or(requests.len());
        let fixed = args.iter().map(|arg| (arg.ty(), arg.constant().map(|_| arg.id)));
        match requests.get_mut(index) {
            None => requests.push(Request { kind, args: fixed.collect() }),
            Some(known) => known
                .args
                .iter_mut()
                .zip(fixed)
                .filter(|(old, new)| **old != *new)
                .for_each(|(old, _)| old.1 = None),
        }
        request = index as u32 + 1;
    } else {
        b.jump(suspend);
    }

    b.enter(suspend);
    note_request(b, state, number, request, &args);
    b.jump(resume);
    b.enter(resume);
    b.write(result, b.read(state.result));
    b.jump(after);
    b.enter(join);
    b.jump(after);
    (suspend, resume, join)
}

fn note_request(b: &Builder, state: &State, site: u32, request: u32, args: &[Value<'_>]) {
    b.write(state.site, b.word(site));
    b.write(state.request, b.word(request));
    for (index, &variable) in state.args.iter().enumerate() {
        let absent = if index == 0 { b.word(0) } else { b.undefined(Type::I32) };
        b.write(variable, args.get(index).map_or(absent, |arg| arg.to(Type::I32)));
    }
}

/// Passes what suspended lanes keep through as few variables as will do, since each takes a register all
/// round the loop. Returns those variables, which `head` copies for the resumptions to read.
fn carry(
    function: &mut Function,
    suspensions: &[(BlockId, BlockId)],
    carried: &[Vec<Variable>],
    count: u32,
    head: BlockId,
) -> Vec<Variable> {
    let mut sites_of = vec![Vec::new(); count as usize];
    carried
        .iter()
        .enumerate()
        .for_each(|(site, kept)| kept.iter().for_each(|kept| sites_of[kept.0 as usize].push(site)));
    // Each slot, and the variable that it holds at each site.
    let mut slots: Vec<(Type, Vec<Option<Variable>>)> = Vec::new();
    for (sites, variable) in sites_of.iter().zip((0..).map(Variable)).filter(|(sites, _)| !sites.is_empty()) {
        let ty = function.variables[variable.0 as usize];
        let free =
            slots.iter().position(|slot| slot.0 == ty && sites.iter().all(|&site| slot.1[site].is_none()));
        let index = free.unwrap_or(slots.len());
        slots.extend(free.is_none().then(|| (ty, vec![None; suspensions.len()])));
        sites.iter().for_each(|&site| slots[index].1[site] = Some(variable));
    }
    let packed = Vec::from_iter(slots.iter().map(|slot| function.add_variable(slot.0)));
    for ((ty, held), &slot) in slots.into_iter().zip(&packed) {
        let (brought, value) = (function.add_variable(ty), function.append(head, Op::Read(slot), ty, &[]));
        function.append(head, Op::Write(brought), Type::Void, &[value]);
        for (&(suspend, resume), variable) in suspensions.iter().zip(held) {
            let value = match variable {
                None => function.leaf(Op::Undefined, ty),
                Some(variable) => {
                    let restored = function.append(resume, Op::Read(brought), ty, &[]);
                    function.append(resume, Op::Write(variable), Type::Void, &[restored]);
                    function.append(suspend, Op::Read(variable), ty, &[])
                }
            };
            function.append(suspend, Op::Write(slot), Type::Void, &[value]);
        }
    }
    packed
}

/// The end of a round: the lanes whose members all wait for the same operation do it, and will be resumed.
fn serve(b: &Builder, state: &State, requests: &[Request]) {
    b.write(state.result, b.undefined(Type::I32));
    let (request, members) = (b.read(state.request), b.read(state.args[0]));
    let mut ready = b.truth(true);
    if !requests.is_empty() {
        // A bare meeting is with whoever waits for the same lanes, as the one before a barrier may be.
        let bare = requests.iter().position(|request| request.kind == Collective::Meet);
        let bare = bare.map_or(b.truth(false), |index| request.equals(index as u64 + 1));
        let partners = alike(members) & bare.select(b.word(u32::MAX), alike(request));
        ready = (members & ballot(b.truth(true)) & !partners).equals(0);
    }
    for (Request { kind, args }, number) in
        requests.iter().zip(1..).filter(|(request, _)| !is_bare(request.kind))
    {
        b.when(ready & request.equals(number), || {
            let arg = |(&(ty, fixed), &variable): (&(Type, Option<ValueId>), _)| {
                fixed.map_or_else(|| b.read(variable).to(ty), |id| b.value(id))
            };
            b.write(
                state.result,
                collective(*kind, &args.iter().zip(&state.args).map(arg).collect::<Vec<_>>()),
            );
        });
    }
    b.write(state.place, ready.select(b.read(state.site), u64::from(STILL_WAITING)));
}

#[cfg(test)]
mod tests {
    use crate::{
        ir::{Flow, parse},
        passes::simplify,
    };

    #[test]
    fn lanes_are_settled_after_the_only_barrier_that_they_can_reach() {
        let barrier = "Collective(kind:Barrier(Wait),meets:true) 0xffffffff:I32 0x0:I32 0x0:I32 0x0:I1";
        let last_block = |arms: &str, join: &str| {
            let function = parse(&format!(
                "b0:\n branch Parameter(0):I1 b1 b2\n b1:\n {arms}\n jump b3\n b2:\n {arms}\n jump b3
                 b3:\n {join}\n jump b4\n b4:\n exit"
            ));
            let last = *Flow::new(&function).order.last().unwrap();
            super::unsettled(&function, &[crate::ir::BlockId::ENTRY])[last.index()]
        };
        assert_eq!([last_block("", barrier), last_block(barrier, "")], [0, usize::MAX]);
    }

    #[test]
    fn the_winner_of_a_lock_releases_it_before_the_losers_try_again() {
        let mut function = parse(
            "b0:\n jump b1
             b1:
               Yield
               %found = I32 CompareSwap(Global,Device) Parameter(0):I64 0x0:I32 0x1:I32
               %failed = I1 Compare(Ne) %found 0x0:I32
               branch %failed b2 b3
             b2:\n jump b1
             b3:
               Store(Global,Relaxed(Device)) 0x1:I1 Parameter(0):I64 0x0:I32
               exit",
        );
        super::arrange(&mut function);
        simplify(&mut function);
        let flow = Flow::new(&function);
        let release = flow.order.iter().find(|&&block| {
            function[block].insts.iter().any(|&inst| matches!(function[inst].op, crate::ir::Op::Store(..)))
        });
        assert!(flow.loops.iter().any(|natural| natural.contains(*release.unwrap())), "{function}");
        assert!(flow.irreducible.is_empty(), "{function}");
    }
}
