//! Checks that a function is well formed: its edges, that definitions dominate their uses, its types, and that it
//! holds only what is legal at its stage.

use super::{
    BlockId, Collective, Flow, Format, Function, Inst, Op, Terminator, Type, ValueId, reverse_postorder,
    signature,
};

/// How far through the passes a function is. What a stage has lowered never comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Lifted,
    Dispatched,
    Ssa,
    BanksRead,
    StackMeasured,
    DivisionRaised,
    CarriesExpanded,
    NansExplicit,
    FlushesLowered,
    SpacesResolved,
    /// Every cycle is a natural loop.
    Reducible,
    MatricesLowered,
    Anchored,
    /// What the LLVM writer takes.
    Final,
}

/// The stage from which an instruction is illegal.
fn lowered_at(function: &Function, inst: &Inst) -> Option<Stage> {
    Some(match inst.op {
        Op::Read(_) | Op::Write(_) => Stage::Ssa,
        Op::LoadBank { .. } => Stage::BanksRead,
        Op::StackPointer => Stage::StackMeasured,
        Op::Seed(_) | Op::RoundedUp | Op::SlowPath(_) | Op::CheckDivide => Stage::DivisionRaised,
        Op::AddWithCarries | Op::Carry { .. } | Op::CompareHigh(_) | Op::HighBeside => Stage::CarriesExpanded,
        Op::Float(_, mode) | Op::FloatCompare(_, mode)
            if mode.flush && !(function.traits.flushes_denormals && mode.format == Format::F32) =>
        {
            Stage::FlushesLowered
        }
        Op::AnyNan => Stage::NansExplicit,
        Op::Flat => Stage::SpacesResolved,
        Op::Collective { kind: Collective::Mma(_) | Collective::Converge, .. } => Stage::MatricesLowered,
        Op::Yield => Stage::Anchored,
        Op::FlushedProduct(_) => Stage::Final,
        Op::Load(..) | Op::Store(..) if function.constant(inst.args[0]) != Some(1) => Stage::Final,
        _ => return None,
    })
}

pub(crate) fn verify(function: &Function, stage: Stage) -> Result<(), String> {
    let order = reverse_postorder(function);
    check_edges(function, &order)?;
    let flow = Flow::new(function);
    if let Some((from, to)) = flow.irreducible.first().filter(|_| stage >= Stage::Reducible) {
        return Err(format!(
            "the edge from block {} to block {} closes a cycle with several entries",
            from.0, to.0
        ));
    }
    let verifier = Verifier { function, stage, places: places(function, &order)?, flow };
    order.iter().try_for_each(|&block| {
        verifier.block(block).map_err(|fault| format!("in block {}, {fault}", block.0))
    })
}

fn check_edges(function: &Function, order: &[BlockId]) -> Result<(), String> {
    let mut preds = vec![Vec::new(); function.blocks.len()];
    for &block in order {
        function[block].terminator.successors().iter().for_each(|next| preds[next.index()].push(block));
    }
    if !preds[BlockId::ENTRY.index()].is_empty() {
        return Err("an edge leads to the entry block".into());
    }
    for &block in order {
        let (mut listed, actual) = (function[block].preds.clone(), &mut preds[block.index()]);
        listed.sort_unstable();
        actual.sort_unstable();
        if listed != *actual {
            return Err(format!("block {} lists the predecessors {listed:?}, and has {actual:?}", block.0));
        }
    }
    Ok(())
}

/// A block, and a position among its phis and instructions.
type Place = (BlockId, usize);

fn places(function: &Function, order: &[BlockId]) -> Result<Vec<Option<Place>>, String> {
    let mut places = vec![None; function.values.len()];
    for &block in order {
        for (at, &value) in function[block].phis.iter().chain(&function[block].insts).enumerate() {
            if places[value.index()].replace((block, at)).is_some() {
                return Err(format!("{:?} stands in two places", function[value].op));
            }
        }
    }
    Ok(places)
}

struct Verifier<'a> {
    function: &'a Function,
    stage: Stage,
    flow: Flow,
    places: Vec<Option<Place>>,
}

