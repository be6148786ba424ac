//! The scheduler's loop, around a function whose values are variables.

use super::live_values::{self, Suspension};
use super::requests::{
    FINISHED, NO_REQUEST, Requests, STILL_WAITING, State, active_lanes, collective, lanes_with_same,
};
use super::routes::{Routes, Stop};
use super::sites::Site;
use crate::ir::{
    BlockId, Builder, Flow, Function, Inst, Loop, Op, Terminator, Type, Variable, WARP_FENCE,
    reverse_postorder,
};
use crate::passes::ssa;

struct Rounds<'b> {
    b: &'b Builder,
    state: State,
    requests: Requests,
}

pub(super) fn build(function: &mut Function, sites: &[Site]) {
    let loops = Flow::new(function).loops;
    let mut exits = reverse_postorder(function);
    exits.retain(|&block| function[block].terminator == Terminator::Exit);
    let b = Builder::new(std::mem::replace(function, Function::new()), None);
    let mut rounds = Rounds { b: &b, state: State::new(&b), requests: Requests::default() };
    let [head, tail, finish, finished] = [(); 4].map(|()| b.new_block());

    let stops =
        Vec::from_iter(sites.iter().zip(1..).map(|(&site, number)| rounds.suspend_at(site, number, &loops)));
    rounds.suspend_at_exits(&exits, finish, finished);

    // While each suspension still leads straight to its resumption, liveness says what a lane must keep.
    b.function_mut().update_edges();
    let live = ssa::live_in(&b.function());
    let pairs = stops.iter().map(|stop| (stop.suspend, stop.resume)).chain([(finish, finished)]);
    let saved = rounds.preserve(pairs, &live, head);
    b.function_mut()[finish].terminator = Terminator::Jump(tail);

    let (start, dispatch) = rounds.begin(head);
    let own = rounds.state.live.0..=rounds.state.result.0;
    let routes = Routes { b: &b, place: rounds.state.place, saved, live, own };
    routes.lay(&stops, 0, [dispatch, start, tail], vec![(STILL_WAITING.into(), tail)]);
    rounds.end(tail, head);

    *function = b.finish();
    function.update_edges();
}

impl Rounds<'_> {
    /// Makes a site suspend the lanes that cannot go on.
    fn suspend_at<'l>(&mut self, site: Site, number: u32, loops: &'l [Loop]) -> Stop<'l> {
        let b = self.b;
        let (inst, after, result) = self.take_out(site);
        let [suspend, resume, join] = [(); 3].map(|()| b.new_block());
        let args = Vec::from_iter(inst.args.iter().map(|&arg| b.value(arg)));

        b.enter(site.block);
        let request = if let Op::Collective { kind, .. } = inst.op {
            let missing = args[0] & b.read(self.state.live) & !lanes_with_same(args[0]);
            b.leave_if(missing.differs(0), suspend);
            let value = collective(kind, &args);
            b.write(result, if value.ty() == Type::Void { b.dead(Type::I32) } else { value });
            b.jump(join);
            self.requests.add(kind, &args)
        } else {
            b.jump(suspend);
            NO_REQUEST
        };

        b.enter(suspend);
        self.state.note_suspension(b, number, request, &args);
        b.jump(resume);

        b.enter(resume);
        b.write(result, b.read(self.state.result));
        b.jump(after);

        b.enter(join);
        b.jump(after);
        Stop {
            number,
            loops: loops.iter().filter(|natural| natural.contains(site.block)).collect(),
            suspend,
            resume,
            join,
        }
    }

    /// Replaces a site's instruction by a read of its result. Gives the instruction, the block that now starts with that
    /// read, and the variable.
    fn take_out(&self, site: Site) -> (Inst, BlockId, Variable) {
        let function = &mut *self.b.function_mut();
        let at = function[site.block].insts.iter().position(|&inst| inst == site.inst).unwrap_or_default();
        let (after, result, ty) =
            (function.split(site.block, at), function.add_variable(Type::I32), function[site.inst].ty);
        let op = if ty == Type::Void { WARP_FENCE } else { Op::Read(result) };
        (
            std::mem::replace(&mut function[site.inst], Inst { op, ty, args: Default::default() }),
            after,
            result,
        )
    }

    /// An exit is a suspension too. A path straight to it would lie outside the loop, and run only once that had ended.
    fn suspend_at_exits(&self, exits: &[BlockId], finish: BlockId, finished: BlockId) {
        let b = self.b;
        exits.iter().for_each(|&block| b.function_mut()[block].terminator = Terminator::Jump(finish));
        b.enter(finish);
        self.state.note_suspension(b, FINISHED, NO_REQUEST, &[]);
        b.jump(finished);
    }

    /// Gives all the variables that a suspended lane keeps: the slots of its live values, and its request.
    fn preserve(
        &self,
        pairs: impl Iterator<Item = (BlockId, BlockId)>,
        live: &[Vec<Variable>],
        head: BlockId,
    ) -> Vec<Variable> {
        let State { site, request, args, .. } = self.state;
        let is_of_kernel = |variable: &Variable| variable.0 < self.state.live.0;
        let suspensions = Vec::from_iter(pairs.map(|(suspend, resume)| Suspension {
            suspend,
            resume,
            live: live[resume.index()].iter().copied().filter(is_of_kernel).collect(),
        }));
        let slots = live_values::preserve(&mut self.b.function_mut(), &suspensions, head);
        slots.into_iter().chain([site, request]).chain(args).collect()
    }

    /// Puts the head of the loop before the kernel. Gives the kernel's first block, and the empty one after the head.
    fn begin(&self, head: BlockId) -> (BlockId, BlockId) {
        let b = self.b;
        let start = b.function()[BlockId::ENTRY].terminator.targets()[0];
        b.enter(BlockId::ENTRY);
        b.write(self.state.place, b.word(0));
        b.jump(head);

        b.enter(head);
        b.write(self.state.live, active_lanes(b));
        let dispatch = b.new_block();
        b.jump(dispatch);
        (start, dispatch)
    }

    fn end(&self, tail: BlockId, head: BlockId) {
        let b = self.b;
        b.enter(tail);
        b.effect(Op::Anchor, &[]);
        let exit = b.new_block();
        b.leave_if(b.read(self.state.site).equals(u64::from(FINISHED)), exit);
        self.requests.serve(b, &self.state);
        b.effect(Op::NoHoisting, &[]);
        b.jump(head);
    }
}
