//! The shell commands in the README and in `docs/`.

#[path = "../crates/manual/pages.rs"]
mod pages;

use std::path::Path;

use crate::support::{Ran, folder_with, kernelsmith, run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The words of each line of a block, up to a comment or a redirection.
fn lines(block: &pages::Block) -> impl Iterator<Item = Vec<&str>> {
    let is_word = |word: &&str| !["#", ">", "|"].contains(word);
    block.text.lines().map(move |line| line.split_whitespace().take_while(is_word).collect())
}

/// What a line hands to the command, if it runs that: directly, under a launcher or through Cargo.
fn arguments(words: &[&str]) -> Option<String> {
    let rest = match words {
        ["kernelsmith", rest @ ..] | ["mpirun", _, _, "kernelsmith", rest @ ..] => rest,
        ["cargo", "run", "--release", "--", rest @ ..] => rest,
        [setting, rest @ ..] if setting.contains('=') => return arguments(rest),
        _ => return None,
    };
    Some(rest.join(" "))
}

#[test]
fn commands_have_options_and_benchmarks_that_exist() {
    let root = Path::new(ROOT);
    let mut checked = 0;
    let blocks = pages::read(root).into_iter().flat_map(|page| page.blocks);
    for block in blocks.filter(|block| block.language == "sh") {
        for words in lines(&block) {
            // The help comes only after all that stands before it has been parsed.
            if let Some(arguments) = arguments(&words) {
                let ran = run(root, &format!("{arguments} --help"));
                assert_eq!(ran.status, Some(0), "{}: {}", block.place, ran.stderr);
                checked += 1;
            }
            for pair in words.windows(2).filter(|pair| pair[0] == "--bench") {
                let path = root.join("benches").join(pair[1]);
                assert!(path.is_dir() || path.with_extension("rs").is_file(), "{}", block.place);
            }
        }
    }
    assert!(checked >= 10, "only {checked} commands were found");
    run(root, "solve A.mtx --no-such-option --help").refused("--no-such-option");
    run(root, "solve A.mtx --solver no-such-solver --help").refused("no-such-solver");
}

#[test]
fn blocks_that_are_tagged_so_run() {
    let (root, mut count) = (Path::new(ROOT), 0);
    for page in pages::read(root) {
        let folder = folder_with(&[]);
        page.lay_out(root, folder.path());
        for block in page.blocks.iter().filter(|block| block.tag == "run") {
            for words in lines(block) {
                let arguments = arguments(&words).expect(&block.place);
                let mut command = kernelsmith(folder.path(), &arguments);
                let ran = Ran::from(command.env("KERNELSMITH_DEVICE", "host"));
                assert_eq!(ran.status, Some(0), "{}: {ran:?}", block.place);
                count += 1;
            }
        }
    }
    assert!(count >= 3, "only {count} commands were found");
}
