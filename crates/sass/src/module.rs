//! One unit of device code: its functions, its data, and what a listing left out.

use crate::{Arch, Disassembler, Error, Instruction, Label, Place};
use crate::{bind, object::Named, source::Source};
use std::{collections::HashMap, fmt, sync::OnceLock};

/// Position in [`Module::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

/// Position in [`Module::segments`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SegmentId(pub u32);

/// What one cubin or listing holds. Everything but [`Module::code`] is cheap.
#[derive(Debug)]
pub struct Module {
    /// The input's name, for messages.
    pub name: String,
    pub arch: Arch,
    /// 80 if it was compiled from compute_80.
    pub virtual_arch: u32,
    pub functions: Vec<Function>,
    pub segments: Vec<Segment>,
    pub symbols: Vec<Symbol>,
    /// Texture and surface references, which the host binds by name.
    pub references: Vec<(String, ImageKind)>,
    /// The cubin or listing itself.
    pub(crate) image: Vec<u8>,
    pub(crate) names: HashMap<String, Named>,
    pub(crate) source: Source,
    pub(crate) code: Vec<OnceLock<Result<Code, Error>>>,
}

/// A kernel, or a device function with a section of its own (`-G`, `-rdc`). Other device functions are
/// [`Subroutine`]s within each kernel that calls them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: String,
    pub is_kernel: bool,
    /// A made-up address below 4 GiB for the first instruction, the same in every engine.
    pub address: u64,
    /// Bytes of code.
    pub size: u32,
    pub parameters: Vec<Parameter>,
    /// The references whose handles are the last parameters. The driver supplies those, and not the caller.
    pub references: Vec<String>,
    /// As stated, or 0. Use [`Module::parameter_base`].
    pub parameter_base: u32,
    /// Static shared memory, from [`Arch::shared_base`]; dynamic shared memory follows at the next multiple of 16.
    pub shared_bytes: u32,
    /// The function's own stack frame.
    pub frame_bytes: u32,
    /// The stack that it needs with its callees. `None` if that has no known bound, as with recursion.
    pub stack_bytes: Option<u32>,
    pub registers: u32,
    /// `__launch_bounds__`, or PTX's `.maxntid` multiplied out.
    pub max_threads: Option<u32>,
    /// PTX's `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    /// How many of the block's 16 barriers it uses.
    pub barriers: u32,
    /// Constant bank 2 (literals, jump tables), with code addresses filled in. Once code is linked, device
    /// functions have none, and read that of the kernel that was launched.
    pub constants: Vec<u8>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// From [`Arch::parameter_base`].
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageKind {
    Texture,
    Surface,
}

/// Something that a code-only listing does not say. It prints as a warning with its remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// The code uses shared memory, and `shared_bytes` is 0 for want of the size.
    SharedSize,
    /// The code reads this constant bank (2, 3 or 4), whose contents are missing.
    ConstantBank(u8),
    /// `parameters` come from the code's reads alone, so their boundaries and the total are uncertain.
    Parameters,
}

/// A function's instructions: the one at byte offset `16 * i` is `instructions[i]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// In order of address.
    pub subroutines: Vec<Subroutine>,
}

/// A device function or compiler helper within another function's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subroutine {
    /// Such as `$__internal_0_$__cuda_sm20_div_rn_f64_full`; empty if the input omits it.
    pub name: String,
    pub entry: Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SegmentKind {
    /// Bank 3 holds `__constant__` variables, and bank 4 the addresses of everything else.
    Constant { bank: u8 },
    /// `__device__` and `__managed__` variables, and string literals.
    Global,
}

/// Data that the loader places in device memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub name: String,
    pub kind: SegmentKind,
    pub size: u64,
    pub align: u64,
    /// The first bytes; the rest are zero.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// A variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub segment: SegmentId,
    pub offset: u64,
    pub size: u64,
    pub managed: bool,
}

impl Symbol {
    /// Whether it is a string that the compiler named, such as `$str$1`, and so no host can.
    pub fn is_literal(&self) -> bool {
        self.name.starts_with('$')
    }
}

/// Eight bytes of a segment that the loader overwrites with an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub target: RelocationTarget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocationTarget {
    /// The generic address of a place in a segment: a symbol plus its addend.
    Data { segment: SegmentId, offset: i64 },
    /// [`Function::address`] plus `offset`.
    Code { function: FunctionId, offset: u32 },
    /// [`External::address`].
    External(External),
}

/// A function that the driver supplies. Arguments start at R4, and the result is in R4 and R5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum External {
    Vprintf,
    Malloc,
    Free,
    AssertFail,
    /// Sets the condition of a graph's conditional node.
    SetCondition,
    /// Any other, such as those of dynamic parallelism. A call to it must be refused.
    Unsupported,
}

impl External {
    pub const ALL: [Self; 6] =
        [Self::Vprintf, Self::Malloc, Self::Free, Self::AssertFail, Self::SetCondition, Self::Unsupported];

    pub fn name(self) -> &'static str {
        match self {
            Self::Vprintf => "vprintf",
            Self::SetCondition => "cudaGraphSetConditional",
            Self::Malloc => "malloc",
            Self::Free => "free",
            Self::AssertFail => "__assertfail",
            Self::Unsupported => "an undefined symbol",
        }
    }

    /// A made-up address, below that of every function.
    pub fn address(self) -> u64 {
        0x100 * (self as u64 + 1)
    }

    pub fn at(address: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|external| external.address() == address)
    }
}

