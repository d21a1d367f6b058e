//! The lines after the header: parsed block by block on all threads, and then checked as a whole.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::header::Header;
use super::piece::{Lists, Piece, Triplet};
use super::source::{Source, Stop};
use super::{Fault, Layout, Symmetry};
use crate::Real;
use crate::pages::reserved;
use crate::ranks::Ranks;
use crate::sync::lock;

/// The most triplets that a thread makes room for at a time.
const LONGEST_LIST: usize = 1 << 22;

/// All entries, with the symmetry expanded. Several ranks take turns at the blocks, and each has the
/// triplets of its own.
pub(super) struct Body<T> {
    /// Those of each thread. A long list goes back to the system when it is dropped, where the
    /// allocator would hold on to many short ones.
    lists: Vec<Lists<T>>,
    /// In the file's order.
    pieces: Vec<Piece>,
    /// What the symmetry of an array leaves out.
    implied: Vec<Triplet<T>>,
}

impl<T: Real> Body<T> {
    pub fn read(header: &Header, source: Source<'_>, ranks: &Ranks) -> Result<Self, Fault> {
        let (mut body, stop) = ranks.agree(parse(header, source, ranks))?;
        if ranks.size() > 1 {
            body.pieces = interleave(body.pieces, ranks)?;
        }
        check_lines(header, &body.pieces, stop)?;
        if body.pieces.iter().any(|piece| piece.above) {
            check_triangles(header, &body, ranks)?;
        }
        if header.kind.layout == Layout::Array {
            ranks.agree(place(header, &mut body, ranks.is_root()))?;
        }
        Ok(body)
    }

    /// The triplets, in the file's order.
    pub fn slices(&self) -> impl Iterator<Item = &[Triplet<T>]> {
        self.pieces.iter().map(|piece| piece.triplets(&self.lists)).chain([&self.implied[..]])
    }
}

/// What the threads share.
struct Queue<'a> {
    source: Source<'a>,
    /// A place for each block that has been handed out.
    pieces: Vec<Option<Piece>>,
    listed: usize,
    /// The other ranks' blocks before the next own one, and between two.
    skipped: [usize; 2],
    /// The file has ended, or is known to be bad.
    closed: bool,
    stop: Option<Stop>,
}

impl Queue<'_> {
    /// Takes a thread's last piece, and gives it the next block and that block's number.
    fn trade(
        &mut self,
        header: &Header,
        done: Option<(usize, Piece)>,
        block: &mut Vec<u8>,
    ) -> Option<usize> {
        if let Some((number, piece)) = done {
            self.listed += piece.listed;
            self.closed |= piece.problem.is_some() || self.listed > header.listed;
            self.pieces[number] = Some(piece);
        }
        for _ in 0..=self.skipped[0] {
            if !self.closed {
                self.stop = self.source.next(block).err();
                self.closed = self.stop.is_some() || block.is_empty();
            }
        }
        self.skipped[0] = self.skipped[1];
        (!self.closed).then(|| {
            self.pieces.push(None);
            self.pieces.len() - 1
        })
    }
}

/// The pieces up to the file's end, or at least up to its first fault.
fn parse<T: Real>(
    header: &Header,
    source: Source<'_>,
    ranks: &Ranks,
) -> crate::Result<(Body<T>, Option<Stop>)> {
    let skipped = [ranks.rank(), ranks.size() - 1];
    let queue = Queue { source, pieces: Vec::new(), listed: 0, skipped, closed: false, stop: None };
    let queue = Mutex::new(queue);
    let trade = |done, block: &mut Vec<u8>| lock(&queue).trade(header, done, block);
    let work = |thread| {
        let (mut block, mut lists, mut done) = (Vec::new(), Lists::<T>::new(), None);
        while let Some(number) = trade(done, &mut block) {
            // No triplet takes less than two bytes of text.
            let most = block.len() / 2;
            if lists.last().is_none_or(|list| list.capacity() - list.len() < most) {
                let grown = lists.last().map_or(0, |list| (4 * list.capacity()).min(LONGEST_LIST));
                lists.push(reserved(most.max(grown)).inspect_err(|_| lock(&queue).closed = true)?);
            }
            let list = lists.len() - 1;
            done = Some((number, Piece::parse(header, &block, [thread, list], &mut lists[list])));
        }
        Ok(lists)
    };
    let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
    let lists = threads.map(work).collect::<crate::Result<_>>()?;
    let queue = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
    let pieces = queue.pieces.into_iter().flatten().collect();
    Ok((Body { lists, pieces, implied: Vec::new() }, queue.stop))
}

