//! The decoder against LLVM's disassembler, for every opcode of every encoding.

use std::collections::BTreeSet;
use std::fmt::Write;

use redden_emulator::{CodeObject, FaultKind};

use crate::support::{assemble_for, folder_with, llvm_output, to_bytes, to_words};

const RDNA2: &str = "gfx1030";
const RDNA3_5: &str = "gfx1150";
const RDNA4: &str = "gfx1201";

const LITERAL: u128 = 255;
const DPP16: u128 = 250;
const DPP8: u128 = 233;
const SDWA: u128 = 249;
const V8: u128 = 256 + 8;

/// For each encoding: its fixed bits, the place and count of its opcodes, and some operand fields.
fn encodings(processor: &str) -> Vec<(u128, u32, u128, Vec<u128>)> {
    let compact = |rest: u128| [V8, 4, LITERAL, DPP16, DPP8, SDWA, 0].map(|source| source | rest).to_vec();
    let wide = |rest: u128| {
        let others = [0, V8 << 9, 4 << 9, V8 << 9 | V8 << 18, 4 << 9 | 4 << 18, V8 << 9 | 4 << 18];
        others.iter().flat_map(|others| compact(*others)).map(|sources| (sources | rest) << 32).collect()
    };
    let null = if processor == RDNA2 { 0x7d } else { 0x7c };
    let flat = |place: fn(u128, u128) -> u128| {
        [0, 1, 2].iter().flat_map(|&segment| [null, 4].map(|base| place(segment, base))).collect()
    };
    let common = [
        (0x8000_0000, 23, 96, vec![0, LITERAL]),
        (0xb000_0000, 23, 29, vec![null << 16 | 1]),
        (0xbe80_0000, 8, 256, vec![0, LITERAL, 0x83, 0xc1]),
        (0xbf00_0000, 16, 128, vec![0, LITERAL]),
        (0xbf80_0000, 16, 128, vec![0, 3, 0xffff]),
        (0x0000_0000, 25, 62, compact(0)),
        (0x7c00_0000, 17, 256, compact(0)),
        (0x7e00_0000, 9, 256, compact(0)),
        (0xd400_0000, 16, 1024, wide(0)),
        (0xd400_007e, 16, 256, wide(0)),
        (0xcc00_4020, 16, 128, wide(3 << 27)),
        (0xd800_0000, 18, 256, vec![0]),
    ];
    let pairs = (0xc800_0000, 17, 512, vec![1 << 41 | 4 << 32, 4 << 32, 1 << 41 | 1 << 56 | 1 << 10]);
    let own = match processor {
        RDNA2 => vec![
            (0xf400_0000, 18, 256, vec![0]),
            (0xdc00_0000, 18, 128, flat(|segment, base| base << 48 | segment << 14 | 1 << 16)),
            (0xe000_0000, 18, 256, vec![0, 1 << 14]),
            (0xf000_1100, 18, 128, vec![0, 0b1000, 0b1010]),
        ],
        RDNA3_5 => vec![
            pairs,
            (0xf400_0000, 18, 256, vec![0]),
            (0xdc00_0000, 18, 128, flat(|segment, base| base << 48 | segment << 16 | 1 << 14)),
            (0xe000_0000, 18, 256, vec![0, 1 << 14]),
            (0xf000_0180, 18, 256, vec![0, 0b100, 0b101]),
        ],
        _ => vec![
            pairs,
            (0xf400_0000, 13, 64, vec![0]),
            (0xec00_0000, 14, 256, flat(|segment, base| base | segment << 24 | 1 << 52)),
            (0xee00_007c, 14, 256, vec![0]),
            (0xc400_0000, 14, 128, vec![1 << 55, 1 << 55 | 1 << 52]),
            (0xd040_0000, 14, 256, vec![0, 1]),
            (0xe440_0000, 14, 256, vec![0, 1]),
        ],
    };
    common.into_iter().chain(own).collect()
}

