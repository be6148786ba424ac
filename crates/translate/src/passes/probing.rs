//! A loop that polls another address in each round is likely to be a search, as of a hash table, that ends soon by
//! itself. It becomes a plain loop of a limited number of rounds, inside one that waits.

use super::{simplify, ssa, waiting::Loops};
use crate::ir::{Builder, Flow, Function, Loop, Op, Terminator, Type, WARP_FENCE};

/// How many places a lane looks at before it lets others run.
const PROBES: u64 = 32;

pub(super) fn bound(function: &mut Function) {
    let flow = Flow::new(function);
    let loops = Loops::new(function, &flow);
    let polling: Vec<_> = flow.loops.iter().filter(|natural| loops.polls(natural)).collect();
    let is_innermost =
        |outer: &Loop| polling.iter().filter(|inner| outer.contains(inner.header)).count() == 1;
    let probing: Vec<_> =
        polling.iter().filter(|natural| is_innermost(natural) && loops.probes(natural)).collect();
    if probing.is_empty() {
        return;
    }
    ssa::demote(function);
    for natural in probing {
        let b = Builder::new(std::mem::replace(function, Function::new()), None);
        nest(&b, natural);
        *function = b.finish();
        function.update_edges();
    }
    ssa::promote_again(function);
    simplify(function);
}

/// Every way out leads through the latch, with its number. LLVM would otherwise keep a mask of lanes for each.
fn nest(b: &Builder, natural: &Loop) {
    let [start, next, latch, again, ended, pause] = [(); 6].map(|()| b.new_block());
    let [rounds, way_out] = [(); 2].map(|()| b.variable(Type::I32));
    let preds = b.function()[natural.header].preds.clone();
    for pred in preds.into_iter().filter(|&pred| !natural.contains(pred)) {
        b.function_mut()[pred].terminator.retarget(natural.header, start);
    }
    let mut cases = Vec::new();
    for &block in &natural.blocks {
        let (insts, successors) =
            (b.function()[block].insts.clone(), b.function()[block].terminator.successors());
        for inst in insts {
            let op = &mut b.function_mut()[inst].op;
            *op = if *op == Op::Yield { WARP_FENCE } else { *op };
        }
        b.function_mut()[block].terminator.retarget(natural.header, next);
        for outside in successors.into_iter().filter(|&to| !natural.contains(to)) {
            let (edge, number) = (b.new_block(), cases.len() as u32 + 1);
            cases.push((number.into(), outside));
            b.function_mut()[block].terminator.retarget(outside, edge);
            b.enter(edge);
            b.write(way_out, b.word(number));
            b.jump(latch);
        }
    }
    b.enter(start);
    b.write(rounds, b.word(0));
    b.jump(natural.header);
    b.enter(next);
    b.write(way_out, b.word(0));
    b.jump(latch);
    b.enter(latch);
    b.effect(Op::Anchor, &[]);
    b.write(way_out, b.read(way_out).unary(Op::Opaque, Type::I32));
    b.write(rounds, b.read(rounds) + 1);
    b.branch(b.read(way_out).equals(0) & b.read(rounds).below(PROBES), again, ended);
    b.enter(again);
    b.jump(natural.header);
    b.enter(ended);
    b.terminate(Terminator::Switch { value: b.read(way_out).id, cases, default: pause });
    b.enter(pause);
    b.effect(Op::Yield, &[]);
    b.jump(start);
}

#[cfg(test)]
mod tests {
    use super::Loops;
    use crate::ir::{Flow, parse};

    fn which_loops_wait(address: &str) -> Vec<bool> {
        let mut function = parse(&format!(
            "b0:\n jump b1
             b1:
               %slot = I64 Phi b0:Parameter(0):I64 b2:%next
               Yield
               %found = I32 CompareSwap(Global,Device) {address} 0x0:I32 0x1:I32
               %next = I64 Int(Add) %slot 0x4:I64
               %taken = I1 Compare(Ne) %found 0x0:I32
               branch %taken b2 b3
             b2:\n jump b1
             b3:\n exit"
        ));
        super::bound(&mut function);
        let flow = Flow::new(&function);
        flow.loops.iter().map(|natural| Loops::new(&function, &flow).polls(natural)).collect()
    }

    #[test]
    fn a_search_waits_only_now_and_then_and_a_lock_every_time() {
        assert_eq!(which_loops_wait("%slot"), [true, false]);
        assert_eq!(which_loops_wait("Parameter(0):I64"), [true]);
    }
}
