//! Code, decoded once into straight runs of instructions when a wave first reaches them.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use redden_target::Family;

use super::{decode, generation};
use crate::isa::usage::Usage;
use crate::isa::{Action, CrossLane, Instruction, Op, Space, Transfer, Wait, cycles};

/// It lets a position fit a byte.
const MAX_BLOCK_LENGTH: usize = 256;
/// Jumps into the middle of a block decode it again. Once the code has been decoded this many times over,
/// blocks hold one instruction each, which keeps memory in proportion to the code.
const MAX_OVERLAP: usize = 8;

/// A code object's executable segment.
pub struct Code {
    start: u64,
    words: Vec<u32>,
    pub family: &'static Family,
    /// The block that starts at each word.
    blocks: Vec<OnceLock<Box<Block>>>,
    /// The same for blocks that end before each store.
    steps: OnceLock<Vec<OnceLock<Box<Block>>>>,
    decoded: AtomicUsize,
}

/// Instructions of which only the last can change the flow of control.
pub struct Block {
    pub instructions: Vec<Instruction>,
    /// The positions of the instructions that matter outside strict checking.
    pub effective: Vec<u8>,
    /// The address after the last.
    pub end: u64,
    pub vgprs_needed: u32,
    pub memory_instructions: u32,
    pub issue_cycles: u32,
    /// Its first instruction looks at what other waves have done. A wave can make way just before that.
    pub polls: bool,
    /// It may store to LDS, and loads nothing from there before that.
    pub writes_lds: bool,
    usage: OnceLock<Vec<Usage>>,
}

impl Code {
    pub fn new(start: u64, bytes: &[u8], family: &'static Family) -> Self {
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        Self {
            start,
            blocks: words.iter().map(|_| OnceLock::new()).collect(),
            steps: OnceLock::new(),
            words,
            family,
            decoded: AtomicUsize::new(0),
        }
    }

    /// An instruction's mnemonic as this code's assembler writes it.
    pub fn spell(&self, instruction: &Instruction) -> String {
        generation::spell(self.family.isa, instruction.mnemonic)
    }

    /// The block at an address, if that is in the code.
    #[inline]
    pub fn block(&self, address: u64) -> Option<&Block> {
        Some(
            self.blocks
                .get(self.index(address)?)?
                .get_or_init(|| Box::new(self.decode_block(address, false))),
        )
    }

    /// As much of that block as comes before its next store.
    pub fn step(&self, address: u64) -> Option<&Block> {
        let steps = self.steps.get_or_init(|| self.words.iter().map(|_| OnceLock::new()).collect());
        Some(steps.get(self.index(address)?)?.get_or_init(|| Box::new(self.decode_block(address, true))))
    }

    #[inline]
    fn index(&self, address: u64) -> Option<usize> {
        let offset = address.wrapping_sub(self.start);
        usize::try_from(offset / 4).ok().filter(|_| offset.is_multiple_of(4))
    }

    pub fn instruction(&self, address: u64) -> Instruction {
        let words = self.words.get((address.wrapping_sub(self.start) / 4) as usize..).unwrap_or_default();
        decode(words, address, self.family)
    }

    /// From the first word to the last.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        let next = |last: &Instruction| Some(self.instruction(last.address + u64::from(last.size)));
        let end = self.start + 4 * self.words.len() as u64;
        std::iter::successors(Some(self.instruction(self.start)), next).take_while(move |it| it.address < end)
    }

    fn decode_block(&self, address: u64, ends_at_store: bool) -> Block {
        let mut block = Block {
            instructions: Vec::new(),
            effective: Vec::new(),
            end: address,
            vgprs_needed: 0,
            memory_instructions: 0,
            issue_cycles: 0,
            polls: false,
            writes_lds: false,
            usage: OnceLock::new(),
        };
        let mut reads_lds = false;
        loop {
            let instruction = self.instruction(block.end);
            let op = &instruction.op;
            let is_store = matches!(op, Op::Transfer(Transfer { action: Action::Store { .. }, .. }));
            if ends_at_store && is_store && !block.instructions.is_empty() {
                break;
            }
            if matches!(op, Op::Transfer(Transfer { space: Space::Lds | Space::Flat, .. }))
                && !block.writes_lds
            {
                if is_store && reads_lds {
                    break;
                }
                (reads_lds, block.writes_lds) = (true, is_store);
            }
            if matches!(op, Op::Transfer(transfer) if transfer.polls()) {
                if !block.instructions.is_empty() {
                    break;
                }
                block.polls = true;
            }
            block.end += u64::from(instruction.size);
            block.vgprs_needed = block.vgprs_needed.max(Usage::of(op).vgprs_needed());
            block.issue_cycles += cycles::to_issue(op, self.family.issue_cycles);
            block.memory_instructions += u32::from(matches!(
                op,
                Op::ScalarLoad(_)
                    | Op::Transfer(_)
                    | Op::CrossLane(CrossLane::Swizzle { .. } | CrossLane::Permute { .. })
            ));
            if !matches!(op, Op::Nop | Op::Wait(Wait { stores: None, .. })) {
                block.effective.push(block.instructions.len() as u8);
            }
            let last = matches!(op, Op::Control(_) | Op::Invalid(_));
            block.instructions.push(instruction);
            let exhausted = self.decoded.fetch_add(1, Relaxed) > MAX_OVERLAP * self.words.len();
            if last || exhausted || block.instructions.len() == MAX_BLOCK_LENGTH {
                break;
            }
        }
        block.instructions.shrink_to_fit();
        block
    }
}

impl std::fmt::Debug for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} words of code at {:#x}", self.words.len(), self.start)
    }
}

impl Block {
    /// The registers of each instruction.
    pub fn usage(&self) -> &[Usage] {
        self.usage
            .get_or_init(|| self.instructions.iter().map(|instruction| Usage::of(&instruction.op)).collect())
    }
}
