//! What the lanes of a warp, or the threads of a block, do together.

use super::function::{Operand, Writer, int_name, literal};
use super::kernel::is_hardware_barrier;
use crate::ir::{Barrier, Collective, Inst, IntOp, Op, Special};

/// The lanes among which DPP moves values.
const ROW_LANES: u64 = 16;
/// The DPP control by which each lane reads the one whose number differs by a mask, which is added to this.
const ROW_XMASK: u64 = 0x160;

impl Writer<'_> {
    /// The first of `args` is the mask of the members.
    pub(super) fn collective(&self, kind: Collective, syncs: bool, inst: &Inst, args: &[Operand]) -> Operand {
        let mut args = args.to_vec();
        // PTX waits for every lane that it is given.
        if !self.is_amd() && !syncs {
            args[0] = self.binary("and", &args[0], &self.call("i32", "@llvm.nvvm.activemask", &[]));
        }
        match kind {
            Collective::WarpSync => self.call("void", "@llvm.nvvm.bar.warp.sync", &args),
            Collective::Shuffle(_) => self.shuffle(inst, &args),
            Collective::Ballot => self.call("i32", "@redden.ballot", &args),
            Collective::Match => self.call("i32", "@redden.match", &args),
            Collective::Reduce(op) => self.reduce(op, &args[0], &args[1]),
            Collective::Barrier(kind) => self.barrier(kind, inst, &args[1..]),
            Collective::Wmma(kind) => self.wmma(kind, &args[1..]),
            Collective::Converge | Collective::Mma(_) => {
                unreachable!("the passes leave no {kind:?}")
            }
        }
    }

    fn shuffle(&self, inst: &Inst, args: &[Operand]) -> Operand {
        let (function, lane) = (self.function, &self.function[inst.args[2]]);
        let is_butterfly =
            lane.op == Op::Int(IntOp::Xor) && function[lane.args[0]].op == Op::Special(Special::LaneId);
        match lane.args.get(1).and_then(|&mask| function.constant(mask)) {
            // Within a row, an operand modifier does it without going through LDS. `v_permlanex16` would do it between
            // rows, but LLVM 19 sinks that into branches where the lanes that it reads are inactive.
            Some(mask @ ..ROW_LANES) if is_butterfly && self.is_amd() => {
                self.move_by_dpp(&args[1], ROW_XMASK + mask)
            }
            _ if matches!(lane.op, Op::Const(..32)) && self.is_amd() => {
                self.call("i32", "@llvm.amdgcn.readlane.i32", &args[1..])
            }
            _ => self.call("i32", "@redden.shuffle", args),
        }
    }

    fn move_by_dpp(&self, value: &Operand, control: u64) -> Operand {
        let [old, control, all_rows, all_banks] = [0, control, 15, 15].map(|number| literal("i32", number));
        let args = [old, value.clone(), control, all_rows, all_banks, literal("i1", true)];
        self.call("i32", "@llvm.amdgcn.update.dpp.i32", &args)
    }

    fn reduce(&self, op: IntOp, members: &Operand, value: &Operand) -> Operand {
        if !self.is_amd() {
            let name = format!("@llvm.nvvm.redux.sync.{}", int_name(op).trim_start_matches('s'));
            return self.call("i32", &name, &[value.clone(), members.clone()]);
        }
        let identity = match op {
            IntOp::And | IntOp::Umin => -1,
            IntOp::Smin => i32::MAX,
            IntOp::Smax => i32::MIN,
            _ => 0,
        };
        let combine = literal("ptr", format!("@redden.{}", int_name(op)));
        self.call(
            "i32",
            "@redden.reduce",
            &[members.clone(), value.clone(), combine, literal("i32", identity)],
        )
    }

    /// `args` are the barrier's number, its threads and a condition.
    fn barrier(&self, kind: Barrier, inst: &Inst, args: &[Operand]) -> Operand {
        if is_hardware_barrier(self.function, kind, inst) {
            let name = if kind == Barrier::SharedOnly { "@redden.barrier.shared" } else { "@redden.barrier" };
            return self.call("i32", name, &args[..1]);
        }
        let (name, args) = match kind {
            Barrier::Wait | Barrier::SharedOnly => ("@redden.barrier.wait", &args[..2]),
            Barrier::Arrive => ("@redden.barrier.arrive", &args[..2]),
            Barrier::Count => ("@redden.barrier.count", args),
        };
        self.call("i32", name, &[&[self.barriers()], args].concat())
    }

    /// Where the barriers that are kept in software lie.
    pub(super) fn barriers(&self) -> Operand {
        literal("ptr addrspace(3)", self.shared_name())
    }
}
