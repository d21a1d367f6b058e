//! Seeded damage to each kind of file that a run reads. It may be refused, but must not panic.
//!
//! `KERNELSMITH_FUZZ_ROUNDS` multiplies the number of trials.

use std::fs;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use kernelsmith::Result;
use kernelsmith::flow::{Case, Existing, Formula, Run, Solids};

use crate::meshes::cuboid;
use crate::support::{CHANNEL, any_device, case, run_in};

/// Every table and every shape, on a tiny grid.
const RICH: &str = r#"
domain = { size = [0.8, 0.6, 0.5], cells = [8, 6, 5], periodic = ["z"] }
fluid = { viscosity = 0.01, density = 2, acceleration = [0.1, -9, 0.2] }
boundary.x-min = { type = "inlet", velocity = [0.5, 0, 0], profile = "parabolic", ramp = 0.1 }
boundary.x-max = { type = "outlet", pressure = 100, sponge = 0.2 }
boundary.y-max = { type = "wall", velocity = [0.1, 0, 0] }
initial = { velocity = ["0.1 * sin(3 * y)", 0, "z / 9"], pressure = "100 + x^2" }
body = [
  { name = "a", sphere = { center = [0.2, 0.2, 0.04], radius = 0.12 }, angular-velocity = [1, 0, 2] },
  { name = "b", box = { min = [0.5, 0, 0.1], max = [0.6, 0.2, 0.3], rotation = 20 }, velocity = [0, 0, 0.1] },
  { name = "c", cylinder = { center = [0.4, 0.45, 0.2], radius = 0.08, axis = [0, 1, 3], length = 0.3 } },
  { name = "d", stl = { file = "a.stl", scale = 0.1, rotation = [10, 0, 5], center = [0.15, 0.45, 0.35] } },
  { name = "e", voxels = { file = "a.raw", cells = [2, 2, 2], bits = 8, solid = [1, 9], min = [0.6, 0.3, 0], max = [0.8, 0.5, 0.2] } },
]
probe = [{ name = "p", points = [[0.7, 0.1, 0.5], [0, 0.6, 0.2]] }]
slice = [{ field = "vorticity", normal = "y", at = 0.3, range = [-1, 1] }]
coefficients = { area = 0.1, speed = 1, length = 0.2, window = [0, 0.02] }
solver = { speed = 1, mach = 0.2, smagorinsky = 0.1 }
output = { forces = { steps = 2 }, totals = 0.01, pictures = false, fields = true }
run = { time = 0.03, steady = 0.01 }
"#;

const NUMBERS: [&str; 16] = [
    "0",
    "-1",
    "1",
    "2",
    "3",
    "0.5",
    "16",
    "1e-30",
    "1e-7",
    "1e7",
    "1e30",
    "-1e30",
    "nan",
    "inf",
    "65535",
    "9223372036854775807",
];
const WORDS: [u64; 8] = [0, 1, 2, 7, 1 << 31, 1 << 61, 0x7ff8 << 48, u64::MAX];

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit.max(1)
    }

    /// Changes, drops, repeats or cuts off some bytes.
    fn scramble(&mut self, bytes: &mut Vec<u8>) {
        let (at, from) = (self.below(bytes.len()), self.below(bytes.len()));
        let end = (at + 1 + self.below(12)).min(bytes.len());
        match self.below(8) {
            _ if bytes.is_empty() => {}
            0..3 => bytes[at] = bytes[from],
            3 => bytes[at] = self.below(256) as u8,
            4 | 5 => drop(bytes.drain(at..end)),
            6 => drop(bytes.splice(from..from, bytes[at..end].to_vec())),
            _ => bytes.truncate(at),
        }
    }

    /// Mostly gives one of a text's numbers another value, which leaves its syntax whole.
    fn mistype(&mut self, bytes: &mut Vec<u8>) {
        let is_digit = |at: usize| bytes.get(at).is_some_and(|it| b"0123456789.-".contains(it));
        let starts = (1..bytes.len()).filter(|&at| is_digit(at) && b" [".contains(&bytes[at - 1]));
        let starts: Vec<usize> = starts.collect();
        match starts.get(self.below(starts.len() * 5 / 4)) {
            Some(&start) => {
                let end = (start..).find(|&at| !is_digit(at)).unwrap();
                bytes.splice(start..end, NUMBERS[self.below(NUMBERS.len())].bytes());
            }
            None => self.scramble(bytes),
        }
    }

    /// Mostly gives one of the first or the last 64-bit words another value.
    fn miscount(&mut self, bytes: &mut Vec<u8>) {
        let (words, word) = (bytes.len() / 8, self.below(70));
        if words < 70 || self.below(5) == 0 {
            return self.scramble(bytes);
        }
        let at = if word < 64 { 8 * word } else { bytes.len() - 8 * (word - 63) };
        bytes[at..at + 8].copy_from_slice(&WORDS[self.below(WORDS.len())].to_le_bytes());
    }
}

