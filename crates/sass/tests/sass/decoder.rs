use crate::{agreement::compare, support::*};
use redden_sass::{Arch, Disassembler, Label, RoutineKind};
use std::path::Path;

/// Between them these have most opcodes; each architecture gets one, in turn.
const PROGRAMS: &[&str] = &[
    "isa/load_store",
    "isa/warp",
    "advanced/wmma_types",
    "advanced/texture_modes",
    "isa/bits",
    "advanced/atomics_half_double_scoped",
    "core/bytecode_machine",
    "advanced/cooperative_groups_mix",
];

fn assert_agreement(cubin: &[u8]) {
    let module = module(cubin);
    for id in module.function_ids() {
        assert!(compare(&module, id).unwrap_or_else(|error| panic!("{}: {error}", module.arch)) > 0);
    }
}

#[test]
fn linked_files_keep_their_own_strings_and_routines() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a", "b", "c"] {
        let source =
            format!("#include <cstdio>\n__global__ void {name}(float x) {{ printf(\"{name} %f\", 1 / x); }}");
        std::fs::write(folder.path().join(format!("{name}.cu")), source).unwrap();
    }
    run(folder.path(), "nvcc -rdc=true -dlink -cubin -arch=sm_89 a.cu b.cu c.cu -o out");
    let cubin = std::fs::read(folder.path().join("out")).unwrap();
    assert_eq!(failure(&cubin), None);
    assert_eq!(failure(listed("nvdisasm", &cubin)), None);
    assert_agreement(&cubin);
    let module = module(&cubin);
    let is_reciprocal = |&id: &_| module.routine_at(id, Label(0)) == RoutineKind::Reciprocal;
    assert_eq!(module.function_ids().filter(is_reciprocal).count(), 3);
}

#[test]
fn agrees_with_nvdisasm_on_every_architecture() {
    let programs = Path::new(&std::env::var("CARGO_MANIFEST_DIR").unwrap()).join("../../tests/programs");
    let folder = tempfile::tempdir().unwrap();
    let cubin = folder.path().join("out");
    for (arch, program) in Arch::ALL.into_iter().zip(PROGRAMS.iter().cycle()) {
        run(
            &programs,
            &format!("nvcc -w -std=c++17 -cubin -arch={arch} {program}.cu -o {}", cubin.display()),
        );
        assert_agreement(&std::fs::read(&cubin).unwrap());
    }
}

#[test]
fn agrees_with_nvdisasm_on_calls_jump_tables_and_relocations() {
    assert_agreement(&CUBIN);
    assert_agreement(&nvcc("-cubin -G -arch=sm_89"));
    assert_agreement(&nvcc("-cubin -G -arch=sm_120"));
}

#[test]
fn a_bit_that_no_field_explains_is_an_error() {
    let exit = 0x0380_0000_0000_0000_0000_794d_u128.to_le_bytes();
    let at = CUBIN.windows(12).position(|bytes| bytes == &exit[..12]).unwrap();
    for bit in (16..84).chain(91..105).chain(126..128) {
        let mut cubin = CUBIN.clone();
        cubin[at + bit / 8] ^= 1 << (bit % 8);
        let module = module(cubin);
        let errors: Vec<_> = module
            .function_ids()
            .filter_map(|id| module.listing_by(Disassembler::BuiltIn, id).err())
            .collect();
        assert!(
            matches!(&errors[..], [error] if error.message.starts_with("unknown sm_89 encoding")),
            "bit {bit}"
        );
    }
}

#[test]
fn nvdisasm_names_what_the_decoder_does_not_know() {
    let source = r#"__global__ void k() { asm volatile("barrier.cluster.arrive;"); }"#;
    let message = failure(compile(source, "-cubin -arch=sm_90")).unwrap();
    assert!(message.contains("clusters"), "{message}");
}
