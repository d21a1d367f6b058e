//! From shapes and files to solid cells.

use std::f64::consts::PI;
use std::fs;

use kernelsmith::flow::case::{Rotation, Stl};
use kernelsmith::flow::{Case, Solids, Triangle, read_stl};
use kernelsmith::lbm::Geometry;
use kernelsmith::testing::instrumented;
use kernelsmith::testing::test_data;
use kernelsmith::{Device, Result, device_test};

use crate::meshes::{case_with, cuboid, quad, sphere};
use crate::support::{any_device, assert_near, assert_refused, case, is_quick};

/// The body of each cell, with x fastest.
fn cells_of(solids: &Solids, case: &Case) -> Vec<u8> {
    let (sides, mut cells) = (&case.domain.cells, vec![0; case.domain.cells.iter().product()]);
    cells
        .chunks_mut(sides[0])
        .enumerate()
        .for_each(|(row, cells)| solids.row(row % sides[1], row / sides[1], cells));
    cells
}

fn cells(device: &Device, case: &Case) -> Result<Vec<u8>> {
    Ok(cells_of(&Solids::new(device, case)?, case))
}

fn count(cells: &[u8]) -> f64 {
    cells.iter().filter(|&&body| body != 0).count() as f64
}

fn mesh(triangles: Vec<Triangle>, scale: f64, degrees: [f64; 3]) -> Stl {
    Stl {
        triangles: Some(triangles.into()),
        scale: Some(scale),
        rotation: Some(Rotation::Space(degrees)),
        ..Stl::default()
    }
}

/// The pieces into which the solid or the fluid cells of a cube fall, along all 26 links.
fn pieces(cells: &[u8], side: usize, solid: bool) -> usize {
    let (mut open, mut pieces): (Vec<bool>, _) =
        (cells.iter().map(|&body| (body != 0) == solid).collect(), 0);
    while let Some(first) = open.iter().position(|&it| it) {
        let mut pending = vec![[first % side, first / side % side, first / side / side]];
        while let Some(cell) = pending.pop() {
            for link in 0..27 {
                let [x, y, z] =
                    [0, 1, 2].map(|axis| (cell[axis] + link / [1, 3, 9][axis] % 3).wrapping_sub(1));
                if x.max(y).max(z) < side && std::mem::take(&mut open[(z * side + y) * side + x]) {
                    pending.push([x, y, z]);
                }
            }
        }
        pieces += 1;
    }
    pieces
}

const TURNS: [[f64; 3]; 4] = [[17.0, 31.0, 5.0], [0.0; 3], [45.0, 0.0, 0.0], [45.0, 35.264, 0.0]];