/// Tries damaged copies of a sound sample. Some must pass, or the damage would not reach beyond the syntax.
fn fuzz(
    sample: &[u8],
    trials: u64,
    damage: fn(&mut Dice, &mut Vec<u8>),
    read: impl Fn(&[u8]) -> Result<()>,
) {
    read(sample).unwrap();
    let rounds = std::env::var("KERNELSMITH_FUZZ_ROUNDS").map_or(1, |it| it.parse().unwrap());
    let mut passed = 0;
    for seed in 0..trials * rounds {
        let (mut dice, mut bytes) =
            (Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)), sample.to_vec());
        (0..=dice.below(3)).for_each(|_| damage(&mut dice, &mut bytes));
        let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| read(&bytes))) else {
            panic!(
                "with the seed {seed}:\n{}",
                String::from_utf8_lossy(&bytes[..bytes.len().min(2000)])
            );
        };
        passed += u64::from(outcome.is_ok());
    }
    assert!((1..trials * rounds).contains(&passed), "{passed} trials passed");
}

fn ascii_box() -> String {
    let vertex = |[x, y, z]: [f32; 3]| format!("vertex {x} {y} {z}\n");
    let facet = |corners: [[f32; 3]; 3]| {
        format!(
            "facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n",
            corners.map(vertex).concat()
        )
    };
    format!("solid a\n{}endsolid a\n", cuboid([1.5; 3]).into_iter().map(facet).collect::<String>())
}

/// Takes a few steps of a run, and sums it up.
fn start(case: &Case, folder: &std::path::Path, existing: Existing) -> Result<()> {
    Run::new(&any_device(), case, folder, existing)?.watch(|_| ControlFlow::Break(())).map(drop)
}

#[test]
fn formulas() {
    let sample = b"-2.5e-1 * sin(2 * pi * x)^2 / (1 + exp(-y^2)) + step(z - .5)";
    fuzz(sample, 5000, Dice::scramble, |bytes| {
        String::from_utf8_lossy(bytes).parse::<Formula>().map(|it| _ = it.at([0.3, -2.0, 0.0]))
    });
}

#[test]
fn cases() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    fs::write(folder.path().join("a.stl"), ascii_box()).unwrap();
    fs::write(folder.path().join("a.raw"), [0, 1, 0, 20, 5, 0, 0, 1]).unwrap();
    fuzz(RICH.as_bytes(), 300, Dice::mistype, |bytes| {
        fs::write(&path, bytes).unwrap();
        let mut case = Case::read(&path)?;
        case.output.checkpoint = Some(kernelsmith::flow::case::Every::Switch(false));
        start(&case, &folder.path().join("out"), Existing::Overwrite)
    });
}

#[test]
fn meshes() {
    let (device, folder) = (any_device(), tempfile::tempdir().unwrap());
    let path = folder.path().join("a.stl");
    let stl =
        kernelsmith::flow::case::Stl { file: path.clone(), scale: Some(3.0), ..Default::default() };
    let case = crate::meshes::case_with(8, stl);
    let read = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        Solids::new(&device, &case).map(drop)
    };
    fuzz(ascii_box().as_bytes(), 300, Dice::mistype, read);
    let record = |corners| [&[0; 12], kernelsmith::bytemuck::bytes_of(&corners), &[0; 2]].concat();
    let records: Vec<u8> = cuboid([1.5; 3]).into_iter().flat_map(record).collect();
    fuzz(&[&[0; 80], &12u32.to_le_bytes()[..], &records].concat(), 300, Dice::miscount, read);
}

/// The checksum is made to match, so that the damage reaches the history and the lattice's snapshot.
#[test]
fn checkpoints() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let output = "[output]\npictures = false\nfields = false\ncheckpoint = true";
    let mut case = case(&format!("{}{output}", CHANNEL.replace("time = 0.5", "time = 0.02")));
    run_in(&any_device(), &case, folder.path(), Existing::Refuse)?;
    case.output.checkpoint = Some(kernelsmith::flow::case::Every::Switch(false));
    case.run.time = Some(0.5);
    let path = folder.path().join("checkpoint.bin");
    let whole = fs::read(&path).unwrap();
    fuzz(&whole[..whole.len() - 4], 300, Dice::miscount, |bytes| {
        fs::write(&path, [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()).unwrap();
        start(&case, folder.path(), Existing::Resume)
    });
    Ok(())
}
