//! The linker against lld, which is given the same object and told of the addresses that were chosen.

use std::collections::BTreeSet;
use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol, SymbolSection};
use redden_target::Target;

use crate::{Compiler, Emit};

const MODULE: &str = r#"
target triple = "amdgcn-amd-amdhsa"
@zeros = private addrspace(1) global [64 x i8] zeroinitializer, align 8192
@pointers = protected addrspace(1) global [2 x ptr addrspace(1)]
  [ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @zeros, i64 5), ptr addrspace(1) @absent]
@literals = internal addrspace(1) constant [8 x i8] c"literals", align 16
@absent = external addrspace(1) global [0 x i8]
define internal void @callee(ptr addrspace(1) %out) noinline {
  store volatile ptr addrspace(1) @literals, ptr addrspace(1) %out
  ret void
}
define protected amdgpu_kernel void @first(ptr addrspace(1) %out) {
  store volatile ptr addrspace(1) @pointers, ptr addrspace(1) %out
  call void @callee(ptr addrspace(1) %out)
  ret void
}
define protected amdgpu_kernel void @second(ptr addrspace(1) %out) {
  store volatile ptr addrspace(1) @absent, ptr addrspace(1) %out
  store volatile ptr addrspace(1) @zeros, ptr addrspace(1) %out
  ret void
}
"#;

const SECTIONS: [&str; 6] = [".note", ".rodata", ".text", ".got", ".data", ".bss"];

/// All that a loader acts on, as lines.
fn meaning(bytes: &[u8]) -> BTreeSet<String> {
    let file = object::File::parse(bytes).unwrap();
    let mut lines = BTreeSet::from([format!("{:?} {:?}", file.kind(), file.flags())]);
    for section in SECTIONS.map(|name| file.section_by_name(name).unwrap()) {
        lines.insert(format!(
            "{:x} {} {:?} {:?}",
            section.address(),
            section.size(),
            section.flags(),
            section.data()
        ));
    }
    let symbols = file
        .symbols()
        .map(|symbol| ("symtab", symbol))
        .chain(file.dynamic_symbols().map(|symbol| ("dynsym", symbol)));
    for (table, symbol) in symbols {
        // Local constants are the assembler's counts of registers, which the descriptors hold.
        if symbol.name() == Ok("_DYNAMIC") || symbol.is_local() && symbol.section() == SymbolSection::Absolute
        {
            continue;
        }
        let home = symbol
            .section_index()
            .map(|index| file.section_by_index(index).unwrap().name().unwrap().to_owned());
        lines.insert(format!(
            "{table} {:?} {:x} {} {:?} {home:?}",
            symbol.name(),
            symbol.address(),
            symbol.size(),
            symbol.flags()
        ));
    }
    for (address, relocation) in file.dynamic_relocations().unwrap() {
        let name =
            |index| file.dynamic_symbols().find(|symbol| symbol.index() == index).unwrap().name().unwrap();
        let symbol =
            if let object::RelocationTarget::Symbol(index) = relocation.target() { name(index) } else { "" };
        lines.insert(format!("{address:x} {:?} {symbol} {}", relocation.flags(), relocation.addend()));
    }
    lines
}

#[test]
fn sections_symbols_and_relocations_are_lld_s() {
    let relocatable = Compiler::find(Target::DEFAULT).unwrap().invoke(MODULE, Emit::CodeObject).unwrap();
    let ours = super::link(&relocatable).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("object.o"), relocatable).unwrap();
    std::fs::write(folder.path().join("ours"), &ours).unwrap();

    // lld's own tables have other sizes, so they go after the rest.
    let file = object::File::parse(&*ours).unwrap();
    let place =
        |name| format!("{name} {:#x} : {{ *({name}) }}\n", file.section_by_name(name).unwrap().address());
    let script = format!(
        "SECTIONS {{ {} .dynsym : {{ }} .hash : {{ }} .dynstr : {{ }} .rela.dyn : {{ }} .dynamic : {{ }} }}",
        SECTIONS.map(place).concat()
    );
    std::fs::write(folder.path().join("script"), script).unwrap();
    let run = |program: &str, arguments: &str| {
        let output = Command::new(program).args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    };
    run(
        "clang-22",
        "--target=amdgcn-amd-amdhsa -mcpu=gfx1100 object.o -o theirs -Wl,-Tscript,-z,undefs,-z,norelro,--hash-style=sysv",
    );
    assert_eq!(meaning(&ours), meaning(&std::fs::read(folder.path().join("theirs")).unwrap()));
    // It warns of any table that is malformed.
    run("llvm-readelf-22", "--all --hash-symbols ours");
}
