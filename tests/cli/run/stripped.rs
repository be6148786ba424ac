//! Programs whose static cudart has lost its symbols.

use std::collections::BTreeMap;
use std::fs::File;

use redden_cache::Key;
use redden_host::{HostObject, Linkage, Memo};

use super::{SQUARES, desk, desk_with_squares, emulate};
use crate::support::{Desk, SM_89, assert_holds, cuda_12};

struct Forgetful;

impl Memo for Forgetful {
    fn recall(&self, _: &Key) -> Option<Vec<u8>> {
        None
    }

    fn keep(&self, _: Key, _: Vec<u8>) {}
}

fn functions(desk: &Desk, file: &str) -> BTreeMap<String, u64> {
    match HostObject::read(File::open(desk.path(file)).unwrap(), &Forgetful).unwrap().linkage {
        Linkage::Static(functions) => functions.into_iter().map(|it| (it.name, it.address)).collect(),
        other => panic!("{file}: {other:?}"),
    }
}

#[test]
fn what_is_found_is_what_the_symbols_say() {
    let ways: [&[&str]; 4] = [
        &[],
        &["-O3", "-Xcompiler=-fno-pie,-ffunction-sections", "-Xcompiler=-no-pie", "-Xlinker=--gc-sections"],
        &["-rdc=true", "-Xcompiler=-Os", "-default-stream=per-thread"],
        &["-O2", "-shared", "-DLIBRARY", "-Xcompiler=-fPIC"],
    ];
    for (nvcc, flags) in ["nvcc", &cuda_12("nvcc"), &cuda_12("nvcc").replace("cuda-12", "cuda-11")]
        .into_iter()
        .flat_map(|nvcc| ways.map(|flags| (nvcc, flags)))
    {
        let desk = desk();
        desk.tool(nvcc, &[&[SM_89, "squares.cu", "-o", "whole"], flags].concat());
        desk.tool("strip", &["whole", "-o", "bare"]);
        let mut named = functions(&desk, "whole");
        // nvcc writes these into the program itself, and nothing calls the last.
        let others = ["__cudaRegisterLinkedBinary", "__cudaUnregisterBinaryUtil", "__cudaGetProcAddress"];
        named.retain(|name, _| !others.iter().any(|other| name.starts_with(other)));
        assert_eq!(functions(&desk, "bare"), named, "{nvcc} {flags:?}");
        if !flags.contains(&"-shared") {
            assert_eq!(emulate(&desk, &["./bare"]).exits(0).stdout(), SQUARES, "{nvcc} {flags:?}");
        }
    }
}

#[test]
fn a_library_is_searched_once() {
    let desk = desk();
    desk.build("squares.cu", "liblinked.so", &[SM_89, "-shared", "-DLIBRARY", "-Xcompiler=-fPIC"]);
    desk.tool("strip", &["liblinked.so"]);
    desk.tool("cp", &["liblinked.so", "libopened.so"]);
    desk.tool("cc", &["opener.c", "-L.", "-llinked", "-Wl,-rpath,$ORIGIN", "-o", "opener"]);
    let cache = desk.path("own cache");
    for _ in 0..2 {
        let environment = [("REDDEN_CACHE", cache.to_str().unwrap())];
        let ran = super::emulate_with(&desk, &environment, &["./opener", "./libopened.so"]).exits(0);
        assert_eq!((ran.stdout(), ran.stderr()), (SQUARES.repeat(2), String::new()));
    }
    let entries = walkdir::WalkDir::new(cache.join("code")).into_iter().flatten();
    let holds_names = |entry: &walkdir::DirEntry| {
        std::fs::read(entry.path()).is_ok_and(|bytes| bytes.windows(10).any(|window| window == b"cudaMalloc"))
    };
    assert_eq!(entries.filter(holds_names).count(), 1);
}

#[test]
fn a_program_with_no_kernels_is_found_too() {
    let desk = desk();
    desk.write("count.cu", "#include <cstdio>\nint main() { int n = 0; printf(\"%d\", cudaGetDeviceCount(&n)); printf(\" %d\", n); }");
    desk.tool(
        "nvcc",
        &["--no-device-link", "-x", "c++", "-include", "cuda_runtime.h", "count.cu", "-o", "count"],
    );
    desk.tool("strip", &["count"]);
    assert_eq!(emulate(&desk, &["./count"]).exits(0).stdout(), "0 1");
}

#[test]
fn a_program_that_uses_only_the_driver_has_no_cudart_to_find() {
    let desk = desk();
    desk.write("driver.cpp", "#include <cuda.h>\nint main() { return cuInit(0); }");
    let flags = desk.redden(&["run", "--link-flags"]).exits(0).stdout();
    desk.tool("nvcc", &["driver.cpp", flags.split(' ').next().unwrap(), "-lcuda", "-o", "driver"]);
    desk.tool("strip", &["driver"]);
    emulate(&desk, &["./driver"]).exits(0);
}

#[test]
fn a_doubtful_match_is_refused() {
    let desk = desk_with_squares();
    desk.tool("strip", &["-R", ".eh_frame_hdr", "squares"]);
    assert_eq!(emulate(&desk, &["./squares"]).exits(1).says(&["stripped", "-cudart shared"]).stdout(), "");
    let as_child = emulate(&desk, &["sh", "-c", "./squares"]).exits(1).stderr();
    assert_holds(as_child.lines().next().unwrap(), &["squares", "stripped"]);
}

#[test]
fn a_file_with_no_section_headers_is_refused_by_name() {
    let desk = desk_with_squares();
    let mut bytes = std::fs::read(desk.path("squares")).unwrap();
    // `e_shoff`, and `e_shnum` with `e_shstrndx`.
    bytes[40..48].fill(0);
    bytes[60..64].fill(0);
    std::fs::write(desk.path("squares"), bytes).unwrap();
    emulate(&desk, &["./squares"]).exits(1).says(&["squares", "section headers"]);
}

#[test]
fn a_closed_library_is_refused_only_when_it_is_used() {
    let desk = desk();
    let flags = [SM_89, "-shared", "-DLIBRARY", "-Xcompiler=-fPIC", "-Xlinker=-soname=libnvinfer.so.10"];
    desk.build("squares.cu", "libnvinfer.so.10", &flags);
    desk.tool("strip", &["libnvinfer.so.10"]);
    desk.tool("cc", &["opener.c", "libnvinfer.so.10", "-Wl,-rpath,$ORIGIN", "-o", "user"]);
    emulate(&desk, &["./user"]).says(&["libnvinfer.so.10", "closed library"]);
    desk.write("idle.c", "int main(void) { return 0; }");
    desk.tool(
        "cc",
        &["idle.c", "-Wl,--no-as-needed", "libnvinfer.so.10", "-Wl,-rpath,$ORIGIN", "-o", "idle"],
    );
    assert_eq!(emulate(&desk, &["./idle"]).exits(0).stderr(), "");
}
