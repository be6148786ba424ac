//! Operations on memory, and the addresses and numbers that a launch supplies.

use super::{
    data::Global,
    function::{Operand, Writer, literal, type_name},
};
use crate::{
    Data,
    ir::{AtomicOp, Fence, Inst, IntOp, Op, Order, Scope, Space, Special, Type, ValueId},
};

impl Writer<'_> {
    pub(super) fn shared_name(&self) -> String {
        format!("@__redden_shared{}_{}", self.kernel.interface.number, self.unit.number)
    }

    fn pointer_type(&self, space: Space) -> &'static str {
        match space {
            Space::Constant | Space::Parameter if self.is_amd() => "ptr addrspace(4)",
            Space::Local if self.is_amd() => "ptr addrspace(5)",
            Space::Global | Space::Constant => "ptr addrspace(1)",
            Space::Shared => "ptr addrspace(3)",
            Space::Generic | Space::Parameter | Space::Local => "ptr",
        }
    }

    /// A pointer to the place that the IR calls 0.
    fn origin(&self, space: Space) -> Operand {
        match space {
            Space::Shared => self.offset(
                &literal("ptr addrspace(3)", self.shared_name()),
                &literal("i32", self.kernel.layout.shared_bias),
            ),
            Space::Local => literal(self.pointer_type(space), "%stack"),
            _ => literal(self.pointer_type(Space::Parameter), "%parameters"),
        }
    }

    pub(super) fn offset(&self, pointer: &Operand, by: &Operand) -> Operand {
        if by.name == "0" {
            pointer.clone()
        } else {
            self.emit(&pointer.ty, format_args!("getelementptr i8, {pointer}, {by}"))
        }
    }

    /// Constants and the index from a parameter become offsets, from which LLVM picks addressing modes.
    fn pointer(&self, space: Space, address: ValueId) -> Operand {
        let inst = &self.function[address];
        let is_base = |value: ValueId| {
            inst.ty == Type::I64 && matches!(self.function[value].op, Op::Parameter(_) | Op::Special(_))
        };
        match (inst.op, &inst.args[..]) {
            (Op::Int(IntOp::Add), &[base, by]) if self.function.constant(by).is_some() || is_base(base) => {
                self.offset(&self.pointer(space, base), &self.operand(by))
            }
            (Op::Int(IntOp::Add), &[by, base]) if is_base(base) => {
                self.offset(&self.pointer(space, base), &self.operand(by))
            }
            _ if inst.ty == Type::I64 => {
                self.cast("inttoptr", &self.operand(address), self.pointer_type(space))
            }
            _ => self.offset(&self.origin(space), &self.operand(address)),
        }
    }

    pub(super) fn parameter(&self, offset: u32, ty: &str) -> Operand {
        let pointer = self.offset(&self.origin(Space::Parameter), &literal("i32", offset));
        let align = 1 << (offset | 16).trailing_zeros();
        self.emit(ty, format_args!("load {ty}, {pointer}, align {align}, !invariant.load !0"))
    }

    pub(super) fn memory(&self, inst: &Inst, args: &[Operand]) -> Operand {
        let ty = &type_name(inst.ty);
        let pointer = |space| {
            let address = inst.args[inst.op.address_index()];
            self.overflowing(space, address).unwrap_or_else(|| self.pointer(space, address))
        };
        // Nothing wider than 64 bits is atomic, but a volatile access also goes past the caches.
        let ordering = |order, ty: Type| match order {
            Order::Relaxed(_) if ty.bits() > 64 => (" volatile", String::new()),
            Order::Relaxed(scope) => self.relaxed(scope),
            Order::Apart => (" volatile", String::new()),
            Order::Weak | Order::Invariant => ("", String::new()),
        };
        let bytes = |ty: Type| ty.bits() / 8;
        match inst.op {
            Op::Parameter(offset) => self.parameter(offset, ty),
            Op::Load(space, order) => {
                let (kind, scope) = ordering(order, inst.ty);
                // Programs write to what they have promised only to read, which works so long as the load stays first.
                let is_constant = matches!(space, Space::Constant | Space::Parameter) || !self.is_amd();
                let invariant =
                    if order == Order::Invariant && is_constant { ", !invariant.load !0" } else { "" };
                self.emit(
                    ty,
                    format_args!(
                        "load{kind} {ty}, {}{scope}, align {}{invariant}",
                        pointer(space),
                        bytes(inst.ty)
                    ),
                )
            }
            Op::Store(space, order) => {
                let stored = self.function[inst.args[2]].ty;
                let (kind, scope) = ordering(order, stored);
                self.emit(
                    ty,
                    format_args!(
                        "store{kind} {}, {}{scope}, align {}",
                        args[2],
                        pointer(space),
                        bytes(stored)
                    ),
                )
            }
            Op::Atomic(AtomicOp::FloatAdd, space, scope) => {
                let (term, scope) = (self.cast("bitcast", &args[1], "float"), self.scope(scope));
                let hints = self.atomic_hints(AtomicOp::FloatAdd);
                let add = format_args!("atomicrmw fadd {}, {term}{scope} monotonic{hints}", pointer(space));
                self.cast("bitcast", &self.emit("float", add), ty)
            }
            Op::Atomic(op, space, scope) => self.emit(
                ty,
                format_args!(
                    "atomicrmw {} {}, {}{} monotonic{}",
                    atomic_name(op),
                    pointer(space),
                    // LLVM would turn an addition of zero into an `or`, which does not reach the host's memory.
                    if op == AtomicOp::Add && space != Space::Shared {
                        self.opaque(&args[1])
                    } else {
                        args[1].clone()
                    },
                    self.scope(scope),
                    self.atomic_hints(op)
                ),
            ),
            Op::CompareSwap(space, scope) => {
                let swap = format!(
                    "cmpxchg {}, {}, {}{} monotonic monotonic",
                    pointer(space),
                    args[1],
                    args[2],
                    self.scope(scope)
                );
                self.emit(ty, format_args!("extractvalue {}, 0", self.emit(&format!("{{ {ty}, i1 }}"), swap)))
            }
            Op::Fence(fence, scope) => {
                let ordering = match fence {
                    Fence::Acquire => "acquire",
                    Fence::AcquireRelease => "acq_rel",
                    Fence::Sequential => "seq_cst",
                };
                if self.is_amd() && fence != Fence::Acquire && scope != Scope::Warp {
                    self.call("void", "@redden.drain", &[]);
                }
                self.fence(ordering, scope)
            }
            op => unreachable!("{op:?} is not an operation on memory"),
        }
    }

    pub(super) fn special(&self, special: Special) -> Operand {
        let global = |global: Global| {
            self.globals.borrow_mut().insert(global);
            literal("ptr addrspace(1)", global.name(self.unit))
        };
        let address = |pointer: Operand| self.cast("ptrtoint", &pointer, "i64");
        let flat = |pointer: Operand| address(self.cast("addrspacecast", &pointer, "ptr"));
        let filled = |pointer: Operand| {
            self.emit("i64", format_args!("load i64, {pointer}, align 8, !invariant.load !0"))
        };
        let along =
            |name: &str, axis: u8| self.call("i32", &format!("@redden.{name}"), &[literal("i32", axis)]);
        if let Some(value) = self.special_of_piece(special) {
            return value;
        }
        match special {
            Special::ThreadId(axis) => along("thread_id", axis),
            Special::BlockId(axis) => along("block_id", axis),
            Special::BlockDim(axis) => along("block_dim", axis),
            Special::GridDim(axis) => along("grid_dim", axis),
            Special::LaneId => self.call("i32", "@redden.lane_id", &[]),
            Special::DynamicSharedBytes => self.call("i32", "@redden.dynamic_shared_bytes", &[]),
            Special::Parameters => flat(self.origin(Space::Parameter)),
            Special::LocalWindow => flat(self.origin(Space::Local)),
            Special::SharedWindow => {
                let start = flat(literal("ptr addrspace(3)", self.shared_name()));
                self.binary("add", &start, &literal("i64", self.kernel.layout.shared_bias))
            }
            Special::Segment(index) if self.options.data == Data::Embedded => {
                address(global(Global::Segment(index)))
            }
            Special::Segment(index) => {
                filled(self.offset(&global(Global::Segments), &literal("i32", 8 * index)))
            }
            Special::Literals(function) if self.unit.functions[function as usize].literals.is_empty() => {
                address(global(Global::MissingLiterals(function)))
            }
            Special::Literals(function) => address(global(Global::Literals(function))),
            Special::MissingBank(bank) => address(global(Global::MissingBank(bank))),
            Special::Zeros => address(global(Global::Zeros)),
            Special::Services => filled(global(Global::Services)),
            Special::Multiprocessor | Special::WarpSlot => unreachable!("the passes leave no {special:?}"),
        }
    }
}

fn atomic_name(op: AtomicOp) -> &'static str {
    ["add", "min", "max", "umin", "umax", "uinc_wrap", "udec_wrap", "and", "or", "xor", "xchg", "fadd"]
        [op as usize]
}
