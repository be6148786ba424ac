//! One kernel: its blocks, and the integer operations.

use super::data::Global;
use super::kernel::{Kernel, KernelFacts, Written};
use crate::{
    Options,
    description::Unit,
    ir::{
        BlockId, Flow, Function, Inst, IntOp, IntUnary, Op, Relation, Terminator, Type, ValueId,
        reverse_postorder,
    },
};
use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    fmt::{self, Display, Write},
};

/// Follows the branch of a latch.
pub(super) const NO_HOISTING: &str = ", !llvm.loop !2";
/// The weights of a branch that is seldom taken.
const RARELY: &str = r#", !prof !{!"branch_weights", i32 1, i32 2000}"#;

pub(super) struct Writer<'a> {
    pub unit: &'a Unit<'a>,
    pub kernel: &'a Kernel<'a>,
    pub function: &'a Function,
    pub options: &'a Options,
    pub globals: RefCell<BTreeSet<Global>>,
    text: RefCell<String>,
    temporaries: Cell<u32>,
    /// How each value that has been written is referred to.
    names: Vec<String>,
}

/// A value of LLVM's. It prints with its type.
#[derive(Clone)]
pub(super) struct Operand {
    pub ty: String,
    pub name: String,
}

impl Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

pub(super) fn literal(ty: &str, value: impl Display) -> Operand {
    Operand { ty: ty.into(), name: value.to_string() }
}

pub(super) fn type_name(ty: Type) -> String {
    match ty {
        Type::Void => "void".into(),
        Type::Words(count) => format!("<{count} x i32>"),
        _ => format!("i{}", ty.bits()),
    }
}

impl<'a> Writer<'a> {
    pub fn new(unit: &'a Unit<'a>, kernel: &'a Kernel<'a>, options: &'a Options) -> Self {
        let function = &kernel.function;
        let name = |(inst, id): (&Inst, u32)| match inst.op {
            Op::Const(bits) if inst.ty == Type::I1 => (bits == 1).to_string(),
            Op::Const(bits) => inst.ty.signed(bits).to_string(),
            // Only a phi may say `undef`: elsewhere LLVM could give it a different value at each use.
            Op::Undefined | Op::Dead => "zeroinitializer".into(),
            _ => format!("%v{id}"),
        };
        let names = function.values.iter().zip(0..).map(name).collect();
        Self {
            unit,
            kernel,
            function,
            options,
            globals: RefCell::default(),
            text: RefCell::default(),
            temporaries: Cell::new(0),
            names,
        }
    }

    pub fn write(mut self) -> Written {
        let (function, order) = (self.function, reverse_postorder(self.function));
        self.prologue();
        let blocks = order.iter().map(|&block| &function[block]);
        let operands = blocks.flat_map(|block| {
            let args =
                block.phis.iter().chain(&block.insts).flat_map(|&inst| function[inst].args.iter().copied());
            args.chain(block.terminator.operand())
        });
        let leaves =
            operands.filter(|&value| matches!(function[value].op, Op::Special(_) | Op::Parameter(_)));
        leaves.collect::<BTreeSet<_>>().into_iter().for_each(|leaf| self.define(leaf));
        self.line("br label %b0");

        // A phi may name a value from further down, so each block's phis are written last.
        let (mut parts, unhoisted) = (vec![self.text.take()], unhoisted_latches(function));
        for &block in &order {
            function[block].insts.iter().for_each(|&inst| self.define(inst));
            self.terminator(
                &function[block].terminator,
                if unhoisted.contains(&block) { NO_HOISTING } else { "" },
            );
            parts.push(self.text.take());
        }
        for (part, block) in parts.into_iter().zip(order.into_iter().map(Some).chain([None])) {
            self.text.get_mut().push_str(&part);
            block.into_iter().for_each(|block| self.phis(block));
        }
        let facts = KernelFacts {
            name: self.kernel.interface.name.into(),
            flushes_denormals: function.traits.flushes_denormals,
            shared_bytes: self.kernel.layout.shared_bytes,
            needs_whole_rows: function.traits.needs_whole_rows,
        };
        Written { text: self.text.take() + "}\n", facts, globals: self.globals.take() }
    }

    fn define(&mut self, id: ValueId) {
        self.names[id.index()] = self.inst(&self.function[id]).name;
    }

    pub fn is_amd(&self) -> bool {
        self.options.target.is_amd()
    }

    pub fn raw(&self, text: impl Display) {
        _ = writeln!(self.text.borrow_mut(), "{text}");
    }

    pub fn line(&self, text: impl Display) {
        self.raw(format_args!("  {text}"));
    }

    /// Writes an instruction whose result has type `ty`.
    pub fn emit(&self, ty: &str, instruction: impl Display) -> Operand {
        if ty == "void" {
            self.line(instruction);
            return literal(ty, "");
        }
        let name = format!("%t{}", self.temporaries.replace(self.temporaries.get() + 1));
        self.line(format_args!("{name} = {instruction}"));
        literal(ty, name)
    }