impl Function {
    /// Bytes from the first parameter to the end of the last.
    pub fn parameter_bytes(&self) -> u32 {
        self.parameters
            .iter()
            .map(|parameter| parameter.offset.saturating_add(parameter.size))
            .max()
            .unwrap_or(0)
    }

    /// The name as C++ writes it, or as it is if it is not mangled.
    pub fn demangled_name(&self) -> String {
        /// A short name can stand for an exponentially long one, so writing stops at a limit.
        struct Bounded(String);
        impl fmt::Write for Bounded {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.push_str(text);
                if self.0.len() > 1 << 18 { Err(fmt::Error) } else { Ok(()) }
            }
        }
        let mut demangled = Bounded(String::new());
        let symbol =
            self.name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(&self.name).ok()).flatten();
        match symbol.map(|symbol| symbol.structured_demangle(&mut demangled, &Default::default())) {
            Some(Ok(())) => demangled.0,
            _ => self.name.clone(),
        }
    }
}

impl Module {
    /// Where a kernel's parameters start in constant bank 0. Before sm_90, more than 4 KiB of them lie further on.
    pub fn parameter_base(&self, kernel: FunctionId) -> u32 {
        self.arch.parameter_base().max(self.function(kernel).parameter_base & !3)
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    pub fn segment(&self, id: SegmentId) -> &Segment {
        &self.segments[id.0 as usize]
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    pub fn kernels(&self) -> impl Iterator<Item = FunctionId> {
        self.function_ids().filter(|&id| self.function(id).is_kernel)
    }

    /// Whether any function may call one of the driver's.
    pub fn mentions(&self, external: External) -> bool {
        self.names.contains_key(external.name())
    }

    pub fn find_function(&self, name: &str) -> Option<FunctionId> {
        self.function_ids().find(|&id| self.function(id).name == name)
    }

    pub fn find_symbol(&self, name: &str) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| symbol.name == name)
    }

    /// The segment that holds constant bank 3 or 4.
    pub fn constant_bank(&self, bank: u8) -> Option<SegmentId> {
        let position =
            self.segments.iter().position(|segment| segment.kind == SegmentKind::Constant { bank });
        position.map(|index| SegmentId(index as u32))
    }

    /// The instruction at an absolute code address.
    pub fn code_at(&self, address: u64) -> Option<(FunctionId, Label)> {
        let index = self.functions.partition_point(|function| function.address <= address).checked_sub(1)?;
        let offset = u32::try_from(address - self.functions[index].address).ok()?;
        (offset < self.functions[index].size && offset.is_multiple_of(crate::INSTRUCTION_BYTES))
            .then_some((FunctionId(index as u32), Label(offset)))
    }

    /// The value of a relocation, given the address of each segment.
    pub fn resolve(&self, target: RelocationTarget, segment_address: impl FnOnce(SegmentId) -> u64) -> u64 {
        match target {
            RelocationTarget::Data { segment, offset } => {
                segment_address(segment).wrapping_add_signed(offset)
            }
            RelocationTarget::Code { function, offset } => {
                self.function(function).address + u64::from(offset)
            }
            RelocationTarget::External(external) => external.address(),
        }
    }

    /// The bytes of the cubin or listing, from which all else follows: a key for caches.
    pub fn image(&self) -> &[u8] {
        &self.image
    }

    /// A function's typed instructions, disassembled on first use. An error spoils only that function.
    pub fn code(&self, id: FunctionId) -> Result<&Code, Error> {
        let code =
            self.code[id.0 as usize].get_or_init(|| bind::function(self, id, &*self.source.text(self, id)?));
        code.as_ref().map_err(Clone::clone)
    }

    /// A function's labels and instructions in nvdisasm's syntax, whether or not redden knows their meaning.
    pub fn listing(&self, id: FunctionId) -> Result<String, Error> {
        Ok(self.source.text(self, id)?.to_string())
    }

    /// As [`Self::listing`], from one disassembler alone, so that the two can be compared.
    pub fn listing_by(&self, disassembler: Disassembler, id: FunctionId) -> Result<String, Error> {
        Ok(self.source.text_by(disassembler, self, id)?.to_string())
    }

    /// An error about a function as a whole.
    pub fn error_in(&self, id: FunctionId, message: impl Into<String>) -> Error {
        let function = Some(self.function(id).name.clone());
        Error {
            place: Box::new(Place { file: self.name.clone(), function, ..Place::default() }),
            message: message.into(),
        }
    }

    /// An error that points at an instruction, for an engine that cannot carry it out.
    pub fn error_at(&self, id: FunctionId, instruction: &Instruction, message: impl Into<String>) -> Error {
        let place = Place {
            file: self.name.clone(),
            line: instruction.line,
            function: Some(self.function(id).name.clone()),
            offset: Some(instruction.offset),
            text: Some(instruction.text.to_string()),
        };
        Error { place: Box::new(place), message: message.into() }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SharedSize => write!(f, "the listing does not give the size of static shared memory")?,
            Self::ConstantBank(bank) => {
                write!(f, "the listing does not give the contents of constant bank {bank}")?
            }
            Self::Parameters => write!(f, "the parameters are inferred from the code's reads")?,
        }
        write!(f, "; to supply that, use the cubin, or the output of nvdisasm without -c")
    }
}
