//! Each kind of set-up against a flow whose answer is known in SI units, and the solver's choices.

use std::f64::consts::PI;

use kernelsmith::flow::{Ending, Flow};
use kernelsmith::lbm::{Collision, Storage};
use kernelsmith::{Device, Error, Result, device_test};

use crate::support::{CHANNEL, any_device, assert_near, case, is_quick, run};

/// Oil in a slit of 2 mm, probed on a wall, beside it, and in the middle at two places.
const SLIT: &str = "
    fluid = { viscosity = 1e-4, density = 800 }
    probe = [{ name = 'at', points = [[0.002, 0], [0.002, 2e-5], [0.001, 0.001], [0.003, 0.001]] }]
    run.steady = 1e-4
    domain = { size = [0.004, 0.002], cells = [40, 20] }
";

device_test! {
    fn every_drive_gives_poiseuille_flow(device: &Device, #[values(0, 1, 2, 3)] drive: usize) -> Result<()> {
        if !is_quick(device) {
            return Ok(());
        }
        // A gradient of 1,600 Pa/m gives a peak of 0.01 m/s.
        let inlet = "boundary.x-min = { type = 'inlet', velocity = [0.01, 0], profile = 'parabolic' }
                     boundary.x-max = { type = 'outlet', pressure = 1e5 }";
        let faces = "boundary.x-min = { type = 'pressure', pressure = 100006.4 }
                     boundary.x-max = { type = 'pressure', pressure = 1e5 }";
        let half = SLIT.replace("0.002], cells = [40, 20]", "0.001], cells = [40, 10]");
        let text = match drive {
            0 => format!("{SLIT}{inlet}"),
            1 => format!("{half}{inlet}\nboundary.y-max.type = 'slip'"),
            2 => format!("{SLIT}{faces}"),
            _ => SLIT.replace("800", "800, acceleration = [2, 0]").replace("20]", "20], periodic = ['x']"),
        };
        let summary = run(device, &text)?;
        let at = &summary.probes["at"];
        assert_eq!((summary.ending, summary.choices.collision), (Ending::Steady, Collision::Trt));
        assert_eq!(at[0].velocity, [0.0; 3]);
        assert_near(at[1].velocity[0], 0.01 * 4.0 * 0.01 * 0.99, 0.03);
        assert_near(at[3].velocity[0], 0.01, 0.008);
        if drive < 3 {
            assert_near(at[2].pressure - at[3].pressure, 3.2, 0.01);
            assert_near(at[3].pressure - 1e5, 1.6, 0.06);
        }
        assert_eq!(summary.permeability.is_some(), drive >= 2);
        summary.permeability.inspect(|&it| assert_near(it, 0.002 * 0.002 / 12.0, 0.005));
        Ok(())
    }

    fn an_initial_vortex_decays_at_its_rate(device: &Device) -> Result<()> {
        if is_quick(device) {
            let summary = run(device, "
                domain = { size = [2, 2], cells = [48, 48], periodic = ['x', 'y'] }
                fluid = { viscosity = 0.05, density = 3 }
                initial.velocity = ['2 * sin(pi * x) * cos(pi * y)', '-2 * cos(pi * x) * sin(pi * y)']
                initial.pressure = '50 + 3 * (cos(2 * pi * x) + cos(2 * pi * y))'
                probe = [{ name = 'at', points = [[0.5, 0], [2, 2]] }]
                run.time = 0.7
            ")?;
            let decay = (-2.0 * 0.05 * PI * PI * 0.7).exp();
            assert_eq!(summary.time, 0.7);
            assert_near(summary.totals.energy, decay * decay, 0.01);
            assert_near(summary.probes["at"][0].velocity[0], 2.0 * decay, 0.01);
            assert_near(summary.probes["at"][1].pressure - 50.0, 6.0 * decay * decay, 0.05);
        }
        Ok(())
    }

    fn a_porous_sample_takes_the_whole_drive(device: &Device) -> Result<()> {
        if is_quick(device) {
            let summary = run(device, "
                domain = { size = [1e-3, 1e-3, 1e-3], cells = [15, 15, 15], periodic = ['x', 'y', 'z'] }
                fluid = { viscosity = 1e-6, density = 1000, acceleration = [0, 0, 1e-3] }
                body = [{ name = 'grain', sphere = { center = [0, 0, 0], radius = 4e-4 } }]
                run.steady = 1e-3
            ")?;
            assert_near(summary.porosity, 1.0 - 4.0 / 3.0 * PI * 0.064, 0.02);
            assert_near(summary.forces["grain"][2], 1000.0 * 1e-3 * 1e-9 * summary.porosity, 0.005);
        }
        Ok(())
    }

    fn a_spinning_body_drags_the_fluid_round(device: &Device) -> Result<()> {
        if is_quick(device) {
            let summary = run(device, "
                domain = { size = [1, 1], cells = [40, 40] }
                fluid.viscosity = 0.1
                body = [{ name = 'shaft', cylinder = { center = [0.5, 0.5], radius = 0.2 }, angular-velocity = 3 }]
                probe = [{ name = 'rim', points = [[0.7, 0.5], [0.5, 0.5]] }]
                run.time = 1
            ")?;
            assert_near(summary.choices.speed, 0.6, 1e-9);
            assert_near(summary.probes["rim"][0].velocity[1], 0.6, 0.03);
            assert!(summary.probes["rim"][1].solid && summary.notes[0].contains("within a body"));
        }
        Ok(())
    }
}

#[test]
fn gravity_gives_hydrostatic_pressure_and_buoyancy() -> Result<()> {
    let summary = run(
        &any_device(),
        "
        domain = { size = [1, 2], cells = [10, 20] }
        fluid = { viscosity = 1e-6, density = 1000, acceleration = [0, -9.81] }
        boundary.y-max = { type = 'pressure', pressure = 1e5 }
        body = [{ name = 'float', box = { min = [0.3, 1], max = [0.7, 1.5] } }]
        probe = [{ name = 'floor', points = [[0.5, 0]] }]
        run.time = 1
    ",
    )?;
    assert_eq!(summary.totals.max_speed, 0.0);
    assert_near(summary.probes["floor"][0].pressure, 1e5 + 2.0 * 9810.0, 1e-9);
    assert_near(summary.forces["float"][1], 0.2 * 9810.0, 1e-9);
    Ok(())
}

#[test]
fn no_pressure_acts_where_a_body_is_dry() -> Result<()> {
    let forces = |bodies: &str| {
        let text = format!(
            "domain = {{ size = [2, 2, 2], cells = [20, 20, 20] }}
            fluid = {{ viscosity = 1e-6, density = 1000, acceleration = [0, 0, -10] }}
            boundary.z-max = {{ type = 'pressure' }}
            run.time = 1
            body = [{bodies}]"
        );
        Flow::new(&any_device(), &case(&text))?.forces()
    };
    let block = |name: &str, low: f64, high: f64| {
        format!(
            "{{ name = '{name}', box = {{ min = [0.5, 0.5, {low}], max = [1.5, 1, {high}] }} }},"
        )
    };
    // The water above a block on the floor weighs on it, and one that stands clear of that floats.
    assert_near(forces(&block("a", 0.0, 0.5))?[0][2], -0.5 * 1.5 * 1e4, 1e-9);
    assert_near(forces(&block("a", 0.02, 0.5))?[0][2], 0.5 * 0.5 * 1e4, 1e-9);
    let stack = forces(&(block("a", 0.3, 0.5) + &block("b", 0.5, 1.0)))?;
    assert_near(stack[0][2], 0.5 * 1.7 * 1e4, 1e-9);
    assert_near(stack[1][2], -0.5 * 1e4, 1e-9);
    assert!(
        forces("{ name = 'pile', cylinder = { center = [1, 1, 1], radius = 0.3 } }")?[0][2].abs()
            < 1e-9
    );
    // A ball touches the floor in a point, however many of its cells do.
    let ball = forces("{ name = 'ball', sphere = { center = [1, 1, 0.7], radius = 0.7 } }")?;
    assert_near(ball[0][2], 4.0 / 3.0 * PI * 0.343 * 1e4, 0.03);
    // Against a side wall, the water pushes from the other side alone.
    let ledge = forces("{ name = 'ledge', box = { min = [0, 0.5, 1], max = [0.5, 1.5, 1.4] } }")?;
    assert_near(ledge[0][0], -0.4 * 0.8 * 1e4, 1e-9);
    Ok(())
}

#[test]
fn a_sample_with_a_moving_body_has_no_permeability() -> Result<()> {
    let permeability = |spin: f64| {
        let slit = SLIT
            .replace("800", "800, acceleration = [2, 0]")
            .replace("20]", "20], periodic = ['x']");
        let body = "name = 'a', sphere = { center = [0.002, 0.001], radius = 4e-4 }";
        Flow::new(
            &any_device(),
            &case(&format!("{slit}body = [{{ {body}, angular-velocity = {spin} }}]")),
        )?
        .permeability()
    };
    assert!(permeability(0.0)?.is_some() && permeability(1.0)?.is_none());
    Ok(())
}

#[test]
fn an_inlet_rises_over_its_ramp() -> Result<()> {
    let mut flow = Flow::new(&any_device(), &case(&CHANNEL.replace("ramp = 0.1", "ramp = 0.4")))?;
    for share in [0.5, 1.0] {
        flow.advance((0.2 / flow.choices().time_step) as u64)?;
        assert_near(flow.probe(&[[0.005, 0.1, 0.0]])?[0].velocity[0], 0.5 * share, 0.05);
    }
    Ok(())
}

#[test]
fn the_solver_chooses_by_the_reynolds_number_unless_told() -> Result<()> {
    let choose = |viscosity: &str, solver: &str| {
        let text = format!("{}[solver]\n{solver}", CHANNEL.replace("0.002", viscosity));
        Flow::new(&any_device(), &case(&text)).map(|flow| flow.choices().clone())
    };
    let [creeping, laminar, turbulent] =
        [choose("10", "")?, choose("1e-3", "")?, choose("1e-9", "")?];
    assert_eq!((creeping.collision, creeping.smagorinsky), (Collision::Trt, 0.0));
    assert_near(creeping.relaxation_time, 1.0, 1e-3);
    assert!(
        laminar.smagorinsky == 0.0
            && laminar.notes.is_empty()
            && (0.09..=0.1).contains(&laminar.mach)
    );
    assert!(turbulent.smagorinsky > 0.0 && turbulent.to_string().contains("validated only"));

    let told =
        choose("1e-9", "collision = 'bgk'\nsmagorinsky = 0\nstorage = 'f64'\ntime-step = 1e-4")?;
    assert_eq!(
        (told.collision, told.smagorinsky, told.storage, told.steps),
        (Collision::Bgk, 0.0, Storage::F64, 5000)
    );
    assert_near(choose("1e-3", "relaxation-time = 0.52")?.relaxation_time, 0.52, 1e-12);
    assert_near(
        choose("1e-3", "speed = 5\nmach = 0.2")?.time_step,
        0.2 / 3f64.sqrt() * 0.01 / 5.0,
        0.02,
    );
    Ok(())
}

#[test]
fn the_turbulence_model_keeps_an_unresolved_flow_stable() -> Result<()> {
    let text = CHANNEL.replace("0.002", "1e-7").replace("time = 0.5", "time = 10");
    assert!(run(&any_device(), &text)?.totals.max_speed < 2.0);
    let bare = run(&any_device(), &format!("{text}[solver]\nsmagorinsky = 0\ncollision = 'bgk'"));
    assert!(matches!(bare, Err(Error::Diverged { .. })));
    Ok(())
}

#[test]
fn a_flow_that_still_changes_is_not_called_steady() -> Result<()> {
    let text =
        SLIT.replace("800", "800, acceleration = [2, 0]").replace("20]", "20], periodic = ['x']");
    assert_eq!(run(&any_device(), &format!("{text}run.time = 0.03"))?.ending, Ending::Unsteady);
    Ok(())
}

#[test]
fn a_lid_that_is_too_fast_for_the_grid_still_turns_the_fluid_its_way() -> Result<()> {
    let text = "
        domain = { size = [1, 1], cells = [32, 32] }
        fluid.viscosity = 1e-3
        boundary.y-max = { type = 'wall', velocity = [1, 0] }
        probe = [{ name = 'low', points = [[0.5, 0.2]] }]
        run.time = 20
    ";
    let summary = run(&any_device(), text)?;
    assert!(summary.probes["low"][0].velocity[0] < -0.1 && summary.totals.max_speed < 1.5);
    assert!(summary.choices.to_string().contains("sliding wall"));
    Ok(())
}

#[test]
fn an_inflow_fills_a_long_narrow_channel_at_once() -> Result<()> {
    let text = "
        domain = { size = [0.004, 0.0002], cells = [120, 6] }
        fluid = { viscosity = 1e-6, density = 1000 }
        boundary = { x-min = { type = 'inlet', velocity = [0.01, 0] }, x-max.type = 'outlet' }
        run.time = 0.1
    ";
    let summary = run(&any_device(), text)?;
    assert_near(summary.totals.velocity[0], 0.01, 0.02);
    assert!(summary.notes.is_empty());
    let plug = "body = [{ name = 'plug', box = { min = [0.002, 0], max = [0.003, 0.0002] } }]";
    assert!(run(&any_device(), &format!("{text}{plug}"))?.notes[0].contains("way out"));
    Ok(())
}

#[test]
fn a_stream_between_open_sides_does_not_leak_through_them() -> Result<()> {
    let text = "
        domain = { size = [2, 1], cells = [32, 16] }
        fluid.viscosity = 1e-2
        run.time = 2
        [boundary]
        x-min = { type = 'inlet', velocity = [1, 0] }
        x-max.type = 'outlet'
        y-min.type = 'outlet'
        y-max.type = 'outlet'
    ";
    assert_near(run(&any_device(), text)?.totals.velocity[0], 1.0, 1e-3);
    Ok(())
}

#[test]
fn pressures_and_forces_in_a_closed_box_do_not_drift() -> Result<()> {
    let text = "
        domain = { size = [1, 1], cells = [24, 24] }
        fluid.viscosity = 0.02
        initial.pressure = '0.01 * x'
        body = [
          { name = 'shaft', sphere = { center = [0.513, 0.47], radius = 0.2 }, angular-velocity = 5 },
          { name = 'step', box = { min = [0.4, 0], max = [0.9, 0.1] } },
        ]
        run.time = 20
    ";
    let mut flow = Flow::new(&any_device(), &case(text))?;
    let mut after = |steps| -> Result<[f64; 2]> {
        flow.advance(steps)?;
        Ok([flow.probe(&[[0.1, 0.1, 0.0]])?[0].pressure, flow.forces()?[1][1]])
    };
    // The mass has just been restored; then it is about to be; then the same, much later.
    let first = after(7200)?;
    for [pressure, force] in [after(238)?, after(12_000)?] {
        assert_near(pressure, first[0], 0.002);
        assert_near(force, first[1], 0.02);
    }
    Ok(())
}
