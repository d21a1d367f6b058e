//! Each program checks its own result.

#[test]
fn every_program_succeeds() {
    for program in [
        env!("CARGO_BIN_EXE_1-saxpy"),
        env!("CARGO_BIN_EXE_2-matmul"),
        env!("CARGO_BIN_EXE_3-histogram"),
        env!("CARGO_BIN_EXE_4-convolution"),
        env!("CARGO_BIN_EXE_5-nbody"),
    ] {
        let output = std::process::Command::new(program).output().unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
