use crate::Case;

#[test]
fn products_round_as_on_hopper() {
    for paragraph in include_str!("products_on_hopper.txt").split("\n\n").skip(1) {
        let (opcode, lanes) = paragraph.split_once('\n').unwrap();
        let recorded: Vec<u32> =
            lanes.split_whitespace().map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        let body = format!(
            "IMAD.WIDE.U32 R4, R0, 0x38, R2; LDG.E.64 R8, [R4.64]; LDG.E.64 R10, [R4.64+0x8];
            LDG.E.64 R12, [R4.64+0x10]; LDG.E.64 R16, [R4.64+0x18]; LDG.E.64 R18, [R4.64+0x20];
            {opcode} R20, R8, R12, R16; STG.E.64 [R4.64+0x28], R20; STG.E.64 [R4.64+0x30], R22"
        );
        let words = recorded.chunks(14).flat_map(|lane| lane[..10].iter().chain(&[0; 4])).copied().collect();
        let got = Case { words, ..Case::new(&body) }.words();
        for (got, recorded) in got.chunks(14).zip(recorded.chunks(14)) {
            assert!(got == recorded, "{opcode}: got {:08x?} for {recorded:08x?}", &got[10..]);
        }
    }
}