impl Verifier<'_> {
    fn block(&self, id: BlockId) -> Result<(), String> {
        let (function, block) = (self.function, &self.function[id]);
        let end = |block: BlockId| (block, usize::MAX);
        for &phi in &block.phis {
            let Inst { op, args, .. } = &function[phi];
            if *op != Op::Phi || args.len() != block.preds.len() {
                return Err(format!(
                    "{op:?} stands as a phi, with {} values for {} edges",
                    args.len(),
                    block.preds.len()
                ));
            }
            args.iter().zip(&block.preds).try_for_each(|(&arg, &pred)| self.available(arg, end(pred)))?;
            self.inst(&function[phi])?;
        }
        for (inst, at) in block.insts.iter().map(|&inst| &function[inst]).zip(block.phis.len()..) {
            if inst.op == Op::Phi || inst.op.is_leaf() {
                return Err(format!("{:?} stands among the instructions", inst.op));
            }
            inst.args.iter().try_for_each(|&arg| self.available(arg, (id, at)))?;
            self.inst(inst)?;
        }
        block.terminator.operand().map_or(Ok(()), |value| self.available(value, end(id)))?;
        self.terminator(&block.terminator)
    }

    fn available(&self, value: ValueId, (block, at): Place) -> Result<(), String> {
        let Inst { op, ty, .. } = self.function[value];
        let fault = match self.places[value.index()] {
            _ if ty == Type::Void => "has no result",
            _ if matches!(op, Op::Const(bits) if bits & !ty.ones() != 0) => "does not fit its type",
            _ if op.is_leaf() => return Ok(()),
            None => "is in no block that can be reached",
            Some((home, defined)) if home == block && defined < at => return Ok(()),
            Some((home, _)) if home != block && self.flow.dominators.dominates(home, block) => return Ok(()),
            Some(_) => "does not dominate its use",
        };
        Err(format!("the operand {op:?} {fault}"))
    }

    fn inst(&self, inst: &Inst) -> Result<(), String> {
        let args = Vec::from_iter(inst.args.iter().map(|&arg| self.function[arg].ty));
        if !signature::fits(inst.op, &args, inst.ty, &self.function.variables) {
            return Err(format!("{:?} cannot take {args:?} and give {:?}", inst.op, inst.ty));
        }
        match lowered_at(self.function, inst).filter(|&stage| stage <= self.stage) {
            Some(stage) => Err(format!("{:?} is not legal from the stage {stage:?} on", inst.op)),
            None => Ok(()),
        }
    }

    fn terminator(&self, terminator: &Terminator) -> Result<(), String> {
        match terminator {
            Terminator::Call { .. } if self.stage >= Stage::Dispatched => Err("a call is left".into()),
            Terminator::Branch { condition, .. } if self.function[*condition].ty != Type::I1 => {
                Err("the branch's condition is not an I1".into())
            }
            Terminator::Switch { value, cases, .. } => {
                let mut numbers = Vec::from_iter(cases.iter().map(|case| case.0));
                numbers.sort_unstable();
                let fit = numbers.last().is_none_or(|&last| last <= self.function[*value].ty.ones());
                let are_distinct = numbers.windows(2).all(|pair| pair[0] != pair[1]);
                if fit && are_distinct {
                    Ok(())
                } else {
                    Err("the switch's cases repeat, or do not fit its value".into())
                }
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Stage, verify};
    use crate::ir::{BlockId, parse};

    const STORE: &str = "Store(Shared,Weak) 0x1:I1 0x0:I32";

    #[test]
    fn each_kind_of_fault_is_named() {
        let diamond =
            "branch Parameter(0):I1 b1 b2\n b1:\n %x = I32 Int(Add) Parameter(4):I32 0x1:I32\n jump b2\n b2:";
        let faults = [
            (format!("{diamond}\n {STORE} %x\n exit"), "does not dominate"),
            (format!("{diamond}\n %y = I32 Phi b0:%x b1:%x\n exit"), "does not dominate"),
            (format!("{STORE} %x\n %x = I32 Opaque 0x0:I32\n exit"), "does not dominate"),
            (format!("{STORE} %nowhere\n exit"), "has no result"),
            (format!("{STORE} 0x100:I8\n exit"), "does not fit"),
            (format!("{diamond}\n %y = I32 Phi b0:0x0:I64 b1:%x\n exit"), "cannot take"),
            ("%x = I32 Int(Add) 0x0:I32 0x0:I64\n exit".into(), "cannot take"),
            ("%x = I32 Load(Global,Weak) 0x1:I1 0x0:I32\n exit".into(), "cannot take"),
            ("branch 0x1:I32 b1 b1\n b1:\n exit".into(), "not an I1"),
            ("switch 0x1:I32 b1 4:b1 4:b1\n b1:\n exit".into(), "repeat"),
            ("Yield\n exit".into(), "Anchored"),
            ("%x = I32 Load(Shared,Weak) Parameter(0):I1 0x0:I32\n exit".into(), "Final"),
            ("branch Parameter(0):I1 b1 b2\n b1:\n jump b2\n b2:\n jump b1".into(), "several entries"),
        ];
        for (body, expected) in faults {
            let fault = verify(&parse(&format!("b0:\n {body}")), Stage::Final).unwrap_err();
            assert!(fault.contains(expected), "{fault}, in:\n{body}");
        }
    }

    #[test]
    fn what_a_later_stage_forbids_is_legal_before_it() {
        assert_eq!(verify(&parse("b0:\n Yield\n exit"), Stage::Reducible), Ok(()));
    }

    #[test]
    fn a_stale_list_of_predecessors_is_a_fault() {
        let mut function = parse("b0:\n jump b1\n b1:\n exit");
        function[BlockId(1)].preds.clear();
        assert!(verify(&function, Stage::Lifted).unwrap_err().contains("predecessors"));
    }
}
