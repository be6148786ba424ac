//! The instructions that a kernel can reach, over all its functions, as one graph.

use std::collections::{BTreeMap, BTreeSet};

use redden_sass::op::{BranchWhen, Callee, CodePointer, ControlOp};
use redden_sass::{Error, FunctionId, Instruction, Module, Op, PredSrc};

/// Instructions are numbered consecutively, the kernel's own first. Such a number is called a site.
pub struct Graph {
    pub instructions: Vec<Instruction>,
    /// The site at which each function starts.
    starts: BTreeMap<FunctionId, usize>,
    /// Where control goes next. A call leads both into its callee and past it.
    pub successors: Vec<Vec<usize>>,
    /// The sites that follow a call.
    pub continuations: Vec<usize>,
    pub reachable: Vec<bool>,
}

impl Graph {
    pub fn new(module: &Module, kernel: FunctionId) -> Result<Self, Error> {
        let (mut instructions, mut starts, mut pending) = (Vec::new(), BTreeMap::new(), vec![kernel]);
        while let Some(function) = pending.pop() {
            if starts.contains_key(&function) {
                continue;
            }
            starts.insert(function, instructions.len());
            for instruction in &module.code(function)?.instructions {
                match instruction.op {
                    Op::Control(ControlOp::Call { callee: Callee::Function(id), .. }) => pending.push(id),
                    Op::Control(ControlOp::Call {
                        callee: Callee::Indirect(CodePointer::Absolute(_)),
                        ..
                    }) => {
                        let callable =
                            |&id: &FunctionId| !module.function(id).is_kernel && module.code(id).is_ok();
                        pending.extend(module.function_ids().filter(callable));
                    }
                    _ => {}
                }
                instructions.push(instruction.clone());
            }
        }
        let count = instructions.len();
        let successors = vec![Vec::new(); count];
        let mut graph = Self {
            instructions,
            starts,
            successors,
            continuations: Vec::new(),
            reachable: vec![false; count],
        };
        for function in graph.starts.clone().into_keys() {
            graph.connect(module, function)?;
        }
        let mut pending = Vec::from_iter((count > 0).then_some(0));
        while let Some(site) = pending.pop() {
            if !std::mem::replace(&mut graph.reachable[site], true) {
                pending.extend(&graph.successors[site]);
            }
        }
        Ok(graph)
    }

    fn connect(&mut self, module: &Module, function: FunctionId) -> Result<(), Error> {
        let (code, start) = (module.code(function)?, self.starts[&function]);
        for (index, instruction) in code.instructions.iter().enumerate() {
            let mut next = BTreeSet::new();
            // The condition under which control does not simply go on to the next instruction.
            let mut leaves = PredSrc::FALSE;
            match &instruction.op {
                Op::Control(ControlOp::Branch { target, condition, when }) => {
                    next.insert(start + target.index());
                    leaves = if *when == BranchWhen::Always { *condition } else { PredSrc::FALSE };
                }
                Op::Control(ControlOp::BranchIndirect { targets, condition, .. }) => {
                    next.extend(targets.iter().map(|target| start + target.index()));
                    leaves = if targets.is_empty() { PredSrc::FALSE } else { *condition };
                }
                Op::Control(ControlOp::Call { callee, .. }) => {
                    self.continuations.push(start + index + 1);
                    match callee {
                        Callee::Local(label) => next.extend([start + label.index()]),
                        Callee::Function(callee) => next.extend([self.starts[callee]]),
                        Callee::Indirect(CodePointer::Relative(_)) => {
                            next.extend(code.subroutines.iter().map(|callee| start + callee.entry.index()));
                        }
                        Callee::Indirect(CodePointer::Absolute(_)) => {
                            next.extend(self.starts.values().filter(|&&site| site > 0));
                        }
                        Callee::External(_) => {}
                    }
                }
                Op::Control(ControlOp::Return { condition, .. } | ControlOp::Exit { condition }) => {
                    leaves = *condition;
                }
                Op::Control(ControlOp::Trap) => leaves = PredSrc::TRUE,
                _ => {}
            }
            if (leaves, instruction.guard) != (PredSrc::TRUE, PredSrc::TRUE) {
                next.extend((index + 1 < code.instructions.len()).then_some(start + index + 1));
            }
            self.successors[start + index] = next.range(..self.instructions.len()).copied().collect();
        }
        self.continuations.retain(|&site| site < self.instructions.len());
        Ok(())
    }

    /// The site of a function's instruction.
    pub fn site(&self, function: FunctionId, index: usize) -> Option<usize> {
        self.starts.get(&function).map(|start| start + index)
    }

    /// The reachable instructions with their sites.
    pub fn sites(&self) -> impl Iterator<Item = (usize, &Instruction)> {
        self.instructions.iter().enumerate().filter(|&(site, _)| self.reachable[site])
    }
}
