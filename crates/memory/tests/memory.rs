use std::sync::Arc;

use redden_memory::{Access, Memory, MemoryError, PAGE_SIZE};

#[test]
fn the_host_can_dereference_an_allocation() {
    let memory = Memory::new();
    let address = memory.allocate(10).unwrap();
    memory.accessor().store(address + 4, 4, 0x1122_3344).unwrap();
    // SAFETY: inside a live allocation, whose device address is its host address.
    assert_eq!(unsafe { *(address as *const u32).add(1) }, 0x1122_3344);
    assert_eq!(address % 512, 0);
}

#[test]
fn accesses_outside_an_allocation_fail_and_change_nothing() {
    let memory = Memory::new();
    let base = memory.allocate(10).unwrap();
    let mut device = memory.accessor();
    for address in [0, base - 1, base + 7, base + 10, u64::MAX - 1] {
        let error = MemoryError::Unmapped { address, size: 4, access: Access::Write };
        assert_eq!(device.store(address, 4, !0), Err(error));
    }
    assert_eq!(device.load(base + 2, 8), Ok(0));
    memory.free(base).unwrap();
    assert!(memory.accessor().load(base, 1).is_err());
    assert!(memory.allocate(u64::MAX).is_err());
}

#[test]
fn only_the_host_writes_read_only_memory() {
    let memory = Memory::new();
    let address = memory.allocate(8).unwrap();
    memory.set_read_only(address, true).unwrap();
    memory.write(address, &[7]).unwrap();
    let refused = MemoryError::ReadOnly { address, size: 4 };
    assert_eq!(memory.accessor().store(address, 4, 1), Err(refused.clone()));
    assert_eq!(memory.accessor().update(address, 4, |old| old + 1), Err(refused));
    assert_eq!(memory.accessor().load(address, 4), Ok(7));
}

#[test]
fn registered_memory_is_updated_atomically() {
    let mut counter = 0u64;
    let memory = Memory::new();
    // SAFETY: `counter` outlives `memory`.
    let address = unsafe { memory.register((&raw mut counter).cast(), 8, false) }.unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut device = memory.accessor();
                (0..10_000).for_each(|_| drop(device.update(address, 8, |old| old + 1)));
            });
        }
    });
    assert_eq!(counter, 40_000);
}

#[test]
fn copies_are_private_and_record_device_writes() {
    let memory = Memory::new();
    memory.allocate_at(0x1003, 200).unwrap();
    assert!(memory.allocate_at(0x1000, 4).is_err());
    memory.write(0x1040, &[1, 2, 3, 4]).unwrap();
    let copy = memory.copy().unwrap();
    copy.accessor().write(0x1040, &[1, 2, 9, 9, 0, 0]).unwrap();
    copy.accessor().store(0x1050, 1, 5).unwrap();
    assert_eq!(copy.written(), [0x1040..0x1046, 0x1050..0x1051]);
    assert_eq!(memory.differences(&copy), [0x1042..0x1044, 0x1050..0x1051]);
}

#[test]
fn pages_appear_on_demand_within_a_budget() {
    let memory = Memory::new();
    memory.back_on_demand(
        1 << 20..1 << 30,
        3 * PAGE_SIZE,
        Arc::new(|base, page| page.fill((base >> 12) as u8)),
    );
    let copy = memory.copy().unwrap();
    let mut device = copy.accessor();
    assert_eq!(device.load(0x10_1ffe, 4), Ok(0x0202_0101));
    device.store(0x10_5000, 4, 0x0005_0500).unwrap();
    assert_eq!(memory.differences(&copy), [0x10_5000..0x10_5001, 0x10_5003..0x10_5004]);
    assert!(matches!(device.load(0x10_9000, 4), Err(MemoryError::OverBudget { .. })));
    assert!(matches!(device.load(0x1000, 4), Err(MemoryError::Unmapped { .. })));
}
