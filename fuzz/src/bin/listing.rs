#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| redden_fuzz::read(bytes, redden_sass::InputKind::Listing));