device_test! {
    fn every_device_finds_the_same_cells(device: &Device) -> Result<()> {
        let side = if instrumented(device) { 8 } else { 37 };
        let sheet = quad([[-9.0, -9.0, 0.9], [9.0, -9.0, 0.9], [9.0, 9.0, 0.9], [-9.0, 9.0, 0.9]]);
        let case = case_with(side, mesh([sphere(4), sheet.to_vec()].concat(), 0.4 * side as f64, TURNS[0]));
        let found = cells(device, &case)?;
        assert!(count(&found) > 0.15 * found.len() as f64 && found == cells(&any_device(), &case)?);
        Ok(())
    }

    fn a_mesh_of_a_sphere_has_its_cells_and_its_walls(device: &Device) -> Result<()> {
        if instrumented(device) {
            return Ok(());
        }
        let meshed = case_with(24, mesh(sphere(64), 9.3, TURNS[0]));
        let mut exact = meshed.clone();
        let center = exact.bodies[0].stl.take().unwrap().position;
        exact.bodies[0].sphere = Some(kernelsmith::flow::case::Sphere { center, radius: 9.3 });
        let [a, b] = [Solids::new(device, &meshed)?, Solids::new(device, &exact)?];
        let (found, wanted) = (cells_of(&a, &meshed), cells_of(&b, &exact));
        assert_near(count(&wanted), 4.0 / 3.0 * PI * 9.3f64.powi(3), 0.005);
        assert!(found.iter().zip(&wanted).filter(|(a, b)| a != b).count() < 20);

        let is_wall = |cells: &[u8], at: usize| cells[at] == 0 && cells[at + 25] != 0;
        let links = (0..found.len() - 25).filter(|&at| is_wall(&found, at) && is_wall(&wanted, at));
        let miss = |at: usize| [&a, &b].map(|solids| solids.distance(1, [at % 24, at / 24 % 24, at / 576], [1, 1, 0]));
        let misses: Vec<f64> = links.map(miss).map(|[found, wanted]| (found - wanted).abs()).collect();
        assert!(misses.len() > 300 && misses.iter().sum::<f64>() < 0.01 * misses.len() as f64, "{misses:?}");
        Ok(())
    }

    fn thin_parts_survive_at_any_angle(device: &Device, #[values(0.0, 0.3, 0.9)] thickness: f32) -> Result<()> {
        for degrees in &TURNS[..if instrumented(device) { 0 } else { 4 }] {
            let plate = cells(device, &case_with(16, mesh(cuboid([60.0, 60.0, thickness]), 1.0, *degrees)))?;
            assert_eq!(pieces(&plate, 16, false), 2, "a plate leaks at {degrees:?}");
            assert!(count(&plate) < 0.2 * plate.len() as f64);
            let wire = cells(device, &case_with(16, mesh(cuboid([thickness / 3.0, thickness / 3.0, 12.0]), 1.0, *degrees)))?;
            assert!(pieces(&wire, 16, true) == 1 && count(&wire) >= 7.0, "a wire breaks at {degrees:?}");
        }
        Ok(())
    }

    fn flawed_meshes_fill_like_sound_ones(device: &Device) -> Result<()> {
        if instrumented(device) {
            return Ok(());
        }
        let volume = |triangles| cells(device, &case_with(32, mesh(triangles, 9.0, TURNS[0]))).map(|it| count(&it));
        let whole = volume(sphere(16))?;
        let holed = sphere(16).into_iter().enumerate().filter(|(index, _)| index % 41 != 0).map(|it| it.1);
        assert_near(volume(holed.collect())?, whole, 0.005);
        let flip = |(index, [a, b, c]): (usize, Triangle)| if index % 3 == 0 { [a, c, b] } else { [a, b, c] };
        assert_near(volume(sphere(16).into_iter().enumerate().map(flip).collect())?, whole, 0.002);
        // A part within another, and a box without its lid.
        assert_eq!(volume([sphere(16), cuboid([1.0; 3])].concat())?, whole);
        assert_near(volume(cuboid([2.0; 3])[2..].to_vec())?, 18f64.powi(3), 0.1);
        assert_near(volume(cuboid([2.0; 3]))?, 18f64.powi(3), 0.02);
        Ok(())
    }

    fn public_meshes_have_their_volumes(device: &Device) -> Result<()> {
        let Some(folder) = test_data("stl").filter(|_| is_quick(device)) else { return Ok(()) };
        let volume = |name: &str, scale: f64, degrees: [f64; 3]| {
            let stl = Stl { center: vec![40.0; 3], ..mesh(read_stl(folder.join(name))?, scale, degrees) };
            cells(device, &case_with(80, stl)).map(|cells| count(&cells) / scale.powi(3))
        };
        for degrees in [TURNS[0], TURNS[1]] {
            assert_near(volume("half_donut_ascii.stl", 16.0, degrees)?, 2.343149, 0.02);
            assert_near(volume("half_donut_binary.stl", 16.0, degrees)?, 2.343149, 0.02);
            assert_near(volume("unit_sphere.stl", 30.0, degrees)?, 4.152741, 0.005);
            assert_near(volume("angle_block.stl", 30.0, degrees)?, 1.145523, 0.02);
        }
        // The teapot is open, so its volume is that which its triangles enclose about their middle.
        let teapot = read_stl(folder.join("teapot.stl"))?;
        let corners = teapot.as_flattened();
        let middle = [0, 1, 2].map(|axis| corners.iter().map(|it| f64::from(it[axis])).sum::<f64>() / corners.len() as f64);
        let cone = |triangle: &Triangle| {
            let [a, b, c] = triangle.map(|it| [0, 1, 2].map(|axis| f64::from(it[axis]) - middle[axis]));
            (0..3).map(|k| a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3])).sum::<f64>() / 6.0
        };
        let enclosed: f64 = teapot.iter().map(cone).sum();
        for degrees in TURNS {
            assert_near(volume("teapot.stl", 33.0 / enclosed.cbrt(), degrees)?, enclosed, 0.04);
        }
        Ok(())
    }
}

