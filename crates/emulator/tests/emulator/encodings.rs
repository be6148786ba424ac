//! The decoder against LLVM's disassembler, for every opcode of every encoding.

use std::collections::BTreeSet;
use std::fmt::Write;

use redden_emulator::{CodeObject, FaultKind};

use crate::support::{assemble_for, folder_with, llvm_output, to_bytes, to_words};

const LITERAL: u64 = 255;
const DPP16: u64 = 250;
const DPP8: u64 = 233;
const V8: u64 = 256 + 8;

/// For each encoding: its fixed bits, the place and count of its opcodes, and some operand fields.
fn encodings() -> Vec<(u64, u32, u64, Vec<u64>)> {
    let compact = |rest: u64| [V8, 4, LITERAL, DPP16, DPP8, 0].map(|source| source | rest).to_vec();
    let wide = |rest: u64| {
        let others = [0, V8 << 9, 4 << 9, V8 << 9 | V8 << 18, 4 << 9 | 4 << 18, V8 << 9 | 4 << 18];
        others.iter().flat_map(|others| compact(*others)).map(|sources| (sources | rest) << 32).collect()
    };
    let flat = [0, 1, 2]
        .iter()
        .flat_map(|segment| [0x7c, 4].map(|base| base << 48 | segment << 16 | 1 << 14))
        .collect();
    vec![
        (0x8000_0000, 23, 96, vec![0, LITERAL]),
        (0xb000_0000, 23, 29, vec![0x7c_0001]),
        (0xbe80_0000, 8, 256, vec![0, LITERAL, 0x83]),
        (0xbf00_0000, 16, 128, vec![0, LITERAL]),
        (0xbf80_0000, 16, 128, vec![0, 3]),
        (0xf400_0000, 18, 256, vec![0]),
        (0x0000_0000, 25, 62, compact(0)),
        (0x7c00_0000, 17, 256, compact(0)),
        (0x7e00_0000, 9, 256, compact(0)),
        (0xd400_0000, 16, 1024, wide(0)),
        (0xd400_007e, 16, 256, wide(0)),
        (0xcc00_4020, 16, 128, wide(3 << 27)),
        (0xc800_0000, 17, 512, vec![1 << 41 | 4 << 32, 4 << 32, 1 << 41 | 1 << 56 | 1 << 10]),
        (0xd800_0000, 18, 256, vec![0]),
        (0xdc00_0000, 18, 128, flat),
        (0xe000_0000, 18, 256, vec![0, 1 << 14]),
        (0xf000_0180, 18, 256, vec![0, 0b100, 0b101]),
    ]
}

/// What LLVM knows and the emulator refuses: graphics, debugging and a few things no compiler emits.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "store_format", "d16_format", "d16_hi_format", "buffer_load_lds", "buffer_wbinvl1", "_mip", "_pck", "image_atomic",
    "image_get", "image_msaa", "image_bvh", "image_sample_", "image_gather4",
    "s_atc_probe", "ds_gws", "ds_bvh", "ds_ordered", "_gs_reg_", "ds_append", "ds_consume",
    "ds_nop", "ds_condxchg", "ds_storexchg_2addr", "s_cbranch_cdbg", "s_endpgm_", "s_sethalt",
    "s_setkill", "s_sendmsghalt", "s_ttrace", "s_rfe", "s_wait_event", "s_subvector", "s_code_end", "s_movrelsd_2",
    "v_illegal", "v_swaprel", "v_mullit", "v_mqsad_u32", "s_singleuse",
];

#[test]
fn mnemonics_and_sizes_are_those_of_llvm() {
    let mut input = String::new();
    for (fixed, shift, count, operands) in encodings() {
        for bits in (0..count)
            .flat_map(|opcode| operands.iter().map(move |operand| fixed | opcode << shift | operand))
        {
            let mut words = vec![bits as u32];
            words.extend((fixed >> 30 == 3).then_some((bits >> 32) as u32));
            // This serves as a literal or a DPP word, and is an `s_nop` if neither is wanted.
            words.push(0xbf80_1008);
            let bytes: Vec<_> = to_bytes(&words).iter().map(|byte| format!("{byte:#x}")).collect();
            writeln!(input, "[{}]", bytes.join(" ")).unwrap();
        }
    }
    let folder = folder_with("bytes", input);
    let arguments = ["-disassemble", "-show-encoding", "-triple=amdgcn", "-mcpu=gfx1150", "bytes"];
    let listing = String::from_utf8(llvm_output("llvm-mc", folder.path(), &arguments).stdout).unwrap();

    let known: BTreeSet<_> = listing
        .lines()
        .filter(|line| !line.contains("nvalid"))
        .filter_map(|line| {
            let (text, bytes) = line.trim().strip_suffix(']')?.split_once("; encoding: [")?;
            let bytes: Option<Vec<_>> =
                bytes.split(',').map(|byte| u8::from_str_radix(&byte[2..], 16).ok()).collect();
            let mnemonic = text
                .split(' ')
                .next()?
                .trim_end_matches("_dpp")
                .trim_end_matches("_e32")
                .trim_end_matches("_e64");
            Some((mnemonic, to_words(&bytes?)))
        })
        .collect();
    let body: String =
        known.iter().flat_map(|(_, words)| words).map(|word| format!(".long {word};")).collect();
    let code = CodeObject::parse(&assemble_for("gfx1150", &body)).unwrap();

    let mut address = code.kernels()[0].entry() + 16;
    let (mut decoded, mut failures) = (BTreeSet::new(), Vec::new());
    for (mnemonic, words) in &known {
        let size = 4 * words.len() as u64;
        match code.instruction(address) {
            Ok(found) if found == (*mnemonic, size) => drop(decoded.insert(*mnemonic)),
            // LLVM also disassembles operands that hardware forbids.
            Err(FaultKind::Unsupported(_) | FaultKind::IllegalInstruction(_)) => {}
            other => failures.push(format!("{mnemonic} {words:08x?} is decoded as {other:?}")),
        }
        address += size;
    }
    let missing: BTreeSet<_> =
        known.iter().map(|(mnemonic, _)| *mnemonic).filter(|name| !decoded.contains(name)).collect();
    failures.extend(
        missing
            .iter()
            .filter(|name| !REFUSED.iter().any(|part| name.contains(part)))
            .map(|name| format!("{name} is missing")),
    );
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(decoded.len() > 950, "only {} mnemonics were tried", decoded.len());
}