    pub fn call(&self, ty: &str, callee: &str, args: &[Operand]) -> Operand {
        let args: Vec<_> = args.iter().map(Operand::to_string).collect();
        self.emit(ty, format_args!("call {ty} {callee}({})", args.join(", ")))
    }

    pub fn binary(&self, op: &str, x: &Operand, y: &Operand) -> Operand {
        self.emit(&x.ty, format_args!("{op} {x}, {}", y.name))
    }

    pub fn cast(&self, op: &str, x: &Operand, ty: &str) -> Operand {
        if x.ty == ty { x.clone() } else { self.emit(ty, format_args!("{op} {x} to {ty}")) }
    }

    pub fn operand(&self, value: ValueId) -> Operand {
        literal(&type_name(self.function[value].ty), &self.names[value.index()])
    }

    fn phis(&self, block: BlockId) {
        let function = self.function;
        self.raw(format_args!("b{}:", block.0));
        // LLVM wants an entry for each edge, even several from one switch.
        let edges =
            |pred: &BlockId| function[*pred].terminator.targets().iter().filter(|&&to| to == block).count();
        let edges: Vec<_> = function[block].preds.iter().map(edges).collect();
        for &phi in &function[block].phis {
            let incoming = function[phi].args.iter().zip(&function[block].preds).zip(&edges);
            let entries = incoming.flat_map(|((&arg, pred), &count)| {
                // Code may branch on a register that holds nothing, and ignore the outcome; LLVM allows that of no `undef`.
                let name = if function[arg].op == Op::Dead { "undef" } else { &self.names[arg.index()] };
                std::iter::repeat_n(format!("[ {name}, %b{} ]", pred.0), count)
            });
            let Operand { ty, name } = self.operand(phi);
            self.line(format_args!("{name} = phi {ty} {}", entries.collect::<Vec<_>>().join(", ")));
        }
    }

    fn terminator(&self, terminator: &Terminator, hint: &str) {
        match terminator {
            Terminator::Jump(target) => self.line(format_args!("br label %b{}{hint}", target.0)),
            Terminator::Branch { condition, then, otherwise } => {
                let weights = if self.function[*condition].op == Op::Rarely { RARELY } else { "" };
                self.line(format_args!(
                    "br {}, label %b{}, label %b{}{weights}{hint}",
                    self.operand(*condition),
                    then.0,
                    otherwise.0
                ));
            }
            Terminator::Switch { value, cases, default } => {
                let value = self.operand(*value);
                let cases: String = cases
                    .iter()
                    .map(|(bits, to)| format!(" {} {bits}, label %b{}", value.ty, to.0))
                    .collect();
                self.line(format_args!("switch {value}, label %b{} [{cases} ]{hint}", default.0));
            }
            Terminator::Call { .. } => unreachable!("the passes leave no call"),
            Terminator::Exit => self.line("ret void"),
            Terminator::Trap => self.line("call void @redden.trap()\n  ret void"),
        }
    }

