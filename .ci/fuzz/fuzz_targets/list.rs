#![no_main]

// libFuzzer's hook aborts at any panic, even one of the parquet crate's that the reader turns into
// an error. Without the hook, a panic that escapes is still a crash.
libfuzzer_sys::fuzz_target!(
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| chomptab::fuzzing::list(bytes)
);
