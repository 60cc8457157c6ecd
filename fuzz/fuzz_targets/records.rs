#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    croupier::fuzzing::records(input);
});
