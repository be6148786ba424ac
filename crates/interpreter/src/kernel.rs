//! What all the threads of a launch share: its shape, its address windows and constant bank 0.

use crate::multiprocessors::Multiprocessors;
use crate::{Error, Fault, FaultKind, Launch, Options, Site};
use redden_memory::Memory;
use redden_sass::{Axis, DriverWord, Half, Label};

/// The high words of the generic addresses that are not global. No host address has them.
pub const SHARED_WINDOW: u32 = 0x1_0000;
pub const LOCAL_WINDOW: u32 = 0x2_0000;
pub const BANK0_WINDOW: u32 = 0x3_0000;

/// The first value of R1. The stack grows down from it.
pub const STACK_TOP: u32 = 0xff_fc00;
const MOST_STACK_BYTES: u32 = 512 << 10;
const MOST_THREADS: u64 = 1024;
const MOST_SHARED_BYTES: u64 = 227 << 10;
const MOST_PARAMETER_BYTES: u32 = 32 << 10;
/// Hardware gives a block its shared memory in these units, and faults only beyond them.
const SHARED_GRANULE: u32 = 128;
/// From sm_80 each block has this much more shared memory, for the system's use.
const RESERVED_SHARED_BYTES: u32 = 1024;

pub struct Kernel<'a> {
    pub launch: Launch<'a>,
    pub options: Options,
    pub memory: &'a Memory,
    pub threads: u32,
    pub blocks: u64,
    /// All of a block's shared memory, the reserved part included.
    pub shared_bytes: u32,
    pub stack_bytes: u32,
    pub multiprocessors: Multiprocessors,
    /// Constant bank 0, by words; `None` is a word of the driver's whose meaning is unknown.
    pub bank0: Vec<Option<u32>>,
}

/// Whether a number is a generic address of shared or local memory or of a parameter. Other engines use others.
pub fn is_window_address(value: u64) -> bool {
    [SHARED_WINDOW, LOCAL_WINDOW, BANK0_WINDOW].contains(&((value >> 32) as u32)) && (value as u32) < 1 << 24
}

pub fn half_of(value: u64, half: Half) -> u32 {
    match half {
        Half::Low => value as u32,
        Half::High => (value >> 32) as u32,
    }
}

pub fn along(extent: [u32; 3], axis: Axis) -> u32 {
    extent[axis as usize]
}

/// The coordinates of the `index`th point of a box, with x varying fastest.
pub fn coordinates(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (u64::from(x), u64::from(y));
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}

fn volume(extent: [u32; 3]) -> Option<u64> {
    extent.iter().try_fold(1u64, |volume, &side| volume.checked_mul(side.into())).filter(|&volume| volume > 0)
}

impl<'a> Kernel<'a> {
    pub fn new(launch: Launch<'a>, memory: &'a Memory, options: Options) -> Result<Self, Error> {
        let Launch { module, grid, block, .. } = launch;
        let function = module.function(launch.kernel);
        let refuse = |reason: String| Error::Launch { kernel: function.name.clone(), reason };

        let threads = volume(block).filter(|&threads| threads <= MOST_THREADS);
        let threads = threads
            .ok_or_else(|| refuse(format!("a block of {block:?} must have 1 to {MOST_THREADS} threads")))?;
        let blocks =
            volume(grid).ok_or_else(|| refuse(format!("a grid of {grid:?} is empty or too large")))?;
        let (given, needed) = (launch.parameters.len(), function.parameter_bytes());
        if given < needed as usize || needed > MOST_PARAMETER_BYTES {
            return Err(refuse(format!("it takes {needed} bytes of parameters, and was given {given}")));
        }
        let (given, needed) = (launch.segments.len(), module.segments.len());
        if given != needed {
            return Err(refuse(format!("its module has {needed} segments, and {given} were placed")));
        }
        let shared = u64::from(function.shared_bytes).next_multiple_of(16) + u64::from(launch.dynamic_shared);
        if shared > MOST_SHARED_BYTES {
            return Err(refuse(format!("{shared} bytes of shared memory are more than {MOST_SHARED_BYTES}")));
        }
        let mut workspace = [0; 8];
        if launch.cooperative {
            memory
                .read(launch.services.wrapping_add(redden_services::block::GRID_WORKSPACE), &mut workspace)
                .map_err(|error| refuse(format!("a cooperative launch needs a services block: {error}")))?;
        }

        let known_stack = function.stack_bytes.unwrap_or(function.frame_bytes);
        let mut kernel = Self {
            launch,
            options,
            memory,
            threads: threads as u32,
            blocks: options.sample.map_or(blocks, |sample| sample.chunk_by(u64::eq).count() as u64),
            shared_bytes: (shared as u32).next_multiple_of(SHARED_GRANULE),
            stack_bytes: known_stack.saturating_add(options.spare_stack).min(MOST_STACK_BYTES),
            multiprocessors: Multiprocessors::new(
                options.multiprocessors,
                redden_services::usable_warp_slots(module.arch.fixed_warp_slots()),
                threads.div_ceil(32) as u32,
            ),
            bank0: Vec::new(),
        };
        kernel.shared_bytes += kernel.reserved_shared_bytes();
        kernel.bank0 = kernel.fill_bank0(u64::from_le_bytes(workspace));
        Ok(kernel)
    }

