//! The options of `solve`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use kernelsmith::krylov::{Method, Options, Preconditioning};
use kernelsmith::sparse::Format;

use crate::options::DeviceOption;
use crate::report::Failure;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// The matrix: a Matrix Market file, plain or gzipped.
    #[arg(value_name = "A.mtx", required_unless_present = "plot")]
    matrix: Option<PathBuf>,
    /// The right-hand side [default: b = A x, for a known pseudo-random x]
    #[arg(long, value_name = "b.mtx")]
    pub rhs: Option<PathBuf>,
    /// The starting guess [default: zeros]
    #[arg(long, value_name = "x0.mtx")]
    pub guess: Option<PathBuf>,
    /// Write the solution, or else the best x that was found. A name that ends in .gz is gzipped.
    #[arg(long, value_name = "x.mtx")]
    pub out: Option<PathBuf>,
    /// auto, cg, bicgstab or gmres
    #[arg(long, default_value = "auto")]
    pub solver: Method,
    /// The preconditioner.
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    pub precond: Precond,
    /// How the device stores the matrix: auto, csr, adaptive-csr, coo, ell, sliced-ell or hyb
    #[arg(long, default_value = "auto")]
    pub format: Format,
    /// The type of the matrix, the vectors and the arithmetic.
    #[arg(long, value_enum, ignore_case = true, default_value = "f64")]
    pub precision: Precision,
    /// Stop once |b - A x| <= max(rtol |b|, atol) [default: 1e-8, or 1e-4 in f32]
    #[arg(long)]
    rtol: Option<f64>,
    /// The absolute tolerance.
    #[arg(long, default_value_t = Options::default().atol)]
    atol: f64,
    /// The most iterations.
    #[arg(long, value_name = "N", default_value_t = Options::default().max_iterations)]
    max_iter: usize,
    /// The iterations in a cycle of GMRES.
    #[arg(long, value_name = "N", default_value_t = Options::default().restart)]
    restart: usize,
    /// A maps constants to zero, as with pure Neumann boundaries: remove the means of b, x and the
    /// residual.
    #[arg(long)]
    pub constant_null_space: bool,
    /// Draw the convergence: as text, or into an SVG file.
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<Option<PathBuf>>,
    #[command(flatten)]
    pub device: DeviceOption,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Precond {
    /// Jacobi, or multigrid where that pays
    Auto,
    /// No preconditioner
    None,
    /// The inverse of the diagonal
    Jacobi,
    /// Algebraic multigrid
    Amg,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Precision {
    F32,
    F64,
}

/// Where the convergence is drawn.
#[derive(Clone, Copy)]
pub enum Plot<'a> {
    Text,
    Svg(&'a Path),
}

impl Args {
    /// The arguments that decide which calls a rank makes, beyond the solver's own options.
    pub fn course(&self) -> String {
        let files = [(" --rhs", &self.rhs), (" --guess", &self.guess), (" --out", &self.out)];
        let given: String =
            files.iter().filter(|file| file.1.is_some()).map(|file| file.0).collect();
        let Self { precond, precision, atol, .. } = self;
        format!("`--precond {precond:?} --precision {precision:?} --atol {atol}{given}`")
            .to_lowercase()
    }

    /// The matrix's file and the plot. A rank that `writes` refuses here, before the work, what it cannot.
    pub fn files(&self, writes: bool) -> Result<(&Path, Option<Plot<'_>>), Failure> {
        let check_target = |option, file| if writes { check_target(option, file) } else { Ok(()) };
        let is_svg = |path: &Path| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("svg"));
        let (matrix, plot) = match (&self.matrix, &self.plot) {
            (Some(matrix), None) => (matrix, None),
            (Some(matrix), Some(None)) => (matrix, Some(Plot::Text)),
            (Some(matrix), Some(Some(file))) if is_svg(file) => {
                check_target("--plot", file)?;
                (matrix, Some(Plot::Svg(file)))
            }
            (Some(_), Some(Some(file))) => {
                let file = file.display();
                return Err(format!("--plot {file}: the name must end in .svg").into());
            }
            // In `solve --plot A.mtx`, the parser takes the matrix for the plot's file.
            (None, Some(Some(matrix))) if !is_svg(matrix) => (matrix, Some(Plot::Text)),
            (None, _) => return Err("name the matrix's file: kernelsmith solve A.mtx".into()),
        };
        self.out.as_ref().map_or(Ok(()), |out| check_target("--out", out))?;
        Ok((matrix, plot))
    }

    pub fn options(&self) -> kernelsmith::Result<Options> {
        let options = Options {
            method: self.solver,
            preconditioning: match self.precond {
                Precond::None => Preconditioning::None,
                Precond::Jacobi => Preconditioning::Jacobi,
                Precond::Auto | Precond::Amg => Preconditioning::Auto,
            },
            rtol: self.rtol,
            atol: self.atol,
            max_iterations: self.max_iter,
            restart: self.restart,
            constant_null_space: self.constant_null_space,
            history: self.plot.is_some(),
        };
        options.check().map(|()| options)
    }
}

fn check_target(option: &str, file: &Path) -> Result<(), Failure> {
    let missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.is_dir();
    let problem = match file.parent().filter(missing) {
        Some(folder) => format!("there is no folder {}", folder.display()),
        None if file.is_dir() => "that is a folder".to_owned(),
        None => return Ok(()),
    };
    Err(format!("{option} {}: {problem}", file.display()).into())
}
