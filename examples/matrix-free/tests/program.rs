//! The program checks its own result.

#[test]
fn the_program_succeeds() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_matrix-free")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