    fn inst(&self, inst: &Inst) -> Operand {
        let ty = &type_name(inst.ty);
        let args: Vec<_> = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        let intrinsic = |name: &str, args: &[Operand]| self.call(ty, &format!("@llvm.{name}.{ty}"), args);
        let never_poison = || [args[0].clone(), literal("i1", false)];
        match inst.op {
            Op::Int(op) => match int_name(op) {
                name if matches!(op, IntOp::Umin | IntOp::Umax | IntOp::Smin | IntOp::Smax) => {
                    intrinsic(name, &args)
                }
                name if matches!(op, IntOp::Shl | IntOp::Lshr | IntOp::Ashr) => {
                    let small =
                        self.function.constant(inst.args[1]).is_some_and(|by| by < inst.ty.bits().into());
                    let amount = if small {
                        args[1].clone()
                    } else {
                        self.binary("and", &args[1], &literal(ty, inst.ty.bits() - 1))
                    };
                    self.binary(name, &args[0], &amount)
                }
                name => self.binary(name, &args[0], &args[1]),
            },
            Op::IntUnary(IntUnary::Abs) if inst.ty == Type::I32 => self.call(ty, "@redden.abs", &args),
            Op::IntUnary(IntUnary::Abs) => intrinsic("abs", &never_poison()),
            Op::IntUnary(IntUnary::LeadingZeros) => intrinsic("ctlz", &never_poison()),
            Op::IntUnary(IntUnary::PopCount) => intrinsic("ctpop", &args),
            Op::IntUnary(IntUnary::Reverse) => intrinsic("bitreverse", &args),
            Op::Compare(relation) => {
                self.emit(ty, format_args!("icmp {} {}, {}", relation_name(relation), args[0], args[1].name))
            }
            Op::Select => self.emit(ty, format_args!("select {}, {}, {}", args[0], args[1], args[2])),
            Op::ZeroExtend => self.cast("zext", &args[0], ty),
            Op::SignExtend => self.cast("sext", &args[0], ty),
            Op::Truncate => self.cast("trunc", &self.low_word(&args[0]), ty),
            Op::High => self.high_product(inst.args[0]).unwrap_or_else(|| {
                self.cast("trunc", &self.binary("lshr", &args[0], &literal("i64", 32)), ty)
            }),
            // A vector of two words is a pair of registers, which shifts and ORs would only become with luck.
            Op::Pair if inst.ty != Type::I16 && self.function.constant(inst.args[0]).is_none() => {
                self.cast("bitcast", &self.vector(&args), ty)
            }
            Op::Pair => {
                let [low, high] = [0, 1].map(|half| self.cast("zext", &args[half], ty));
                self.binary("or", &self.binary("shl", &high, &literal(ty, inst.ty.bits() / 2)), &low)
            }
            Op::Gather => {
                let word = |(word, &id): (Operand, &ValueId)| match self.function[id].op {
                    Op::Dead => literal("i32", "undef"),
                    _ => word,
                };
                self.vector(&Vec::from_iter(args.into_iter().zip(&inst.args).map(word)))
            }
            Op::Word(index) => self.emit(ty, format_args!("extractelement {}, i32 {index}", args[0])),
            Op::FunnelLeft => intrinsic("fshl", &args),
            Op::FunnelRight => intrinsic("fshr", &args),
            Op::Call(helper) => self.call(ty, &format!("@redden{}", snake_case(helper)), &args),

            Op::Float(..)
            | Op::LeastMagnitude
            | Op::FloatCompare(..)
            | Op::Negate(_)
            | Op::Magnitude(_)
            | Op::CanonicalNan(_)
            | Op::FloatResize
            | Op::FloatToInt { .. }
            | Op::IntToFloat { .. }
            | Op::Approximate(_) => self.float(inst, &args),
            Op::Parameter(_)
            | Op::Load(..)
            | Op::Store(..)
            | Op::Atomic(..)
            | Op::CompareSwap(..)
            | Op::Fence(..) => self.memory(inst, &args),
            Op::Special(special) => self.special(special),
            Op::Collective { kind, syncs } => self.collective(kind, syncs, inst, &args),
            Op::Opaque => self.opaque(&args[0]),
            Op::Rarely if self.is_amd() => self.call(ty, "@redden.in_any_lane", &args),
            Op::Rarely => args[0].clone(),
            Op::Demand => self.demand(&args),
            Op::Permute => self.permute(inst.args[2], &args),
            Op::Dot { a_signed, b_signed } => self.dot(a_signed, b_signed, &args),
            Op::DotHalves => self.dot_halves(&args),
            Op::ToTiny { is_e5m2 } => self.tiny(is_e5m2, &args[0]),
            Op::Anchor => self.call(ty, "@redden.anchor", &[]),
            Op::NoHoisting => literal(ty, ""),
            Op::Sleep => self.call(ty, "@redden.sleep", &[]),
            // gfx11's own cycle counter has only 20 bits.
            Op::Clock if !self.is_amd() => self.call(ty, "@llvm.nvvm.read.ptx.sreg.clock64", &[]),
            Op::Clock | Op::Time => self.call(ty, "@redden.time", &[]),

            Op::Const(_)
            | Op::Undefined
            | Op::Dead
            | Op::Phi
            | Op::Read(_)
            | Op::Write(_)
            | Op::AddWithCarries
            | Op::Carry { .. }
            | Op::CompareHigh(_)
            | Op::HighBeside
            | Op::Seed(_)
            | Op::RoundedUp
            | Op::SlowPath(_)
            | Op::CheckDivide
            | Op::LoadBank { .. }
            | Op::AnyNan
            | Op::FlushedProduct(_)
            | Op::Flat
            | Op::StackPointer
            | Op::Yield
            | Op::Refuse(_) => unreachable!("the passes leave no {:?} in a block", inst.op),
        }
    }

    fn vector(&self, elements: &[Operand]) -> Operand {
        let ty = format!("<{} x {}>", elements.len(), elements[0].ty);
        let insert = |vector, (element, index)| {
            self.emit(&ty, format_args!("insertelement {vector}, {element}, i32 {index}"))
        };
        elements.iter().zip(0..).fold(literal(&ty, "poison"), insert)
    }
}

/// The latches of the loops that hold an [`Op::NoHoisting`].
fn unhoisted_latches(function: &Function) -> Vec<BlockId> {
    let is_marked =
        |&block: &BlockId| function[block].insts.iter().any(|&inst| function[inst].op == Op::NoHoisting);
    let marked = Vec::from_iter(function.block_ids().filter(is_marked));
    let loops = if marked.is_empty() { Vec::new() } else { Flow::new(function).loops };
    let innermost =
        marked.into_iter().filter_map(|block| loops.iter().rfind(|natural| natural.contains(block)));
    innermost.flat_map(|natural| natural.latches.clone()).collect()
}

/// `_texture_fetch` for `TextureFetch`.
pub(super) fn snake_case(variant: impl fmt::Debug) -> String {
    let word = |c: char| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]);
    format!("{variant:?}").chars().flat_map(word).collect()
}

pub(super) fn int_name(op: IntOp) -> &'static str {
    ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "umin", "umax", "smin", "smax"]
        [op as usize]
}

fn relation_name(relation: Relation) -> &'static str {
    ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"][relation as usize]
}
