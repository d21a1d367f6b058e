//! Bad cases are refused with their line and their cause.

use std::fs;

use kernelsmith::flow::{Case, Existing, Flow, Formula, Run};

use crate::support::{CHANNEL, any_device, assert_refused, case};

const ROD: &str = "cylinder = { center = [0.15, 0.09], radius = 0.03 }";

#[test]
fn mistakes_name_the_file_the_line_and_the_cause() {
    let mistakes = [
        ("viscosity", "viscocity", 5, "unknown key `viscocity`"),
        ("0.002", "-0.002", 5, "`fluid.viscosity` is -0.002, but must be above 0"),
        ("0.002", "nan", 5, "must be above 0"),
        ("0.002", "\"thin\"", 5, "expected a number"),
        ("0.002", "0,002", 5, "a decimal point in place of the comma"),
        ("0.002", ".002", 5, "a digit before it"),
        ("0.002", "\u{a0}0.002", 5, "no-break space"),
        ("[0.5, 0]", "[0.5, \u{2212}1]", 8, "a plain `-`"),
        ("\"rod\"", "\u{201c}rod\u{201d}", 11, "straight quotes"),
        (ROD, "stl.file = \"parts\\wing.stl\"", 12, "a path with `/`"),
        ("[60, 20]", "[60, 30]", 3, "not cubes; this size would take [60, 20]"),
        ("[60, 20]", "[60, 20, 1]", 3, "needs 2 values"),
        ("[60, 20]", "[-60, 20]", 3, "expected a whole number"),
        ("[60, 20]", "[0, 0]", 3, "from 1 to"),
        ("[60, 20]", "[6000000, 2000000]", 3, "the largest grid"),
        ("[60, 20]", "[60, 20]\nperiodic = [\"x\"]", 9, "x is periodic"),
        ("x-max", "z-max", 9, "the domain is a plane"),
        ("x-max", "right", 9, "unknown name `right`"),
        ("\"outlet\", pressure = 100", "\"wall\"", 8, "nowhere to go"),
        ("\"outlet\", pressure = 100", "\"wall\", velocity = [1, 0]", 9, "crosses the wall"),
        ("\"outlet\"", "\"slip\"", 9, "only for outlets and pressure faces"),
        ("[0.15, 0.09]", "[1.5, 0.09]", 10, "outside the domain"),
        ("radius = 0.03", "radius = 30", 10, "leaves no fluid"),
        ("radius = 0.03", "radius = 0", 12, "`body.cylinder.radius` is 0"),
        (ROD, "", 10, "needs one of"),
        (ROD, "stl = { file = \"absent.stl\" }", 12, "absent.stl"),
        (ROD, "stl = { file = \"short.stl\" }", 12, "short.stl: this is truncated"),
        (ROD, "stl = { file = \"whole.stl\", scale = 1e9 }", 12, "scale and place"),
        ("[0.455, 0.055]", "\n[0.455, 0.255]", 16, "outside the domain"),
        ("[run]", "[[probe]]\nname = \"wake\"\npoints = [[0, 0]]\n[run]", 17, "second time"),
        ("time = 0.5", "", 16, "needs a `time`"),
        ("time = 0.5", "time = 1e20", 17, "at most 1e12"),
        (
            "[run]",
            "[solver]\ncollision = \"mrt\"\n[run]",
            17,
            "the choices are bgk, trt, regularized",
        ),
        ("[run]", "[solver]\ntime-step = 0.1\n[run]", 17, "Mach"),
        ("[run]", "[output]\nforces = { step = 3 }\n[run]", 17, "{ steps = N }"),
        ("[run]", "[initial]\npressure = \"sin(w)\"\n[run]", 17, "`w` is none of"),
        ("[run]", "[initial]\nvelocity = [\"sqrt(x - 1)\", 0]\n[run]", 17, "NaN at"),
    ];
    let (device, folder) = (any_device(), tempfile::tempdir().unwrap());
    let (path, out) = (folder.path().join("case.toml"), folder.path().join("out"));
    let stl = fs::read("cases/sphere.stl").unwrap();
    fs::write(folder.path().join("whole.stl"), &stl).unwrap();
    fs::write(folder.path().join("short.stl"), &stl[..5000]).unwrap();
    for (old, new, line, cause) in mistakes {
        fs::write(&path, CHANNEL.replace(old, new)).unwrap();
        let run =
            Case::read(&path).and_then(|case| Run::new(&device, &case, &out, Existing::Refuse));
        assert_refused(run, &[&format!("case.toml:{line}: "), cause]);
        assert!(!out.exists());
    }
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("\u{feff}{}", CHANNEL.replace('\n', "\r\n"));
    let latin = [b"# 20 \xb0C\n", CHANNEL.as_bytes()].concat();
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect(), latin]
    {
        fs::write(folder.path().join("case.toml"), bytes).unwrap();
        assert_eq!(Case::read(folder.path().join("case.toml")).unwrap().fluid.density, Some(2.0));
    }
}

#[test]
fn limits_are_refused() {
    assert_refused("#".repeat(5 << 20).parse::<Case>(), &["at most 4194304 bytes"]);
    assert_refused(format!("a = {}", "[".repeat(100_000)).parse::<Case>(), &["line 1"]);
    assert_refused("(".repeat(900).parse::<Formula>(), &["deeper than 32"]);
    assert_refused("1+".repeat(900).parse::<Formula>(), &["longer than"]);
}

#[test]
fn a_case_that_was_changed_in_code_is_checked_too() {
    let mut case = case(CHANNEL);
    case.probes[0].points[1].pop();
    assert_refused(Flow::new(&any_device(), &case), &["probe.points", "needs 2 values"]);
    assert_refused(Flow::new(&any_device(), &Case::default()), &["`domain.size` needs 2 or 3"]);
}

#[test]
fn formulas_follow_the_rules_of_algebra() {
    let values = [
        ("-x^2", -4.0),
        ("2^-x^2 * 16", 1.0),
        ("y - x - 1", 0.0),
        ("12 / x / y", 2.0),
        ("1e-1*(z+5)-cos(pi)", 2.0),
    ];
    for (text, value) in values {
        assert_eq!(text.parse::<Formula>().unwrap().at([2.0, 3.0, 5.0]), value, "{text}");
    }
    for text in ["", "2 x", "sin x", "(1", "1 +", "x**2", ".", "é"] {
        assert_refused(text.parse::<Formula>(), &["formula"]);
    }
}

#[test]
fn every_example_is_a_sound_case() {
    let paths = fs::read_dir("cases").unwrap().map(|entry| entry.unwrap().path());
    let cases = paths
        .filter(|path| path.extension().unwrap() == "toml")
        .map(|path| Case::read(path).unwrap());
    assert!(cases.count() >= 9);
}