    pub fn entry(&self) -> Site {
        Site { function: self.launch.kernel, label: Label(0) }
    }

    fn reserved_shared_bytes(&self) -> u32 {
        if self.launch.module.arch.number() >= 80 { RESERVED_SHARED_BYTES } else { 0 }
    }

    fn fill_bank0(&self, workspace: u64) -> Vec<Option<u32>> {
        let arch = self.launch.module.arch;
        let mut bank = vec![None; self.launch.module.parameter_base(self.launch.kernel) as usize / 4];
        for &(offset, word) in arch.driver_words() {
            bank[offset as usize / 4] = Some(self.driver_word(word, workspace));
        }
        let parameters = self.launch.parameters.chunks(4);
        bank.extend(
            parameters.map(|bytes| Some(bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)))),
        );
        bank
    }

    fn driver_word(&self, word: DriverWord, workspace: u64) -> u32 {
        let Launch { module, segments, .. } = self.launch;
        let window = |high: u32| u64::from(high) << 32;
        // The system's part comes first where variables start above 0, and last elsewhere.
        let reserved = self.reserved_shared_bytes();
        let reserved_end = if module.arch.shared_base() > 0 { reserved } else { self.shared_bytes };
        match word {
            DriverWord::BlockDim(axis) => along(self.launch.block, axis),
            DriverWord::GridDim(axis) => along(self.launch.grid, axis),
            DriverWord::SharedWindow(half) => half_of(window(SHARED_WINDOW), half),
            DriverWord::LocalWindow(half) => half_of(window(LOCAL_WINDOW), half),
            DriverWord::Bank0Window(half) => half_of(window(BANK0_WINDOW), half),
            DriverWord::ParameterWindow(half) => {
                half_of(window(BANK0_WINDOW) + u64::from(module.parameter_base(self.launch.kernel)), half)
            }
            DriverWord::ConstantWindow(half) => {
                half_of(module.constant_bank(3).map_or(0, |segment| segments[segment.0 as usize]), half)
            }
            DriverWord::StackPointer => STACK_TOP,
            DriverWord::Descriptor(_) => 0,
            DriverWord::DynamicSharedSize => self.launch.dynamic_shared,
            DriverWord::ReservedSharedSize => reserved,
            DriverWord::ReservedSharedEnd => reserved_end,
            DriverWord::ReservedSharedScratch => reserved_end - reserved,
            DriverWord::GridWorkspace(half) => half_of(workspace, half),
            DriverWord::GridId(half) => half_of(1, half),
            DriverWord::AliasFenceScope => 0,
            DriverWord::MultiprocessorCount => self.options.multiprocessors,
        }
    }

    pub fn fault(&self, kind: FaultKind, block: [u32; 3], thread: u32, site: Site) -> Error {
        let module = self.launch.module;
        let code = module.code(site.function).ok();
        let instruction = code.and_then(|code| code.instructions.get(site.label.index()));
        Error::Fault(Box::new(Fault {
            kind,
            kernel: module.function(self.launch.kernel).name.clone(),
            block,
            thread: coordinates(thread.into(), self.launch.block),
            site,
            instruction: instruction.map_or_else(|| "no instruction".into(), ToString::to_string),
        }))
    }
}
