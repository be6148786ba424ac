//! Code objects as files: metadata, relocations, and damage.

use redden_emulator::{ArgumentKind, CodeObject, Launch, LoadError, Module, Options};
use redden_memory::Memory;

use crate::support::{Device, Random, assemble, compile, strict};

const GLOBALS: &str = "
    #define EXPORT __attribute__((visibility(\"default\")))
    EXPORT u32 counter, table[3] = {5, 6, 7}, *chosen = table + 2;
    KERNEL test(GLOBAL u32 *out) { *out = *chosen + counter++ + THREADS; }";

#[test]
fn globals_are_initialised_relocated_and_kept() {
    let device = Device::new(&compile(GLOBALS, &[]));
    assert_eq!(device.run("test", [1, 1], &[0], &strict()), Ok(vec![8]));
    let table = device.module.global("table").unwrap();
    assert_eq!(table.end - table.start, 12);
    device.memory.write(table.start + 8, &[70]).unwrap();
    assert_eq!(device.run("test", [1, 1], &[0], &strict()), Ok(vec![72]));

    let kernel = device.module.code_object().kernel("test").unwrap();
    assert_eq!((kernel.arguments[0].size, kernel.arguments[0].kind), (8, ArgumentKind::GlobalBuffer));
    assert!(kernel.arguments[1..].iter().all(|argument| argument.kind.is_hidden()));
}

#[test]
fn an_undefined_symbol_is_named() {
    let source = "extern __attribute__((visibility(\"default\"))) u32 absent; KERNEL test(GLOBAL u32 *out) { *out = absent; }";
    let (code, memory) = (CodeObject::parse(&compile(source, &["-fPIC"])).unwrap(), Memory::new());
    assert_eq!(Module::load(&code, &memory).err(), Some(LoadError::UndefinedSymbol("absent".into())));
    assert_eq!(memory.allocations(), []);
}

#[test]
fn other_processors_are_refused() {
    assert!(matches!(
        CodeObject::parse(&compile(GLOBALS, &["-mcpu=gfx90a"])),
        Err(LoadError::Unsupported(_))
    ));
    for target in redden_target::Target::all().filter(|target| target.is_amd()) {
        for processor in target.processors() {
            let file = compile(GLOBALS, &[&format!("-mcpu={processor}"), "-mcode-object-version=6"]);
            assert_eq!(redden_target::Target::of_elf_machine(file[48]).unwrap().0, processor);
            let parsed = CodeObject::parse(&file).ok().map(|code| code.processor());
            assert_eq!(parsed, Some(processor));
        }
    }
}

#[test]
fn damaged_files_fail_cleanly() {
    let file = compile(include_str!("kernels/cooperation.c"), &[]);
    let filled: Vec<_> =
        (0..file.len()).filter(|&i| file[i & !3..].iter().take(4).any(|&byte| byte != 0)).collect();
    let (mut random, mut outcomes) = (Random(5), [0; 3]);
    for round in 0..3000 {
        let mut damaged = file.clone();
        for _ in 0..1 + round % 20 {
            damaged[filled[random.bits() as usize % filled.len()]] ^= 1 << (random.bits() % 8);
        }
        let memory = Memory::new();
        let Ok(module) = CodeObject::parse(&damaged).and_then(|code| Module::load(&code, &memory)) else {
            outcomes[0] += 1;
            continue;
        };
        let arguments = memory.allocate(4096).unwrap().to_le_bytes();
        let launch =
            Launch { grid: [2, 1, 1], block: [40, 1, 1], arguments: &arguments, ..Launch::default() };
        let options =
            Options { step_limit: Some(2000), memory_limit: 1 << 24, strict: round % 2 == 0, ..strict() };
        for kernel in module.code_object().kernels() {
            outcomes[1 + usize::from(module.launch(&memory, &kernel.name, &launch, &options).is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "refused, faulted, ran: {outcomes:?}");
}

#[test]
fn random_instructions_run_or_fault_cleanly() {
    const ROUNDS: usize = 40_000;
    const SLOT: [u8; 12] = [0xab; 12];
    let mut file =
        assemble("v_mov_b32 v2, s0; v_mov_b32 v3, s1; v_not_b32 v4, v0; s_mov_b32 s4, -1; .fill 12, 1, 0xab");
    let at = file.windows(SLOT.len()).position(|bytes| bytes == SLOT).unwrap();
    let (mut random, mut reached_the_end) = (Random(11), 0);
    for round in 0..ROUNDS {
        // Sparse bits name registers that exist, and the top bits choose among the encodings.
        let sparse = random.bits() & random.bits() & [!0, random.bits()][round % 2];
        let top = [0x00, 0x7c, 0x7e, 0x80, 0xb0, 0xbe, 0xbf, 0xc8, 0xcc, 0xd4, 0xd6, 0xd8, 0xdc, 0xf4]
            [round / 2 % 14];
        let opcode = random.bits() & if top & 0x7f == 0 { 0x7fff_0000 } else { 0x01ff_0000 };
        file[at..][..8].copy_from_slice(&(sparse & !0xff00_0000 | top << 24 | opcode).to_le_bytes());
        // An `s_nop`, or a literal.
        file[at + 8..][..4].copy_from_slice(&0xbf80_0000u32.to_le_bytes());
        let options =
            Options { step_limit: Some(100), strict: round % 3 == 0, perturbation: Some(1), ..strict() };
        reached_the_end += usize::from(Device::new(&file).run("test", [1, 32], &[0; 64], &options).is_ok());
    }
    assert!(reached_the_end > ROUNDS / 20, "only {reached_the_end} ran");
}

#[test]
fn a_kernel_calls_a_function_of_another_module() {
    let device = Device::new(&compile(
        "KERNEL test(GLOBAL u32 *out, u32 (*callback)(u32)) { *out = callback(3) + 1; }",
        &[],
    ));
    let callee = "u32 factor = 7; static u32 scale(u32 x) { return factor * x; }
        __attribute__((visibility(\"default\"))) u32 (*pointer)(u32) = scale;";
    let other = Module::load(&CodeObject::parse(&compile(callee, &[])).unwrap(), &device.memory).unwrap();
    let (out, mut pointer, mut result) = (device.memory.allocate(4).unwrap(), [0; 8], [0; 4]);
    device.memory.read(other.global("pointer").unwrap().start, &mut pointer).unwrap();
    let arguments = [out.to_le_bytes(), pointer].concat();
    let launch = Launch { grid: [1; 3], block: [1; 3], arguments: &arguments, ..Launch::default() };
    device.module.launch_among(&[&other], &device.memory, "test", &launch, &strict()).unwrap();
    device.memory.read(out, &mut result).unwrap();
    assert_eq!(u32::from_le_bytes(result), 22);
    assert!(device.module.launch(&device.memory, "test", &launch, &strict()).is_err());
}
