use redden_sass::{Module, Op, PredSrc, ReadOptions, read};
use std::{path::Path, process::Command, sync::LazyLock};

pub const SOURCE: &str = include_str!("kernels.cu");
pub const BUSY: &str = "_Z4busyPicd";
pub const DIVIDE: &str = "_Z6dividePfPKffi";

pub static CUBIN: LazyLock<Vec<u8>> = LazyLock::new(|| nvcc("-cubin -arch=sm_89"));
pub static FULL: LazyLock<String> = LazyLock::new(|| listed("nvdisasm", &CUBIN));
pub static CODE_ONLY: LazyLock<String> = LazyLock::new(|| listed("nvdisasm -c", &CUBIN));

/// Runs a command line in `folder`, and gives what it prints.
pub fn run(folder: &Path, line: &str) -> String {
    let mut words = line.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run `{line}`: {error}"));
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn compile(source: &str, options: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.cu"), source).unwrap();
    run(folder.path(), &format!("nvcc -w {options} in.cu -o out"));
    std::fs::read(folder.path().join("out")).unwrap()
}

pub fn nvcc(options: &str) -> Vec<u8> {
    compile(SOURCE, options)
}

pub fn listed(command: &str, binary: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in"), binary).unwrap();
    run(folder.path(), &format!("{command} in"))
}

pub fn module(bytes: impl AsRef<[u8]>) -> Module {
    let mut input = read("in", bytes.as_ref(), &ReadOptions::default()).unwrap();
    assert_eq!(input.modules.len(), 1);
    input.modules.remove(0)
}

/// The first error in reading an input or any of its functions.
pub fn failure(bytes: impl AsRef<[u8]>) -> Option<String> {
    let all = |modules: Vec<Module>| {
        modules
            .iter()
            .try_for_each(|module| module.function_ids().try_for_each(|id| module.code(id).map(drop)))
    };
    let outcome = read("in", bytes.as_ref(), &ReadOptions::default()).and_then(|input| all(input.modules));
    outcome.err().map(|error| error.to_string())
}

pub fn operations(module: &Module, name: &str) -> Vec<(PredSrc, Op)> {
    let code = module.code(module.find_function(name).unwrap_or_else(|| panic!("no {name}"))).unwrap();
    code.instructions.iter().map(|instruction| (instruction.guard, instruction.op.clone())).collect()
}

pub fn assert_same(a: &Module, b: &Module) {
    assert_eq!((a.arch, &a.functions, &a.symbols), (b.arch, &b.functions, &b.symbols));
    assert_eq!(a.segments.len(), b.segments.len());
    for (a, b) in a.segments.iter().zip(&b.segments) {
        let contents = |segment: &redden_sass::Segment| {
            let mut bytes = segment.bytes.clone();
            bytes.resize(segment.size as usize, 0);
            (segment.kind, segment.align, bytes, segment.relocations.clone())
        };
        assert_eq!(contents(a), contents(b), "{}", a.name);
    }
    for function in &a.functions {
        assert_eq!(operations(a, &function.name), operations(b, &function.name));
    }
}
