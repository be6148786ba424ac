//! What can be told of a kernel without running it.

mod flow;
mod graph;
mod idioms;

use redden_sass::op::{AtomicOp, ControlOp, IntegerOp, MemoryOp, PredicateOp, Space, TextureOp};
use redden_sass::op::{Callee, FloatOp, MatrixOp, Precision};
use redden_sass::{
    DriverWord, Error, External, Function, FunctionId, Instruction, Module, Op, PredSrc, SpecialReg, Src,
    Value,
};

pub use flow::Flow;
pub use graph::Graph;
pub use idioms::sets_all_ones;
use idioms::{Idiom, idioms};
pub use redden_sass::effects::{Roles, written_registers};

/// The kernel that translations are held against.
pub struct Original {
    pub kernel: FunctionId,
    pub graph: Graph,
    pub flow: Flow,
    /// By site.
    pub idioms: Vec<Idiom>,
    /// The lines of its listing whose numbers are guesses, in order.
    pub guessed_lines: Vec<u32>,
}

impl Original {
    pub fn new(module: &Module, kernel: FunctionId) -> Result<Self, Error> {
        let graph = Graph::new(module, kernel)?;
        Ok(Self { kernel, flow: Flow::new(&graph), idioms: idioms(&graph), graph, guessed_lines: Vec::new() })
    }

    pub fn function<'m>(&self, module: &'m Module) -> &'m Function {
        module.function(self.kernel)
    }

    fn ops(&self) -> impl Iterator<Item = &Op> {
        self.graph.sites().map(|(_, instruction)| &instruction.op)
    }

    /// Along which axes it asks for a thread's number, and for a block's.
    pub fn axes(&self) -> ([bool; 3], [bool; 3]) {
        let (mut threads, mut blocks) = ([false; 3], [false; 3]);
        for op in self.ops() {
            if let Op::Integer(IntegerOp::ReadSpecial { register, .. }) = op {
                match *register {
                    SpecialReg::ThreadId(axis) => threads[axis as usize] = true,
                    SpecialReg::BlockId(axis) => blocks[axis as usize] = true,
                    SpecialReg::LaneId => threads[0] = true,
                    _ => {}
                }
            }
        }
        (threads, blocks)
    }

    pub fn reads_driver_word(&self, module: &Module, wanted: impl Fn(DriverWord) -> bool) -> bool {
        let offsets = self.flow.constants.keys().chain(self.flow.indexed_constants.keys());
        offsets.filter(|(bank, _)| *bank == 0).filter_map(|&(_, at)| module.arch.driver_word(at)).any(wanted)
    }

    pub fn uses_shared_memory(&self) -> bool {
        self.ops().any(|op| {
            matches!(space(op), Some(Space::Shared | Space::Generic))
                || matches!(op, Op::Memory(MemoryOp::AsyncCopy { .. }) | Op::Matrix(MatrixOp::Load { .. }))
        })
    }

    /// The most threads that one of its barriers names.
    pub fn barrier_threads(&self) -> Option<u32> {
        let count = |op: &Op| match *op {
            Op::Control(ControlOp::Barrier {
                threads: Some(Src { value: Value::Imm(count), .. }), ..
            }) => Some(count as u32),
            _ => None,
        };
        self.ops().filter_map(count).max()
    }

    /// Whether it has no branch, reads no parameter, and touches no memory but its stack.
    pub fn does_the_same_always(&self, module: &Module) -> bool {
        let base = module.parameter_base(self.kernel);
        let is_plain = |(_, Instruction { op, guard, .. }): (usize, &Instruction)| {
            *guard == PredSrc::TRUE && space(op).is_none_or(|space| space == Space::Local)
        };
        self.graph.sites().all(is_plain) && self.flow.constants.range((0, base)..(1, 0)).next().is_none()
    }

    /// Whether it has an instruction whose result NVIDIA only bounds.
    pub fn approximates(&self) -> bool {
        self.ops().any(|op| matches!(op, Op::Float(FloatOp::Approximate { .. })))
    }

    /// The numbers that it compares singles with, or bounds them by.
    pub fn float_limits(&self) -> Vec<f32> {
        let limit = |op: &Op| match *op {
            Op::Float(
                FloatOp::Compare {
                    b: Src { value: Value::Imm(bits), .. }, precision: Precision::Single, ..
                }
                | FloatOp::MinMax { b: Src { value: Value::Imm(bits), .. }, .. },
            ) => Some(f32::from_bits(bits as u32)),
            _ => None,
        };
        self.ops().filter_map(limit).collect()
    }

    /// The numbers that it compares integers with.
    pub fn thresholds(&self) -> Vec<u32> {
        let mut numbers = Vec::new();
        for op in self.ops() {
            if let Op::Predicate(PredicateOp::Compare { b, .. }) = op
                && let Value::Imm(bits) = b.value
            {
                numbers.push(bits as u32);
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

fn space(op: &Op) -> Option<Space> {
    match *op {
        Op::Memory(MemoryOp::Load { space, .. } | MemoryOp::Store { space, .. })
        | Op::Atomic(
            AtomicOp::Update { space, .. }
            | AtomicOp::CompareSwap { space, .. }
            | AtomicOp::CompareStore { space, .. },
        ) => Some(space),
        _ => None,
    }
}

/// Whether an instruction can leave something behind that outlasts the launch.
pub fn is_store(instruction: &Instruction) -> bool {
    match &instruction.op {
        Op::Memory(MemoryOp::Store256 { .. })
        | Op::Texture(TextureOp::SurfaceStore { .. })
        | Op::Control(ControlOp::Call { callee: Callee::External(External::Vprintf), .. }) => true,
        Op::Memory(MemoryOp::Load { .. }) => false,
        op => matches!(space(op), Some(Space::Global | Space::Generic)),
    }
}
