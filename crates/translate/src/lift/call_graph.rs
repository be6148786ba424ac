//! Which functions a call may reach, and which of them are recursive.

use redden_sass::{
    External, FunctionId, INSTRUCTION_BYTES, Label, Module, Op, PredSrc, RelocationTarget, Value,
    op::{BranchWhen, Callee, CodePointer, ControlOp, IntegerOp},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::BTreeSet, rc::Rc};

/// The start of a function or of a subroutine within one.
pub(super) type Entry = (FunctionId, Label);

/// Each answer is worked out when it is first needed.
#[derive(Default)]
pub(super) struct CallGraph {
    callees: FxHashMap<Entry, Vec<Entry>>,
    recursive: FxHashMap<Entry, bool>,
    address_taken: Option<Rc<BTreeSet<u64>>>,
}

impl CallGraph {
    pub fn is_recursive(&mut self, module: &Module, entry: Entry) -> bool {
        if let Some(&known) = self.recursive.get(&entry) {
            return known;
        }
        let (mut reached, mut pending) = (FxHashSet::default(), vec![entry]);
        while let Some(caller) = pending.pop() {
            if !self.callees.contains_key(&caller) {
                let callees = self.find_callees(module, caller);
                self.callees.insert(caller, callees);
            }
            pending.extend(self.callees[&caller].iter().filter(|&&callee| reached.insert(callee)));
        }
        *self.recursive.entry(entry).or_insert(reached.contains(&entry))
    }

    fn find_callees(&mut self, module: &Module, (function, start): Entry) -> Vec<Entry> {
        let instructions = module.code(function).map_or(&[][..], |code| &code.instructions);
        let (mut callees, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![start]);
        while let Some(label) = pending.pop() {
            let Some(instruction) = instructions.get(label.index()).filter(|_| seen.insert(label)) else {
                continue;
            };
            let mut ends = None;
            match instruction.op {
                Op::Control(ControlOp::Branch { target, condition, when }) => {
                    pending.push(target);
                    ends = (when == BranchWhen::Always).then_some(condition);
                }
                Op::Control(ControlOp::BranchIndirect { ref targets, condition, .. }) => {
                    pending.extend(targets);
                    ends = Some(condition);
                }
                Op::Control(ControlOp::Return { condition, .. } | ControlOp::Exit { condition }) => {
                    ends = Some(condition)
                }
                Op::Control(ControlOp::Call { callee, .. }) => match callee {
                    Callee::Local(label) => callees.push((function, label)),
                    Callee::Function(id) => callees.push((id, Label(0))),
                    Callee::External(_) => {}
                    Callee::Indirect(pointer) => {
                        callees.extend(
                            self.targets(module, function, pointer)
                                .iter()
                                .filter_map(|&to| module.code_at(to)),
                        );
                    }
                },
                _ => {}
            }
            if (instruction.guard, ends) != (PredSrc::TRUE, Some(PredSrc::TRUE)) {
                pending.push(Label(label.0 + INSTRUCTION_BYTES));
            }
        }
        callees
    }

    /// The addresses that a call through a pointer in `function` may go to.
    pub fn targets(
        &mut self,
        module: &Module,
        function: FunctionId,
        pointer: CodePointer,
    ) -> Rc<BTreeSet<u64>> {
        if let CodePointer::Absolute(_) = pointer {
            return self.address_taken.get_or_insert_with(|| address_taken(module).into()).clone();
        }
        let subroutines = module.code(function).map_or(&[][..], |code| &code.subroutines);
        let users = subroutines.iter().filter(|subroutine| !subroutine.kind().is_library());
        Rc::new(
            users
                .map(|subroutine| module.function(function).address + u64::from(subroutine.entry.0))
                .collect(),
        )
    }
}

/// The functions whose address the module's data or code holds.
fn address_taken(module: &Module) -> BTreeSet<u64> {
    let is_entry = |&address: &u64| {
        module.code_at(address).is_some_and(|(id, label)| label.0 == 0 && !module.function(id).is_kernel)
    };
    let in_data = (module.segments.iter().flat_map(|segment| &segment.relocations))
        .filter(|relocation| !matches!(relocation.target, RelocationTarget::Data { .. }))
        .map(|relocation| module.resolve(relocation.target, |_| 0))
        .filter(|address| is_entry(address) || External::at(*address).is_some());
    let literals = module.functions.iter().flat_map(|function| function.constants.as_chunks().0);
    let code = module.function_ids().filter_map(|id| module.code(id).ok());
    let immediates =
        code.flat_map(|code| &code.instructions).filter_map(|instruction| match instruction.op {
            Op::Integer(IntegerOp::Move {
                src: redden_sass::Src { value: Value::Imm(bits), .. }, ..
            }) => Some(bits),
            _ => None,
        });
    let in_code = literals.map(|&word| u32::from_le_bytes(word).into()).chain(immediates);
    in_data.chain(in_code.filter(is_entry)).collect()
}
