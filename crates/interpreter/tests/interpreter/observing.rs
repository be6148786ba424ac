use crate::{BUFFER, Case};
use redden_interpreter::{Access, AccessKind, Observer, Registers, Step, Undefined};
use redden_sass::Reg;

#[derive(Default)]
struct Log(Vec<String>);

impl Observer for Log {
    fn after(&mut self, step: &Step, registers: &mut Registers) {
        if step.instruction.text.starts_with("MUFU") {
            registers.set(Reg::R(8), step.lanes, &[7; 32]);
        }
    }

    fn access(&mut self, step: &Step, access: &Access) {
        let Access { lane, space, address, kind, .. } = *access;
        let stored = if let AccessKind::Store(bytes) = kind { bytes } else { &[] };
        self.0.push(format!("{}.{lane} {space:?} {address:#x} {stored:?}", step.warp));
    }

    fn undefined(&mut self, step: &Step, why: Undefined) {
        self.0.push(format!("{}: {why:?}", step.warp));
    }

    fn barrier(&mut self, _block: [u32; 3], warps: u32) {
        self.0.push(format!("barrier {warps:#b}"));
    }
}

#[test]
fn the_observer_sees_accesses_and_barriers_in_order_and_can_change_results() {
    let body = "MUFU.RCP R8, R0; ISETP.EQ.AND P0, PT, R0, 0x21, PT; @P0 STS.U16 [0x400], R8;
        SHFL.BFLY PT, R9, R0, 0x2, 0x1f; BAR.SYNC 0x0; ISETP.NE.AND P0, PT, R0, 0x2, PT; @P0 EXIT;
        MOV R10, 0x400; S2R R11, SR_SWINHI; LD.E R9, [R10.64]; STG.E [R4.64], R9";
    let mut log = Log::default();
    let (words, report) = Case { threads: 34, ..Case::new(body) }.observed(Some(&mut log)).unwrap();
    let store = format!("0.2 Global {:#x} [7, 0, 0, 0]", BUFFER + 8);
    assert_eq!(
        log.0,
        ["1.1 Shared 0x400 [7, 0]", "1: InactiveLane", "barrier 0b11", "0.2 Shared 0x400 []", &store]
    );
    assert_eq!((words[2], report.warp_instructions), (7, 17 + 12));
    assert!(report.approximate && !report.matrix);
}