#[test]
fn a_tube_without_ends_is_a_pipe_or_a_rod_as_told() -> Result<()> {
    let device = any_device();
    for degrees in TURNS {
        let solids = |skipped: usize, hollow| {
            let stl =
                Stl { hollow, ..mesh(cuboid([8.0, 8.0, 24.0])[skipped..].to_vec(), 1.0, degrees) };
            let case = case_with(32, stl);
            Solids::new(&device, &case).map(|solids| (cells_of(&solids, &case), solids))
        };
        assert_refused(solids(4, None), &["open like a tube", "9.02", "`hollow = true`"]);
        let (pipe, rod) = (solids(4, Some(true))?.0, solids(4, Some(false))?.0);
        let middle = (16 * 32 + 16) * 32 + 16;
        assert!(pipe[middle] == 0 && rod[middle] == 1 && pieces(&pipe, 32, false) == 1);
        assert_eq!(
            pieces(&solids(0, Some(true))?.0, 32, false),
            2,
            "the wall leaks at {degrees:?}"
        );
        assert!(
            solids(2, None)?.1.notes()[0].contains("was filled")
                && solids(0, None)?.1.notes().is_empty()
        );
    }
    Ok(())
}

#[test]
fn ranges_of_planes_give_the_cells_of_the_whole() -> Result<()> {
    let triangles = [sphere(8), cuboid([3.0, 0.01, 3.0]), cuboid([0.01, 3.0, 0.01])].concat();
    let (device, case) = (any_device(), case_with(20, mesh(triangles, 7.0, TURNS[0])));
    let whole = cells(&device, &case)?;
    for planes in [0..7, 7..8, 15..24] {
        let part = cells_of(&Solids::in_planes(&device, &case, planes.clone())?, &case);
        assert!(
            planes.map(|z| z % 20 * 400).all(|first| part[first..][..400] == whole[first..][..400])
        );
    }
    Ok(())
}

fn plane(periodic: &str, body: &str) -> Case {
    let domain =
        format!("domain = {{ size = [40, 40], cells = [40, 40], periodic = [{periodic}] }}");
    case(&format!("{domain}\nfluid.viscosity = 1\nrun.time = 1\n[[body]]\nname = 'it'\n{body}"))
}

#[test]
fn shapes_have_their_areas_and_volumes() -> Result<()> {
    let device = any_device();
    let area = |periodic, body| cells(&device, &plane(periodic, body)).map(|it| count(&it));
    assert_eq!(area("", "box = { min = [3, 4], max = [13, 9] }")?, 50.0);
    assert_eq!(area("", "box = { min = [3, 4.1], max = [13, 4.2] }")?, 10.0);
    assert_near(area("", "box = { min = [8, 12], max = [32, 28], rotation = 30 }")?, 384.0, 0.02);
    let disc = area("", "sphere = { center = [20, 20], radius = 9 }")?;
    assert_near(disc, 81.0 * PI, 0.01);
    assert_eq!(area("", "cylinder = { center = [0, 0], radius = 9 }")?, disc / 4.0);
    assert_eq!(area("'x', 'y'", "cylinder = { center = [0, 0], radius = 9 }")?, disc);

    let rod = "cylinder = { center = [20, 20, 20], radius = 6, axis = [1, 2.3, 3.1], length = 25 }";
    let text = format!(
        "domain = {{ size = [40, 40, 40], cells = [40, 40, 40] }}\nfluid.viscosity = 1\nrun.time = 1\n[[body]]\nname = 'it'\n{rod}"
    );
    assert_near(count(&cells(&device, &case(&text))?), 36.0 * PI * 25.0, 0.01);

    // This link leaves through x-min, and meets the disc before x-max.
    let solids =
        Solids::new(&device, &plane("'x'", "sphere = { center = [30.9, 20.5], radius = 9 }"))?;
    assert_near(solids.distance(1, [0, 20, 0], [-1, 0, 0]), 0.6, 1e-3);
    Ok(())
}