/// The pieces of all ranks in the file's order, as far as none is missing.
fn interleave(own: Vec<Piece>, ranks: &Ranks) -> crate::Result<Vec<Piece>> {
    let mut words = Vec::new();
    own.iter().for_each(|piece| piece.describe(&mut words));
    let mut all: Vec<_> = ranks.all_gather(&words)?.into_iter().map(Vec::into_iter).collect();
    let mut own = own.into_iter();
    let next =
        |rank| if rank == ranks.rank() { own.next() } else { Piece::described(&mut all[rank]) };
    Ok((0..ranks.size()).cycle().map_while(next).collect())
}

/// Finds the first bad line, or that the entries are too few.
fn check_lines(header: &Header, pieces: &[Piece], stop: Option<Stop>) -> Result<(), Fault> {
    let (mut lines, mut left) = (header.line, header.listed);
    let declared = format!("the {} that line {} declares", header.listed, header.line);
    for piece in pieces {
        if piece.listed > left {
            let line = lines + piece.lines_before(left) + 1;
            return Err(Fault::At(line, format!("there are more entries than {declared}")));
        }
        (lines, left) = (lines + piece.lines, left - piece.listed);
        if let Some(problem) = &piece.problem {
            return Err(Fault::At(lines + 1, problem.clone()));
        }
    }
    match (stop, header.listed - left) {
        (Some(stop), _) => Err(stop.at(lines + 1)),
        (None, _) if left == 0 => Ok(()),
        (None, found) => {
            let problem = format!("the file ends with too few entries: {found} of {declared}");
            Err(Fault::At(lines, problem))
        }
    }
}

/// Refuses a file with symmetry that lists an entry and also its mirror image, which would count twice.
fn check_triangles<T: Real>(header: &Header, body: &Body<T>, ranks: &Ranks) -> Result<(), Fault> {
    let listed = |piece: &Piece| {
        let mut triplets = piece.triplets(&body.lists).iter();
        std::iter::from_fn(move || {
            let &(row, column, _) = triplets.next()?;
            if row != column {
                triplets.next();
            }
            Some((row, column))
        })
    };
    // An entry and its mirror image meet on one rank, each with its place in the file.
    let half = |above: bool| {
        let mut parcels = vec![Vec::new(); ranks.size()];
        for (number, piece) in body.pieces.iter().enumerate() {
            let side = |&(_, (i, j)): &(usize, (u32, u32))| if above { i < j } else { i > j };
            for (entry, (i, j)) in listed(piece).enumerate().filter(side) {
                let pair = [i.min(j), i.max(j), number as u32, entry as u32];
                parcels[pair[0] as usize % ranks.size()].push(pair);
            }
        }
        ranks.all_to_all(&parcels)
    };
    let mut below: Vec<_> = half(false)?.into_iter().flatten().map(|[i, j, ..]| [i, j]).collect();
    if !ranks.any(!below.is_empty())? {
        return Ok(());
    }
    below.par_sort_unstable();
    let twice = half(true)?
        .into_iter()
        .flatten()
        .filter(|&[i, j, ..]| below.binary_search(&[i, j]).is_ok());
    let mut first =
        [twice.map(|[i, j, number, entry]| [number, entry, i, j]).min().unwrap_or([u32::MAX; 4])];
    ranks.reduce(&mut first, Ord::min)?;
    let [number, entry, i, j] = first[0].map(|word| word as usize);
    let Some(piece) = body.pieces.get(number) else { return Ok(()) };
    let lines = header.line + body.pieces[..number].iter().map(|piece| piece.lines).sum::<usize>();
    let (i, j) = (i + 1, j + 1);
    let problem = format!(
        "the file has both ({i}, {j}) and ({j}, {i}), but its symmetry makes one stand for the other; \
         list one triangle, or write `general` in the banner"
    );
    Err(Fault::At(lines + piece.lines_before(entry) + 1, problem))
}

/// Gives an array's values their rows and columns, and adds those that its symmetry leaves out.
fn place<T: Real>(header: &Header, body: &mut Body<T>, has_diagonal: bool) -> crate::Result<()> {
    let (rows, symmetry) = (header.rows, header.kind.symmetry);
    if symmetry != Symmetry::General {
        body.implied = reserved(body.slices().map(<[_]>::len).sum::<usize>() + rows)?;
    }
    let (mut row, mut column) = (symmetry.first_row(0), 0);
    for piece in &body.pieces {
        let mut own = piece.triplets_mut(&mut body.lists).iter_mut();
        for _ in 0..piece.listed {
            if row == rows {
                (row, column) = (symmetry.first_row(column + 1), column + 1);
            }
            if let Some((i, j, value)) = own.next() {
                (*i, *j) = (row as u32, column as u32);
                if symmetry != Symmetry::General && row != column {
                    body.implied.push((*j, *i, symmetry.mirror(*value)));
                }
            }
            row += 1;
        }
    }
    if symmetry == Symmetry::SkewSymmetric && has_diagonal {
        body.implied.extend((0..rows as u32).map(|at| (at, at, T::ZERO)));
    }
    Ok(())
}