/// What LLVM knows and the emulator refuses: graphics, debugging and a few things no compiler emits.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "store_format", "format_d16", "d16_format", "d16_hi_format", "buffer_load_lds", "buffer_wbinvl1", "_mip", "_pck", "image_atomic",
    "image_get", "image_msaa", "image_bvh", "image_sample_", "image_gather4",
    "s_atc_probe", "ds_gws", "ds_bvh", "ds_ordered", "_gs_reg_", "ds_append", "ds_consume",
    "ds_nop", "ds_condxchg", "ds_storexchg_2addr", "s_cbranch_cdbg", "s_endpgm_", "s_sethalt",
    "s_setkill", "s_sendmsghalt", "s_ttrace", "s_rfe", "s_wait_event", "s_subvector", "s_code_end", "s_movrelsd_2",
    "v_illegal", "v_swaprel", "v_mqsad_u32", "s_singleuse",
    "v_interp", "v_clrexcp", "ds_wrxchg2", "s_barrier_", "s_get_barrier", "s_alloc_vgpr", "v_swmmac", "v_cvt_sr_", "_block",
    "global_load_tr", "global_wbinv", "ordered_add",
];

fn mnemonics_and_sizes_are_those_of_llvm(processor: &str) {
    let mut input = String::new();
    for (fixed, shift, count, operands) in encodings(processor) {
        for bits in (0..count)
            .flat_map(|opcode| operands.iter().map(move |operand| fixed | opcode << shift | operand))
        {
            // llvm-mc 22 crashes on most operands of RDNA4's barrier instructions.
            if processor == RDNA4 && (0xbe_804e..=0xbe_8052).contains(&(bits >> 8)) && bits != 0xbe80_4ec1 {
                continue;
            }
            let mut words = vec![bits as u32];
            words.extend((fixed >> 30 == 3).then_some((bits >> 32) as u32));
            // This serves as a literal, a DPP word or a third word, and is an `s_nop` if none is wanted.
            words.push(if fixed < 1 << 31 && bits & 0x1ff == SDWA { 0x0606_0608 } else { 0xbf80_1008 });
            let bytes: Vec<_> = to_bytes(&words).iter().map(|byte| format!("{byte:#x}")).collect();
            writeln!(input, "[{}]", bytes.join(" ")).unwrap();
        }
    }
    let folder = folder_with("bytes", input);
    let arguments = ["-disassemble", "-show-encoding", "-triple=amdgcn", "-mcpu", processor, "bytes"];
    let output = llvm_output("llvm-mc", folder.path(), &arguments);
    let listing = String::from_utf8(output.stdout).unwrap();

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
                .trim_end_matches("_sdwa")
                .trim_end_matches("_dpp")
                .trim_end_matches("_e32")
                .trim_end_matches("_e64");
            Some((mnemonic, to_words(&bytes?)))
        })
        .collect();
    let body: String =
        known.iter().flat_map(|(_, words)| words).map(|word| format!(".long {word};")).collect();
    let code = CodeObject::parse(&assemble_for(processor, &body)).unwrap();

    let mut address = code.kernels()[0].entry() + 16;
    let (mut decoded, mut failures) = (BTreeSet::new(), Vec::new());
    for (mnemonic, words) in &known {
        let size = 4 * words.len() as u64;
        match code.instruction(address) {
            Ok(found) if found == (mnemonic.to_string(), size) => drop(decoded.insert(*mnemonic)),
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
    assert!(decoded.len() > 850, "only {} mnemonics were tried", decoded.len());
}

#[test]
fn rdna2_is_decoded_as_llvm_does() {
    mnemonics_and_sizes_are_those_of_llvm(RDNA2);
}

#[test]
fn rdna3_5_is_decoded_as_llvm_does() {
    mnemonics_and_sizes_are_those_of_llvm(RDNA3_5);
}

#[test]
fn rdna4_is_decoded_as_llvm_does() {
    mnemonics_and_sizes_are_those_of_llvm(RDNA4);
}
