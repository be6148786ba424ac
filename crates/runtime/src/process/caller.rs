//! Who made the current call, and whether it looks at the status that the call returns.
//!
//! A program that ignores a status makes the very calls that one which handles it does, so only its code can tell. This
//! follows that code from the return address, to see whether it reads EAX, or a copy of it, before it overwrites it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use iced_x86::{Decoder, FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, Register};

use super::objects::{file_at, object_at, own_object};

const MOST_FRAMES: usize = 64;
/// Instructions that are followed in one function, before the status is taken for used.
const MOST_STEPS: usize = 200;
const LONGEST_INSTRUCTION: usize = 15;
const ARGUMENTS: [Register; 6] =
    [Register::RDI, Register::RSI, Register::RDX, Register::RCX, Register::R8, Register::R9];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Overwritten,
    /// The function returns with the status in place, whether it means to or not.
    Returned,
    Used,
}

/// The return addresses of the program's own calls that led here, innermost first.
fn frames() -> impl Iterator<Item = u64> {
    let mut frames = [std::ptr::null_mut(); MOST_FRAMES];
    // SAFETY: the array has room for so many.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), MOST_FRAMES as i32) };
    let own = own_object();
    // A sanitizer's frame may come first.
    let callers = frames.into_iter().take(count as usize).skip_while(move |&frame| object_at(frame) != own);
    callers.skip_while(move |&frame| object_at(frame) == own).map(|frame| frame as u64)
}

pub fn address() -> Option<u64> {
    frames().next()
}

/// The name of the file that made the current call. The stand-ins, which lie beside this library, only pass calls on.
pub fn name() -> Option<String> {
    let own = PathBuf::from(file_at(own_object() as u64));
    let mut files = frames().map(|frame| PathBuf::from(file_at(frame)));
    let file = files.find(|file| own.parent().is_none_or(|folder| !file.starts_with(folder)))?;
    Some(file.file_name()?.display().to_string())
}

/// Where there is any doubt, it does.
pub fn uses_status() -> bool {
    frames().map(|frame| fate(frame, code_at)).find(|&fate| fate != Fate::Returned) != Some(Fate::Overwritten)
}

/// Through the kernel, since the last instruction of a mapping has nothing after it.
fn code_at(address: u64) -> Vec<u8> {
    use std::os::unix::fs::FileExt;
    let mut bytes = vec![0; LONGEST_INSTRUCTION];
    let read = std::fs::File::open("/proc/self/mem").and_then(|memory| memory.read_at(&mut bytes, address));
    bytes.truncate(read.unwrap_or(0));
    bytes
}

/// The most that any path from `start` does with EAX.
fn fate(start: u64, code_at: impl Fn(u64) -> Vec<u8>) -> Fate {
    let mut worst = Fate::Overwritten;
    let (mut pending, mut seen) = (vec![(start, BTreeSet::from([Register::RAX]))], BTreeSet::new());
    while let Some((address, holders)) = pending.pop() {
        if holders.is_empty() || !seen.insert((address, holders.clone())) {
            continue;
        }
        let instruction = Decoder::with_ip(64, &code_at(address), address, 0).decode();
        let Some(mut holders) = holders_after(&instruction, holders).filter(|_| seen.len() <= MOST_STEPS)
        else {
            return Fate::Used;
        };
        let (next, target) = (instruction.next_ip(), instruction.near_branch_target());
        match instruction.flow_control() {
            FlowControl::Next => pending.push((next, holders)),
            FlowControl::UnconditionalBranch => pending.push((target, holders)),
            FlowControl::ConditionalBranch => pending.extend([(next, holders.clone()), (target, holders)]),
            FlowControl::Return if holders.contains(&Register::RAX) => worst = Fate::Returned,
            FlowControl::Return => {}
            _ if ARGUMENTS.iter().any(|register| holders.contains(register)) => return Fate::Used,
            FlowControl::Call | FlowControl::IndirectCall => {
                holders.remove(&Register::RAX);
                pending.push((next, holders));
            }
            // Through a table of imports, this is a call as well.
            FlowControl::IndirectBranch if instruction.is_ip_rel_memory_operand() => {}
            _ => return Fate::Used,
        }
    }
    worst
}

/// The registers that hold the status afterwards, or none if the instruction does more with it than copy it to one.
fn holders_after(instruction: &Instruction, mut holders: BTreeSet<Register>) -> Option<BTreeSet<Register>> {
    let (to, from) = (instruction.op0_register().full_register(), instruction.op1_register().full_register());
    if instruction.mnemonic() == Mnemonic::Mov && to.is_gpr() && holders.contains(&from) {
        holders.insert(to);
        return Some(holders);
    }
    let mut factory = InstructionInfoFactory::new();
    let uses = factory
        .info(instruction)
        .used_registers()
        .iter()
        .map(|it| (it.register().full_register(), it.access()));
    for (register, access) in Vec::from_iter(uses.filter(|(register, _)| holders.contains(register))) {
        match access {
            OpAccess::Write => _ = holders.remove(&register),
            OpAccess::CondWrite => {}
            _ => return None,
        }
    }
    Some(holders)
}

#[cfg(test)]
mod tests {
    use super::Fate::{self, *};

    fn fate(code: &[u8]) -> Fate {
        super::fate(0, |address| code.get(address as usize..).unwrap_or_default().to_vec())
    }

    #[test]
    fn a_status_is_used_if_any_path_reads_it_first() {
        let (test, clear, store, ret) = ([0x85, 0xc0], [0x31, 0xc0], [0x89, 0x45, 0xfc], [0xc3]);
        let (call, skip_two) = ([0xe8, 0, 0, 0, 0], [0x74, 2]);
        assert_eq!([fate(&test), fate(&store), fate(&[&skip_two[..], &clear, &test].concat())], [Used; 3]);
        assert_eq!(
            [fate(&clear), fate(&call), fate(&[&skip_two[..], &clear, &call].concat())],
            [Overwritten; 3]
        );
        assert_eq!([fate(&ret), fate(&[&skip_two[..], &clear, &ret].concat())], [Returned; 2]);
        assert_eq!(fate(&[]), Used);

        let (to_edx, from_edx, test_edx) = ([0x89, 0xc2], [0x89, 0xd0], [0x85, 0xd2]);
        assert_eq!(fate(&[&to_edx[..], &clear, &from_edx, &ret].concat()), Returned);
        assert_eq!(fate(&[&to_edx[..], &clear, &ret].concat()), Overwritten);
        assert_eq!(fate(&[&to_edx[..], &clear, &test_edx].concat()), Used);
        assert_eq!(fate(&[&to_edx[..], &call].concat()), Used);
    }
}
