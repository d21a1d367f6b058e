//! A plain serial solver in f64, written from the textbook formulas. It shares no code and no table with
//! the kernels.

use kernelsmith::lbm::{Boundary, Cell, Collision, Setup};

type Vector = [f64; 3];

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn real(c: [i32; 3]) -> Vector {
    c.map(f64::from)
}

/// What a link leads to.
enum Target<'a> {
    /// A fluid cell, and the velocity with which the population arrives.
    Cell([usize; 3], [i32; 3]),
    /// A boundary, its distance, and the number of its body, or 0 for a face.
    Boundary(&'a Boundary, f64, u8),
}

pub struct Reference {
    setup: Setup,
    c: Vec<[i32; 3]>,
    w: Vec<f64>,
    cs2: f64,
    scalar: bool,
    bodies: Vec<u8>,
    f: Vec<Vec<f64>>,
    /// For each outlet cell, its density when nothing flows out.
    levels: Vec<f64>,
    step: u64,
    /// The force on each body during the last step.
    pub forces: Vec<Vector>,
}

impl Reference {
    pub fn new(setup: &Setup, flow: impl Fn(Vector) -> Cell) -> Self {
        // The weight for each squared speed.
        let (weights, cs2) = match setup.lattice.name() {
            "d2q9" => ([4.0 / 9.0, 1.0 / 9.0, 1.0 / 36.0, 0.0], 1.0 / 3.0),

            "d3q19" => ([1.0 / 3.0, 1.0 / 18.0, 1.0 / 36.0, 0.0], 1.0 / 3.0),
            "d3q27" => ([8.0 / 27.0, 2.0 / 27.0, 1.0 / 54.0, 1.0 / 216.0], 1.0 / 3.0),
            "d3q7" => ([0.25, 0.125, 0.0, 0.0], 0.25),
            other => panic!("the reference has no lattice {other}"),
        };
        let weight = |c: &[i32; 3]| weights[dot(real(*c), real(*c)) as usize];
        let planar = setup.lattice.name() == "d2q9";
        let cube = (0..27).map(|n| [n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1]);
        let c: Vec<[i32; 3]> = cube.filter(|c| weight(c) > 0.0 && !(planar && c[2] != 0)).collect();
        let [nx, ny, nz] = setup.size;
        let mut bodies = vec![0; nx * ny * nz];
        if let Some(geometry) = &setup.geometry {
            bodies
                .chunks_mut(nx)
                .enumerate()
                .for_each(|(row, to)| geometry.row(row % ny, row / ny, to));
        }
        let mut this = Self {
            setup: setup.clone(),
            w: c.iter().map(weight).collect(),
            c,
            cs2,
            scalar: setup.lattice.name() == "d3q7",
            levels: vec![0.0; bodies.len()],
            bodies,
            f: Vec::new(),
            step: 0,
            forces: Vec::new(),
        };
        let start = |cell: [usize; 3]| -> Vec<f64> {
            let Cell { density, velocity } = flow(centre(cell));
            let u = if this.scalar { setup.advection.at(centre(cell)) } else { velocity };
            let population = |i| this.equilibrium(i, density, u) - this.source(i, density, u) / 2.0;
            (0..this.c.len()).map(population).collect()
        };
        this.f = this.cells().map(start).collect();
        this.settle(f64::INFINITY);
        this
    }

    fn cells(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let [nx, ny, nz] = self.setup.size;
        (0..nx * ny * nz).map(move |n| [n % nx, n / nx % ny, n / nx / ny])
    }

    fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.setup.size[1] + y) * self.setup.size[0] + x
    }

    fn direction(&self, c: [i32; 3]) -> usize {
        self.c.iter().position(|&other| other == c).unwrap()
    }

    /// The velocities are listed symmetrically.
    fn opposite(&self, i: usize) -> usize {
        self.c.len() - 1 - i
    }

    fn inertia(&self, density: f64) -> f64 {
        if self.setup.incompressible { 1.0 } else { density }
    }

    fn equilibrium(&self, i: usize, density: f64, u: Vector) -> f64 {
        let cu = dot(real(self.c[i]), u) / self.cs2;
        match self.scalar {
            true => self.w[i] * density * (1.0 + cu),
            false => {
                self.w[i]
                    * (density + self.inertia(density) * (cu + cu * cu / 2.0 - 1.5 * dot(u, u)))
            }
        }
    }

    /// Guo's force term.
    fn source(&self, i: usize, density: f64, u: Vector) -> f64 {
        let (c, g) = (real(self.c[i]), self.setup.acceleration);
        self.w[i]
            * self.inertia(density)
            * (3.0 * (dot(c, g) - dot(u, g)) + 9.0 * dot(c, u) * dot(c, g))
    }

    /// The density and velocity of a fluid cell.
    pub fn flow(&self, cell: [usize; 3]) -> Option<Cell> {
        let f = &self.f[self.index(cell)];
        let density: f64 = f.iter().sum();
        let momentum =
            |a: usize| f.iter().zip(&self.c).map(|(f, c)| f * f64::from(c[a])).sum::<f64>();
        let velocity = match self.scalar {
            true => self.setup.advection.at(centre(cell)),
            false => [0, 1, 2]
                .map(|a| momentum(a) / self.inertia(density) + self.setup.acceleration[a] / 2.0),
        };
        (self.bodies[self.index(cell)] == 0).then_some(Cell { density, velocity })
    }

    pub fn flows(&self) -> Vec<Option<Cell>> {
        self.cells().map(|cell| self.flow(cell)).collect()
    }

    fn stress(&self, f: &[f64]) -> [Vector; 3] {
        let sum = |a: usize, b: usize| {
            f.iter().zip(&self.c).map(|(f, c)| f * f64::from(c[a] * c[b])).sum()
        };
        [0, 1, 2].map(|a| [0, 1, 2].map(|b| sum(a, b)))
    }

    /// The part of `f` that lies in the Hermite polynomials up to the second order.
    fn regularize(&self, f: &[f64]) -> Vec<f64> {
        let dimensions = if self.c.len() == 9 { 2.0 } else { 3.0 };
        let kernel = |a: Vector, b: Vector| {
            let second = dot(a, b).powi(2) - (dot(a, a) + dot(b, b)) / 3.0 + dimensions / 9.0;
            1.0 + 3.0 * dot(a, b) + 4.5 * second
        };
        let part = |(&c, w): (&[i32; 3], &f64)| {
            w * f
                .iter()
                .zip(&self.c)
                .map(|(f, &other)| f * kernel(real(c), real(other)))
                .sum::<f64>()
        };
        self.c.iter().zip(&self.w).map(part).collect()
    }

    /// The populations before and after a cell's collision.
    fn collide(
        &self,
        cell: [usize; 3],
        Cell { density, velocity: u }: Cell,
    ) -> (Vec<f64>, Vec<f64>) {
        let (setup, all) = (&self.setup, 0..self.c.len());
        let mut f = self.f[self.index(cell)].clone();
        if setup.collision == Collision::Regularized {
            f = self.regularize(&f);
        }
        let away: Vec<f64> = all.clone().map(|i| f[i] - self.equilibrium(i, density, u)).collect();
        let source: Vec<f64> = all.clone().map(|i| self.source(i, density, u)).collect();

        let mut tau = setup.relaxation_time;
        for sponge in &setup.sponges {
            let at = centre(cell)[sponge.axis];
            let distance = [at, setup.size[sponge.axis] as f64 - at][sponge.side];
            tau += sponge.strength * (1.0 - distance / sponge.width).max(0.0).powi(2);
        }
        if setup.smagorinsky > 0.0 {
            let stress =
                self.stress(&all.clone().map(|i| away[i] + source[i] / 2.0).collect::<Vec<_>>());
            let norm = stress.iter().map(|&row| dot(row, row)).sum::<f64>().sqrt();
            let eddy =
                18.0 * 2f64.sqrt() * setup.smagorinsky.powi(2) * norm / self.inertia(density);
            tau = (tau + (tau * tau + eddy).sqrt()) / 2.0;
        }
        let other =
            if setup.collision == Collision::Trt { 0.5 + setup.magic / (tau - 0.5) } else { tau };
        let times = if self.scalar { [other, tau] } else { [tau, other] };

        let relax = |i: usize| {
            let change = |(sign, tau): (f64, f64)| {
                let part = |of: &[f64]| (of[i] + sign * of[self.opposite(i)]) / 2.0;
                (1.0 - 0.5 / tau) * part(&source) - part(&away) / tau
            };
            f[i] + change((1.0, times[0])) + change((-1.0, times[1]))
        };
        let after = all.map(relax).collect();
        (f, after)
    }

    fn target(&self, cell: [usize; 3], c: [i32; 3]) -> Target<'_> {
        let (mut to, mut arriving, mut faces) = (cell, c, Vec::new());
        for a in 0..3 {
            let (moved, cells) = (cell[a] as i32 + c[a], self.setup.size[a] as i32);
            match &self.setup.faces[a][usize::from(c[a] > 0)] {
                face if (0..cells).contains(&moved) || matches!(face, Boundary::Periodic) => {
                    to[a] = moved.rem_euclid(cells) as usize;
                }
                Boundary::Slip => arriving[a] = -c[a],
                face => faces.push(face),
            }
        }
        faces.sort_by_key(|face| match face {
            Boundary::Velocity { .. } => 0,
            Boundary::Wall => 1,
            Boundary::Density(_) => 2,
            _ => 3,
        });
        match (faces.first(), self.bodies[self.index(to)], &self.setup.geometry) {
            (Some(face), ..) => Target::Boundary(face, 0.5, 0),
            (None, body @ 1.., Some(geometry)) => {
                let straight = arriving == c && !self.scalar;
                let distance = if straight { geometry.distance(body, cell, c) } else { 0.5 };
                Target::Boundary(&self.setup.bodies[usize::from(body) - 1], distance, body)
            }
            _ => Target::Cell(to, arriving),
        }
    }

    /// For an outlet cell: the density that it aims at, its memory, and the density of its outflow as sound.
    fn outlet(&self, cell: [usize; 3]) -> Option<(f64, f64, f64)> {
        let flow = self.flow(cell)?;
        self.c.iter().filter(|&&c| dot(real(c), real(c)) == 1.0).find_map(|&c| {
            match self.target(cell, c) {
                Target::Boundary(&Boundary::Outlet { density, memory }, ..) => {
                    let outflow = self.inertia(flow.density) * dot(real(c), flow.velocity);
                    Some((density, memory as f64, outflow / self.cs2.sqrt()))
                }
                _ => None,
            }
        })
    }

    fn settle(&mut self, elapsed: f64) {
        for (index, cell) in self.cells().enumerate() {
            if let Some((density, memory, sound)) = self.outlet(cell) {
                self.levels[index] +=
                    (elapsed / memory).min(1.0) * (density - sound - self.levels[index]);
            }
        }
    }

    pub fn advance(&mut self, steps: u64) {
        for _ in 0..steps {
            self.stream();
            self.step += 1;
            if self.step.is_multiple_of(24) {
                self.settle(24.0);
            }
        }
    }

    fn stream(&mut self) {
        let mut next = self.f.clone();
        let mut forces = vec![[0.0; 3]; self.setup.bodies.len()];
        for (index, cell) in self.cells().enumerate() {
            let Some(flow) = self.flow(cell) else { continue };
            let (before, after) = self.collide(cell, flow);
            for (i, &c) in self.c.iter().enumerate() {
                let (boundary, q, body) = match self.target(cell, c) {
                    Target::Boundary(boundary, q, body) => (boundary, q, body),
                    Target::Cell(to, arriving) => {
                        next[self.index(to)][self.direction(arriving)] = after[i];
                        continue;
                    }
                };
                let back = self.opposite(i);
                let bounced = match q < 0.5 {
                    true => 2.0 * q * after[i] + (1.0 - 2.0 * q) * before[i],
                    false => (after[i] + (2.0 * q - 1.0) * after[back]) / (2.0 * q),
                };
                let open = |density: f64| {
                    let even = (before[i] + before[back] + after[i] + after[back]) / 2.0;
                    even - after[i] + 2.0 * self.w[i] * (density - flow.density)
                };
                next[index][back] = match boundary {
                    Boundary::Velocity { velocity, ramp } => {
                        let t = ((self.step + 1) as f64 / *ramp as f64).min(1.0);
                        let wall = velocity.at([0, 1, 2].map(|a| centre(cell)[a] + q * real(c)[a]));
                        let push = t * t * (3.0 - 2.0 * t) * 6.0 * self.w[i] * dot(real(c), wall);
                        bounced - push / (2.0 * q).max(1.0)
                    }
                    Boundary::Density(density) | Boundary::Outlet { density, .. } => {
                        // Beside an outlet, all open links follow its swings.
                        let swing = |(target, _, sound): (f64, f64, f64)| {
                            self.levels[index] + sound - target
                        };
                        open(density + self.outlet(cell).map_or(0.0, swing))
                    }
                    _ => bounced,
                };
                if body > 0 {
                    let exchanged = after[i] + next[index][back] - 2.0 * self.w[i];
                    (0..3).for_each(|a| forces[usize::from(body) - 1][a] += exchanged * real(c)[a]);
                }
            }
        }
        (self.f, self.forces) = (next, forces);
    }
}

fn centre(cell: [usize; 3]) -> Vector {
    cell.map(|at| at as f64 + 0.5)
}
