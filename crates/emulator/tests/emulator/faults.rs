//! What goes wrong is reported, with where.

use redden_emulator::{FaultKind, Launch, Options};
use redden_memory::{Access, MemoryError};

use crate::support::{Device, assemble, compile, run_assembly, strict};

fn fault(body: &str) -> FaultKind {
    run_assembly(body, [1, 32]).unwrap_err().kind
}

#[test]
fn an_access_outside_memory_names_its_thread() {
    let device = Device::new(&compile("KERNEL fill(GLOBAL u32 *out) { out[GROUP * 64 + THREAD] = 1; }", &[]));
    for options in [Options::default(), strict()] {
        let fault = device.run("fill", [3, 64], &[0; 128 + 37], &options).unwrap_err();
        assert!(matches!(
            fault.kind,
            FaultKind::Memory(MemoryError::Unmapped { size: 4, access: Access::Write, .. })
        ));
        assert!(
            fault.to_string().starts_with("kernel fill, block (2,0,0), thread (37,0,0), global_store_b32 at"),
            "{fault}"
        );
    }
}

#[test]
fn a_read_just_outside_memory_can_be_tolerated() {
    let device = Device::new(&compile("KERNEL peek(GLOBAL i64 *at) { at[THREAD] = at[at[THREAD]]; }", &[]));
    let buffer = device.memory.allocate(8).unwrap();
    let peek = |index: i64, tolerate_stray_reads| {
        device.memory.write(buffer, &index.to_le_bytes()).unwrap();
        let launch =
            Launch { grid: [1; 3], block: [1; 3], arguments: &buffer.to_le_bytes(), ..Launch::default() };
        device.module.launch(
            &device.memory,
            "peek",
            &launch,
            &Options { tolerate_stray_reads, ..Options::default() },
        )
    };
    assert_eq!(*peek(1, true).unwrap().stray_read.unwrap(), peek(1, false).unwrap_err());
    assert_eq!(peek(0, true).unwrap().stray_read, None);
    assert!(peek(1 << 50, true).is_err());
}

#[test]
fn local_memories_have_their_declared_sizes() {
    assert_eq!(fault("ds_store_b32 v1, v0 offset:132"), FaultKind::LdsOutOfRange { address: 256, size: 256 });
    assert_eq!(
        fault("ds_load_b32 v2, v1 offset:1024"),
        FaultKind::LdsOutOfRange { address: 1024, size: 256 }
    );
    assert_eq!(fault("scratch_store_b32 v1, v0, off"), FaultKind::ScratchOverflow { address: 64, size: 64 });
    let launch = Launch { grid: [1; 3], block: [32, 1, 1], dynamic_lds: 4, ..Launch::default() };
    Device::new(&assemble("ds_store_b32 v1, v0 offset:132")).launch("test", launch, &[], &strict()).unwrap();
}

#[test]
fn deep_recursion_overflows_the_stack() {
    let source = "static __attribute__((noinline)) u32 depth(u32 n) { volatile u32 m = n; return n ? depth(n - 1) + m : 0; }
                  KERNEL test(GLOBAL u32 *words) { *words = depth(*words); }";
    let device = Device::new(&compile(source, &[]));
    assert_eq!(device.run("test", [1, 1], &[100], &strict()), Ok(vec![5050]));
    assert!(matches!(
        device.run("test", [1, 1], &[100_000], &strict()).unwrap_err().kind,
        FaultKind::ScratchOverflow { .. }
    ));
}

#[test]
fn traps_and_unknown_instructions_stop_the_launch() {
    assert_eq!(fault("s_trap 2"), FaultKind::Trap { id: 2 });
    assert_eq!(fault("v_swaprel_b32 v0, v1"), FaultKind::Unsupported("v_swaprel_b32".into()));
    assert!(matches!(fault("s_setpc_b64 s[0:1]"), FaultKind::IllegalInstruction(_)));
    // The two halves read v0 and v4, which share a bank.
    assert!(matches!(fault(".long 0xca100100, 0x02020104"), FaultKind::IllegalInstruction(_)));
    assert!(matches!(
        fault("s_add_u32 s0, s0, 2; global_atomic_add_u32 v1, v0, s[0:1]"),
        FaultKind::Memory(MemoryError::Misaligned { .. })
    ));
}

#[test]
fn limits_bound_a_launch() {
    let device = Device::new(&assemble("s_mov_b32 s4, 0; again: s_add_u32 s4, s4, 1; s_branch again"));
    let run = |shape, options| device.run("test", shape, &[], &options).unwrap_err().kind;
    assert_eq!(
        run([9, 64], Options { step_limit: Some(100_000), ..Options::default() }),
        FaultKind::StepLimit(100_000)
    );
    assert_eq!(run([1, 1024], Options { memory_limit: 10_000, ..strict() }), FaultKind::MemoryLimit(10_000));
    for shape in [[0, 32], [1, 0], [1, 1025], [u32::MAX, 2]] {
        assert!(matches!(run(shape, strict()), FaultKind::Launch(_)));
    }
}
