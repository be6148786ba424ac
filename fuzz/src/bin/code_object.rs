#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Loading allocates the whole image, so only small ones are loaded.
    if let Ok(object) = redden_emulator::CodeObject::parse(bytes)
        && object.image_size() < 1 << 24
    {
        drop(redden_emulator::Module::load(&object, &redden_memory::Memory::new()));
    }
});
