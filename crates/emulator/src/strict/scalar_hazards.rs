//! Once RDNA4's vector ALU has read a pair of scalar registers, what is written to them later must be awaited with
//! `s_wait_alu` before an ALU reads it.

use crate::Violation;
use crate::isa::usage::{Slots, Usage};
use crate::isa::{CrossLane, Op, Space, System, sgpr};

/// A bit for each scalar register.
type Set = u128;

const VCC: Set = 3 << sgpr::VCC;
/// M0 and EXEC lie above.
const ORDINARY: Set = (1 << (sgpr::VCC + 2)) - 1;
const EVEN: Set = Set::MAX / 3;

#[derive(Default)]
pub struct ScalarHazards {
    read_by_vector: Set,
    written_by_scalar: Set,
    written_by_vector: Set,
}

fn set(slots: &Slots) -> Set {
    let numbers = slots.0.iter().filter_map(|slot| slot.sgpr());
    numbers.fold(0, |set, number| set | Set::checked_shl(1, number.into()).unwrap_or(0)) & ORDINARY
}

impl ScalarHazards {
    pub fn issue(&mut self, op: &Op, usage: &Usage) -> Result<(), Violation> {
        let is_vector = match op {
            Op::Wait(wait) => {
                let awaited = |is: bool, set: Set| if is { set } else { 0 };
                self.written_by_scalar &= !awaited(wait.alu.scalar_results, ORDINARY);
                self.written_by_vector &=
                    !awaited(wait.alu.vector_scalars, !VCC) & !awaited(wait.alu.vector_vcc, VCC);
                return Ok(());
            }
            // Memory instructions wait by themselves.
            Op::ScalarLoad(_) | Op::Invalidate(_) => return self.clear(),
            Op::Transfer(transfer) if transfer.space != Space::Lds => return self.clear(),
            Op::CrossLane(CrossLane::Swizzle { .. } | CrossLane::Permute { .. }) => return Ok(()),
            Op::Vector(_) | Op::Pair(_) | Op::CrossLane(_) | Op::Matrix(_) => true,
            Op::Scalar(_)
            | Op::System(System::Get { .. } | System::GetPc { .. } | System::SetMode { .. }) => false,
            _ => return Ok(()),
        };
        let reads = set(&usage.reads);
        // A scalar instruction waits for the vector ALU's results of the kind that it reads.
        for kind in [VCC, !VCC].into_iter().filter(|kind| !is_vector && reads & kind != 0) {
            self.written_by_vector &= !kind;
        }
        if reads & (self.written_by_scalar | self.written_by_vector) != 0 {
            return Err(Violation::Hazard("a scalar register is read too soon, without s_wait_alu"));
        }
        if is_vector {
            self.read_by_vector |= ((reads | reads >> 1) & EVEN) * 3;
        }
        let writes = set(&usage.writes) & self.read_by_vector;
        let (own, other) = match is_vector {
            true => (&mut self.written_by_vector, &mut self.written_by_scalar),
            false => (&mut self.written_by_scalar, &mut self.written_by_vector),
        };
        *own |= writes;
        *other &= !(if writes & VCC != 0 { VCC } else { 0 });
        Ok(())
    }

    fn clear(&mut self) -> Result<(), Violation> {
        (self.written_by_scalar, self.written_by_vector) = (0, 0);
        Ok(())
    }
}
