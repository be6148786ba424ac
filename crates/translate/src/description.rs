//! What the LLVM writer needs beside the IR: a kernel's interface, and its module's data. Any front end could give these.

pub(crate) struct Kernel<'a> {
    /// Its place among the unit's functions.
    pub number: u32,
    pub name: &'a str,
    pub parameters: Vec<Parameter>,
    /// The bytes of static shared memory, which start at the address `shared_base`.
    pub shared_bytes: u32,
    pub shared_base: u32,
    /// How many the original has for each thread. That bounds the blocks that a program can launch.
    pub registers: u32,
    pub max_threads: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub offset: u32,
    pub size: u32,
}

impl Kernel<'_> {
    pub fn parameter_bytes(&self) -> u32 {
        self.parameters
            .iter()
            .map(|parameter| parameter.offset.saturating_add(parameter.size))
            .max()
            .unwrap_or(0)
    }
}

/// The data of one module.
pub(crate) struct Unit<'a> {
    /// Tells apart the modules of one output.
    pub number: usize,
    pub functions: Vec<Function<'a>>,
    pub segments: Vec<Segment<'a>>,
    /// Those that a host may ask for by name.
    pub variables: Vec<Variable<'a>>,
}

pub(crate) struct Function<'a> {
    pub name: &'a str,
    /// Its own constant data. Empty if the input lacks it.
    pub literals: &'a [u8],
}

pub(crate) struct Segment<'a> {
    pub size: u64,
    pub align: u64,
    /// The first bytes; the rest are zero.
    pub bytes: &'a [u8],
    /// Eight bytes at each offset hold an address.
    pub addresses: Vec<(u64, Address)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Address {
    Data {
        segment: u32,
        offset: i64,
    },
    /// Code has made-up addresses, which are known already.
    Fixed(u64),
}

pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub segment: u32,
    pub offset: u64,
    pub size: u64,
}
