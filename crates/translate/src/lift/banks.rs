//! Reads of constant banks become what the banks hold: parameters, the launch's shape, literals and addresses.

use super::operands::relocated;
use crate::ir::{
    Builder, ConstantBanks, Function, IntOp, LOCAL_WINDOW, Op, Order, SHARED_WINDOW, Space, Special, Type,
    Value, rewrite,
};
use redden_sass::{DriverWord, Error, FunctionId, Half, Label, Module};
use redden_services::block;

pub(crate) struct Banks<'m> {
    pub module: &'m Module,
    pub kernel: FunctionId,
    /// What each [`Op::Refuse`] stands for.
    pub refusals: Vec<Error>,
}

impl ConstantBanks for Banks<'_> {
    fn read_known(&self, function: &mut Function) -> bool {
        let mut found = false;
        rewrite(function, |inst| {
            let Op::LoadBank { bank, .. } = inst.op else { return None };
            let offset = inst.args[0].constant()? as u32;
            let word = |at| self.word(inst.builder, bank, at);
            let words =
                (0..inst.ty.bits().div_ceil(32)).map(|index| word((offset & !3).checked_add(4 * index)?));
            let words: Vec<_> = words.collect::<Option<_>>()?;
            found = true;
            Some(match words[..] {
                [word] => (word >> u64::from(offset % 4 * 8)).to(inst.ty),
                _ => Value::gather(&words),
            })
        });
        found
    }

    fn load_rest(&mut self, function: &mut Function) {
        rewrite(function, |inst| {
            let Op::LoadBank { bank, function, at } = inst.op else { return None };
            let function = FunctionId(function);
            Some(self.load(bank, inst.args[0], inst.ty).unwrap_or_else(|why| {
                let instruction =
                    self.module.code(function).map(|code| &code.instructions[Label(at).index()]);
                inst.builder.effect(Op::Refuse(self.refusals.len() as u32), &[]);
                self.refusals.push(
                    instruction.map_or_else(|error| error, |at| self.module.error_at(function, at, why)),
                );
                inst.builder.undefined(inst.ty)
            }))
        });
    }
}

impl Banks<'_> {
    fn word<'b>(&self, b: &'b Builder, bank: u8, offset: u32) -> Option<Value<'b>> {
        let module = self.module;
        match bank {
            0 => match offset.checked_sub(module.parameter_base(self.kernel)) {
                None => self.driver_word(b, module.arch.driver_word(offset)?),
                // A wide read may take in what lies just past the last parameter.
                Some(at) => (at < module.function(self.kernel).parameter_bytes().next_multiple_of(16))
                    .then(|| b.emit(Op::Parameter(at), Type::I32, &[])),
            },
            2 => {
                let bytes = module.function(self.kernel).constants.get(offset as usize..)?.first_chunk()?;
                Some(b.word(u32::from_le_bytes(*bytes)))
            }
            4 => {
                let relocations = &module.segment(module.constant_bank(4)?).relocations;
                let found =
                    relocations.iter().find(|relocation| relocation.offset == u64::from(offset & !7))?;
                Some(relocated(b, module, found.target).words()[offset as usize / 4 % 2])
            }
            _ => None,
        }
    }

    fn driver_word<'b>(&self, b: &'b Builder, word: DriverWord) -> Option<Value<'b>> {
        let arch = self.module.arch;
        let half = |value: Value<'b>, half| if half == Half::High { value.high() } else { value.low() };
        let window = |high: u32| b.word(0).pair(b.word(high));
        let parameters = || {
            b.function_mut().traits.exposes_parameters = true;
            b.special(Special::Parameters)
        };
        // The system's share lies just below the kernel's own, even where that makes its offset negative.
        let reserved_end = || {
            b.function_mut().traits.reserved_shared = arch.reserved_shared();
            b.word(arch.shared_base())
        };
        let service = |field: u64| {
            b.emit(
                Op::Load(Space::Constant, Order::Invariant),
                Type::I64,
                &[b.truth(true), b.special(Special::Services) + field],
            )
        };
        Some(match word {
            DriverWord::BlockDim(axis) => b.special(Special::BlockDim(axis as u8)),
            DriverWord::GridDim(axis) => b.special(Special::GridDim(axis as u8)),
            DriverWord::SharedWindow(which) => {
                b.function_mut().traits.exposes_shared = true;
                half(window(SHARED_WINDOW), which)
            }
            DriverWord::LocalWindow(which) => {
                b.function_mut().traits.exposes_local = true;
                half(window(LOCAL_WINDOW), which)
            }
            DriverWord::ConstantWindow(which) => half(self.place(b, 3).0, which),
            DriverWord::Bank0Window(which) => {
                half(parameters() - u64::from(self.module.parameter_base(self.kernel)), which)
            }
            DriverWord::ParameterWindow(which) => half(parameters(), which),
            DriverWord::StackPointer => {
                let size = b.function().traits.stack_bytes;
                b.word(size)
            }
            DriverWord::Descriptor(_) => b.word(0),
            DriverWord::DynamicSharedSize => b.special(Special::DynamicSharedBytes),
            DriverWord::ReservedSharedSize => b.word(arch.reserved_shared()),
            DriverWord::ReservedSharedEnd => reserved_end(),
            DriverWord::ReservedSharedScratch => reserved_end() - u64::from(arch.reserved_shared()),
            DriverWord::GridWorkspace(which) => half(service(block::GRID_WORKSPACE), which),
            DriverWord::AliasFenceScope => b.word(0),
            DriverWord::MultiprocessorCount => service(block::MULTIPROCESSORS).low().int(IntOp::Umax, 1),
            DriverWord::GridId(_) => return None,
        })
    }

    /// A bank's address, and its size if it is there at all.
    fn place<'b>(&self, b: &'b Builder, bank: u8) -> (Value<'b>, Option<u64>) {
        let literals = self.module.function(self.kernel).constants.len() as u64;
        match self.module.constant_bank(bank) {
            _ if bank == 2 => {
                (b.special(Special::Literals(self.kernel.0)), (literals > 0).then_some(literals))
            }
            Some(id) => (b.special(Special::Segment(id.0)), Some(self.module.segment(id).size)),
            None => (b.special(Special::MissingBank(bank)), None),
        }
    }

    fn load<'b>(&self, bank: u8, offset: Value<'b>, ty: Type) -> Result<Value<'b>, String> {
        let (b, bytes) = (offset.builder, u64::from(ty.bits() / 8));
        let load = |space, address| b.emit(Op::Load(space, Order::Invariant), ty, &[b.truth(true), address]);
        // Reading past a bank's end does not fault, and ptxas does it ahead of the test that would forbid it.
        let within = |offset: Value<'b>, size: u64| offset.umin(size.saturating_sub(1) / bytes * bytes);
        match (bank, offset.constant()) {
            (0, Some(offset)) => {
                Err(format!("redden cannot supply the word at {offset:#x} of constant bank 0"))
            }
            (0, None) => {
                let size = self.module.function(self.kernel).parameter_bytes().next_multiple_of(4);
                let offset = offset - u64::from(self.module.parameter_base(self.kernel));
                let inferred = self.module.function(self.kernel).gaps.contains(&redden_sass::Gap::Parameters);
                Ok(load(Space::Parameter, if inferred { offset } else { within(offset, size.into()) }))
            }
            (2..=4, _) => {
                let (start, size) = self.place(b, bank);
                Ok(load(
                    Space::Constant,
                    start + size.map_or(offset, |size| within(offset, size)).to(Type::I64),
                ))
            }
            _ => Err(format!("constant bank {bank} belongs to NVIDIA's driver")),
        }
    }
}
