//! The files of a run, and its statistics. `.ci/vtk` reads the fields with VTK itself.

use std::fs::{self, File};
use std::io::BufReader;

use kernelsmith::Result;
use kernelsmith::flow::case::Slice;
use kernelsmith::flow::{Existing, Flow, Preview, Statistics};

use crate::support::{CHANNEL, any_device, assert_near, assert_refused, case, names, run_in};

#[test]
fn a_run_writes_tables_pictures_and_a_series_of_fields() -> Result<()> {
    let more = "[output]\nforces = { steps = 100 }\nfields = 0.25\npictures = 0.3\n\
                [[slice]]\nfield = 'speed'\n[[slice]]\nfield = 'speed'\nrange = [0, 2]\n\
                [coefficients]\narea = 0.5\nspeed = 2\nwindow = [0.2, 0.5]\n[solver]\ntime-step = 1e-3";
    let case = case(&format!("{}{more}", CHANNEL.replace("\"rod\"", "'=a,\"b\"'")));
    let folder = tempfile::tempdir().unwrap();
    let summary = run_in(&any_device(), &case, folder.path(), Existing::Refuse)?;
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(
        names(folder.path()).join(" "),
        "fields-000000000.vti fields-000000250.vti fields-000000500.vti fields.pvd forces.csv probes.csv \
         speed-000000000.png speed-000000300.png speed.png speed2-000000000.png speed2-000000300.png speed2.png \
         summary.json totals.csv"
    );
    assert!(read("fields.pvd").contains(r#"timestep="0.25" part="0" file="fields-000000250.vti""#));
    assert!(read("summary.json").contains("\"steps\": 500"));

    let table = |name: &str| {
        let text = read(name);
        let row = |line: &str| line.split(',').map(|it| it.parse().unwrap()).collect::<Vec<f64>>();
        (text.lines().next().unwrap().to_owned(), text.lines().skip(1).map(row).collect::<Vec<_>>())
    };
    let (header, forces) = table("forces.csv");
    assert_eq!(header, r#"step,time,"fx(=a,""b"")","fy(=a,""b"")""#);
    assert_eq!(forces.iter().map(|row| row[1]).collect::<Vec<_>>(), [0.0, 0.1, 0.2, 0.3, 0.4, 0.5]);
    let (name, force) = summary.forces.first_key_value().unwrap();
    assert_near(forces[5][2], force[0], 1e-8);
    // Half the density, times the area, times the squared speed, is 2.
    let coefficients = &summary.coefficients[name];
    assert_eq!((coefficients.samples, coefficients.window), (4, [0.2, 0.5]));
    assert_near(
        coefficients.drag.mean,
        forces[2..].iter().map(|row| row[2]).sum::<f64>() / 4.0 / 2.0,
        1e-8,
    );

    let (header, probes) = table("probes.csv");
    assert_eq!(
        header,
        "step,time,ux(wake[0]),uy(wake[0]),p(wake[0]),ux(wake[1]),uy(wake[1]),p(wake[1])"
    );
    assert_near(probes.last().unwrap()[7], summary.probes["wake"][1].pressure, 1e-8);
    assert_eq!(table("totals.csv").0, "step,time,energy,ux,uy,max_speed");

    let decoder =
        png::Decoder::new(BufReader::new(File::open(folder.path().join("speed.png")).unwrap()));
    assert!(decoder.read_info().unwrap().info().width > 1200);
    Ok(())
}

#[test]
fn a_picture_has_the_colours_of_its_bar() -> Result<()> {
    let flow = Flow::new(
        &any_device(),
        &case(
            "
        domain = { size = [3, 2, 2], cells = [30, 20, 20] }
        fluid.viscosity = 1
        initial.velocity = ['y', 0, 0]
        body = [{ name = 'block', box = { min = [0.3, 1.4, 0], max = [0.9, 1.8, 1] } }]
        run.time = 1
    ",
        ),
    )?;
    // The plot is 1,200 by 800 pixels, from [16, 72] on. The bar is 560 wide, and centred below it.
    let colours = |field, range, share: f64| -> Result<[[u8; 3]; 3]> {
        let picture = flow.picture(&Slice { field, range: Some(range), ..Slice::default() })?;
        let at = |x: usize, y: usize| picture.pixels()[y * picture.size()[0] + x];
        Ok([
            at(900, 72 + 600),
            at(336 + (560.0 * share) as usize, 72 + 800 + 24),
            at(16 + 240, 72 + 160),
        ])
    };
    use kernelsmith::flow::case::Field::{Speed, Vorticity};
    for [fluid, bar, block] in
        [colours(Speed, [0.0, 2.0], 0.25)?, colours(Vorticity, [-4.0, 1.0], 0.6)?]
    {
        assert!(fluid.iter().zip(bar).all(|(a, b)| a.abs_diff(b) < 3), "{fluid:?} {bar:?}");
        assert!(block == [110; 3] && fluid != block && fluid != [255; 3]);
    }
    assert_refused(flow.picture(&Slice { at: Some(9.0), ..Slice::default() }), &["from 0 to 2"]);
    Ok(())
}

#[test]
fn the_standard_error_allows_for_correlation() {
    // Each of 80 independent values stands 50 times, and they spread evenly from 0 to 1.
    let noise = |seed: u64| {
        let stir = |bits: u64, _| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (0..3).fold(seed + 1, stir) as f64 / u64::MAX as f64
    };
    let error = |trial: u64| {
        Statistics::of(&(0..4000).map(|it| noise(80 * trial + it / 50)).collect::<Vec<_>>())
            .unwrap()
            .error
            .unwrap()
    };
    let typical = ((0..100).map(|trial| error(trial).powi(2)).sum::<f64>() / 100.0).sqrt();
    assert_near(typical, (1.0f64 / 12.0 / 80.0).sqrt(), 0.1);
    assert_eq!((Statistics::of(&[]), Statistics::of(&[3.0]).unwrap().error), (None, None));
}

#[test]
fn earlier_results_stay_unless_asked_and_other_files_always() -> Result<()> {
    let (device, folder) = (any_device(), tempfile::tempdir().unwrap());
    let run = |more: &str, existing| {
        run_in(
            &device,
            &case(&format!("{CHANNEL}[output]\npictures = false\n{more}")),
            folder.path(),
            existing,
        )
    };
    let mine = ["pressure1.png", "speed-202701041200.png", "speed-notes.png", "speed2026.png"];
    mine.iter().for_each(|name| fs::write(folder.path().join(name), "mine").unwrap());
    run("fields = 0.1", Existing::Refuse)?;
    let first = names(folder.path());
    assert_refused(run("", Existing::Refuse), &["earlier run"]);
    assert_refused(run("", Existing::Resume), &["no checkpoint.bin"]);
    assert_refused(run("[solver]\ntime-step = 1", Existing::Overwrite), &["Mach"]);
    assert_eq!(names(folder.path()), first);
    run("fields = false", Existing::Overwrite)?;
    let mut left = [mine, ["forces.csv", "probes.csv", "summary.json", "totals.csv"]].concat();
    left.sort();
    assert_eq!(names(folder.path()), left);
    Ok(())
}

#[test]
fn a_preview_shows_the_body_the_memory_and_the_time() -> Result<()> {
    let preview = Preview::new(&any_device(), &case(CHANNEL))?;
    assert_near(preview.volumes["rod"], std::f64::consts::PI * 9e-4, 0.15);
    assert!(preview.sketch.lines().nth(7).unwrap()[17..23].contains("###"), "{}", preview.sketch);
    assert!((1200 * 36..1200 * 100).contains(&preview.bytes) && preview.seconds > 0.0);
    Ok(())
}
