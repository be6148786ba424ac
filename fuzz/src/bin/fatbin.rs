#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    redden_fuzz::read(bytes, redden_sass::InputKind::Fatbin);
    redden_sass::best_arch(bytes);
    drop(redden_sass::ptx(bytes));
});
