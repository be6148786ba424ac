//! Calls to the functions that the driver supplies, which become calls to `helpers/log.c` and `helpers/heap.c`.

use super::{Lift, Lifter};
use crate::ir::{Helper, LOCAL_WINDOW, Op, Order, SHARED_WINDOW, Space, Special, Terminator, Type, Value};
use redden_sass::{External, Reg};

/// Arguments start here, each aligned to its size, and the result comes back here.
const FIRST_ARGUMENT: Reg = Reg::R(4);

impl<'b> Lifter<'b> {
    pub(super) fn external(&self, external: External) -> Lift {
        let b = self.b;
        let argument = |index: u8| self.regs(FIRST_ARGUMENT.plus(2 * index), Type::I64);
        let flat = |address: Value<'b>| address.unary(Op::Flat, Type::I64);
        match external {
            External::Vprintf => {
                // The helper meets further pointers among the arguments, and must make them flat itself.
                let mut arguments = vec![flat(argument(0)), flat(argument(1))];
                for window in [SHARED_WINDOW, LOCAL_WINDOW] {
                    arguments.extend([b.word(window), flat(b.constant(Type::I64, u64::from(window) << 32))]);
                }
                self.write(FIRST_ARGUMENT, self.call_helper(Helper::Printf, Type::I32, &arguments));
            }
            External::Malloc => {
                self.write(FIRST_ARGUMENT, self.call_helper(Helper::Malloc, Type::I64, &[argument(0)]));
            }
            External::Free => {
                self.call_helper(Helper::Free, Type::Void, &[argument(0)]);
            }
            // The handle is the address of the condition.
            External::SetCondition => {
                let arguments = [b.truth(true), argument(0), self.reg(FIRST_ARGUMENT.plus(2))];
                b.effect(Op::Store(Space::Global, Order::Weak), &arguments);
            }
            External::AssertFail => {
                let line = self.reg(FIRST_ARGUMENT.plus(4));
                let mut arguments = vec![flat(argument(0)), flat(argument(1)), line, flat(argument(3))];
                arguments.extend((0..3).map(|axis| b.special(Special::BlockId(axis))));
                arguments.extend((0..3).map(|axis| b.special(Special::ThreadId(axis))));
                self.call_helper(Helper::Assert, Type::Void, &arguments);
                b.terminate(Terminator::Exit);
                b.enter(b.new_block());
            }
            External::Unsupported => return Err("a call to a function that the input does not define".into()),
        }
        Ok(())
    }

    /// Every helper takes the services block first.
    pub(super) fn call_helper(&self, helper: Helper, result: Type, arguments: &[Value<'b>]) -> Value<'b> {
        self.b.emit(Op::Call(helper), result, &[&[self.b.special(Special::Services)], arguments].concat())
    }
}