#[test]
fn scans_are_read_stretched_and_thresholded() -> Result<()> {
    let (device, folder) = (any_device(), tempfile::tempdir().unwrap());
    let file = folder.path().join("scan.raw");
    let body = |more: &str| {
        plane("", &format!("voxels = {{ file = '{}', cells = [2, 2], {more} }}", file.display()))
    };
    let quarters =
        |case: &Case| cells(&device, case).map(|cells| [19, 20, 20 * 40, 1599].map(|at| cells[at]));
    fs::write(&file, [0, 7, 200, 0]).unwrap();
    assert_eq!(quarters(&body("bits = 8"))?, [0, 1, 1, 0]);
    assert_eq!(quarters(&body("solid = [0, 10]"))?, [1, 1, 0, 1]);
    assert_eq!(count(&cells(&device, &body("min = [10, 10], max = [20, 30]"))?), 100.0);
    assert_refused(cells(&device, &body("bits = 16")), &["line 6", "has 4 bytes", "take 8"]);
    fs::write(&file, [0, 1, 1, 0, 0, 0, 0, 2]).unwrap();
    assert_eq!(quarters(&body("bits = 16, solid = [256, 600]"))?, [1, 0, 0, 1]);
    Ok(())
}

#[test]
fn stl_files_read_as_exporters_write_them() {
    let folder = tempfile::tempdir().unwrap();
    let read = |bytes: &[u8]| {
        fs::write(folder.path().join("a.stl"), bytes).unwrap();
        read_stl(folder.path().join("a.stl"))
    };
    let triangle = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 25.0, 0.5]];
    let text = "solid\nfacet normal nan nan nan\n outer loop\n\tvertex 0 0 0\nvertex 1 0 0\nvertex 0 2.5E+01 .5\nendloop\nendfacet\nendsolid\n";
    for variant in [
        text.to_owned(),
        text.to_uppercase(),
        format!("{text}\x1a\0\0"),
        text.replace("nan\n outer", "nan outer").replacen("\n", "\ncolor 1 0 0\n", 1),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff} {text}"),
        text.replace('.', ","),
        text.replace("1 0 0", &format!("1.{} 0 0", "0".repeat(300))),
    ] {
        assert_eq!(read(variant.as_bytes()).unwrap(), [triangle]);
    }
    assert_eq!(read(text.repeat(2).as_bytes()).unwrap(), [triangle; 2]);
    assert_refused(read(&text.as_bytes()[..70]), &["a.stl:5", "truncated"]);
    assert_refused(
        read(format!("{text}{}", text.replace("1 0 0", "1,0 0 0")).as_bytes()),
        &["a.stl:14", "comma", "line 6 has decimal points"],
    );
    assert_refused(read(text.replace("1 0 0", "1 O 0").as_bytes()), &["a.stl:2", "facet"]);
    let wide = |text: &str, unit: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(read(&wide(&format!("\u{feff}{text}"), unit)).unwrap(), [triangle]);
        assert_refused(read(&wide(text, unit)), &["UTF-16 without a byte order mark"]);
    }

    let record = [&[0; 12], kernelsmith::bytemuck::bytes_of(&triangle), &[0; 2]].concat();
    let binary = |count: u32| {
        [format!("{:80}", "solid part\n").as_bytes(), &count.to_le_bytes(), &record, &record, b"\n"]
            .concat()
    };
    assert_eq!(read(&binary(2)).unwrap(), [triangle; 2]);
    assert_eq!(read(&binary(0)).unwrap(), [triangle; 2]);
    assert_eq!(read(&binary(1)[..184]).unwrap(), [triangle; 2]);
    assert_refused(read(&binary(3)), &["truncated", "3 triangles", "holds 2"]);
    assert_refused(read(&binary(u32::MAX)), &["truncated"]);
    assert_refused(read(b""), &["too short"]);
    assert_refused(read(b"solid a\nendsolid"), &["no triangles"]);
}
