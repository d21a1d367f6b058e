//! Checking a launch's arguments, and queueing it.

use arrayvec::ArrayVec;

use super::arguments::{Entry, MAX_PARAMS, Operand};
use super::backend::{Call, Command, Grid, Launch, Param};
use super::definition::{Access, Count, Len};
use super::kernel::Loaded;
use super::plan::{Argument, Bound, GROUP_SIZE, GROUPS, Passing, Slots};
use super::{Arguments, Kernel, grid};
use crate::{Error, Result};

/// Local memory is aligned for its elements, and to no more than the largest vector.
const MAX_ALIGNMENT: usize = 128;

/// Each number of buffers that an array can have, for a parameter to point at.
static COUNTS: [u32; MAX_PARAMS] = {
    let (mut counts, mut count) = ([0; MAX_PARAMS], 0);
    while count < MAX_PARAMS {
        (counts[count], count) = (count as u32, count + 1);
    }
    counts
};

/// The entries of each argument: a value, its buffers, or none for local memory.
type Given<'a, 'b> = ArrayVec<&'b [Entry<'a>], MAX_PARAMS>;

impl Kernel {
    /// Checks the arguments against the spec, and queues the launch.
    ///
    /// # Safety
    /// Sizes, lengths, devices and the spec's conditions are checked. The caller ensures that each
    /// argument has the spec's type, and, unless the spec says `safe = true`, that with these
    /// arguments the body has no access out of bounds, race, divergent barrier or zero divisor.
    pub unsafe fn launch(&self, arguments: &Arguments<'_>) -> Result<()> {
        let Loaded { device, program, .. } = &*self.loaded;
        self.prepare(arguments, |grid, params| {
            let command =
                || Command::Launch(Launch::new(program, *grid, params, self.call(arguments)));
            if device
                .try_record(command, arguments.operands().map(|operand| operand.region.allocation))
            {
                return Ok(());
            }
            // SAFETY: the parameters follow the definition, and all limits were checked. The caller
            // answers for the body.
            let launch = || unsafe { program.launch(grid, params) };
            if device.profiler().is_on() {
                device.profiled(self.call(arguments), launch)
            } else {
                launch()
            }
        })
    }

    /// Makes all the checks of a launch, and queues nothing.
    pub fn check(&self, arguments: &Arguments<'_>) -> Result<()> {
        self.prepare(arguments, |_, _| Ok(()))
    }

    /// Each buffer of a list that has passed the checks, with its argument.
    pub(super) fn buffers<'a, 'b>(
        &'b self,
        arguments: &'b Arguments<'a>,
    ) -> impl Iterator<Item = (&'b Argument, &'b Operand<'a>)> {
        let mut given = Given::new();
        let _ = self.loaded.gather(&arguments.entries, &mut given, &mut [0; MAX_PARAMS + 2]);
        let each = self.loaded.plan.args.iter().zip(given);
        each.flat_map(|(arg, entries)| {
            entries.iter().filter_map(move |entry| Some((arg, entry.operand()?)))
        })
    }

    #[cold]
    fn call(&self, arguments: &Arguments<'_>) -> Call {
        let passes = |arg: &Argument| {
            if matches!(arg.passing, Passing::Buffer { access: Access::ReadWrite, .. }) {
                2
            } else {
                1
            }
        };
        let bytes = self
            .buffers(arguments)
            .map(|(arg, operand)| passes(arg) * operand.region.bytes as u64)
            .sum();
        Call { kernel: self.definition().name, variant: self.variant().values, bytes }
    }

    /// Checks the arguments, and hands the launch to `submit` unless its range is empty.
    #[inline]
    fn prepare(
        &self,
        arguments: &Arguments<'_>,
        submit: impl FnOnce(&Grid, &[Param<'_>]) -> Result<()>,
    ) -> Result<()> {
        let loaded = &*self.loaded;
        let mut slots: Slots = [0; MAX_PARAMS + 2];
        let mut given = Given::new();
        loaded.gather(&arguments.entries, &mut given, &mut slots)?;
        let grid = self.grid(&mut slots)?;
        loaded.check_conditions(&slots)?;

        let first_length = given.len();
        let lengths: ArrayVec<u64, MAX_PARAMS> = slots[first_length..]
            [..loaded.definition.lengths.len()]
            .iter()
            .map(|&len| len as u64)
            .collect();

        let mut params: ArrayVec<Param<'_>, MAX_PARAMS> = ArrayVec::new();
        let mut local_end = 0;
        for (arg, entries) in loaded.plan.args.iter().zip(&given) {
            let fail = |problem: String| loaded.definition.argument_error(arg.name, problem);
            for entry in *entries {
                loaded.check_entry(arg, entry, &slots).map_err(fail)?;
                match entry {
                    Entry::Buffer(operand) => params.push(Param::Buffer(operand.region.span())),
                    Entry::Value(bytes) => params.push(Param::Value(bytes)),
                    Entry::Array(_) => {}
                }
            }
            match &arg.passing {
                Passing::Local(len) => {
                    params.push(loaded.local(arg, len, &slots, &mut local_end).map_err(fail)?)
                }
                Passing::Buffer { count: Count::AtMost(most), .. } => {
                    let filler = params[params.len() - 1];
                    params.extend((entries.len()..*most).map(|_| filler));
                    params.push(Param::Value(bytemuck::bytes_of(&COUNTS[entries.len()])));
                }
                _ => {}
            }
        }
        if loaded.definition.passes_lengths {
            params.extend(lengths.iter().map(|len| Param::Value(bytemuck::bytes_of(len))));
        }
        if grid.groups.contains(&0) { Ok(()) } else { submit(&grid, &params) }
    }

    /// Works out the launch's shape, and notes it in its slots.
    #[inline(always)]
    fn grid(&self, slots: &mut Slots) -> Result<Grid> {
        let Loaded { definition, plan, device, program, .. } = &*self.loaded;
        let sizes = |formulas: &[Bound], mut sizes: [usize; 3]| -> Result<[usize; 3]> {
            for (size, formula) in sizes.iter_mut().zip(formulas) {
                *size = formula
                    .size(slots)
                    .map_err(|problem| self.loaded.blame(std::slice::from_ref(formula), problem))?;
            }
            Ok(sizes)
        };
        let range = sizes(&plan.range, [1; 3])?;
        let group = match plan.group.is_empty() {
            _ if grid::single_items(device.info(), definition) => [1; 3],
            true => self.free_group,
            false => sizes(&plan.group, [1; 3])?,
        };
        grid::check_group(device.info(), program.max_group_size(), group)
            .map_err(|problem| self.loaded.blame(&plan.group, problem))?;
        let grid = grid::cover(device.info(), definition, range, group)
            .map_err(|problem| self.loaded.blame(&plan.range, problem))?;
        slots[GROUP_SIZE] = grid.group.iter().product::<usize>() as i128;
        slots[GROUPS] =
            grid.groups.iter().fold(1usize, |all, &count| all.saturating_mul(count)) as i128;
        Ok(grid)
    }
}

impl Loaded {
    /// Shares the entries out among the arguments, and fills the slots that formulas read.
    fn gather<'a, 'b>(
        &self,
        mut entries: &'b [Entry<'a>],
        given: &mut Given<'a, 'b>,
        slots: &mut Slots,
    ) -> Result<()> {
        for (arg, slot) in self.plan.args.iter().zip(slots.iter_mut()) {
            let fail = |problem: String| self.definition.argument_error(arg.name, problem);
            let (skipped, count) = match (&arg.passing, entries.first()) {
                (Passing::Local(_), _) => (0, 0),
                (Passing::Value, Some(Entry::Value(bytes))) => {
                    *slot = arg.layout.integer(bytes).unwrap_or(0);
                    (0, 1)
                }
                (Passing::Buffer { count: Count::One, .. }, Some(Entry::Buffer(_))) => (0, 1),
                (
                    &Passing::Buffer { count: Count::Exactly(wanted), .. },
                    Some(&Entry::Array(count)),
                ) => {
                    if count != wanted {
                        return Err(fail(format!(
                            "it has {count} buffers, but must have {wanted}"
                        )));
                    }
                    (1, count)
                }
                (
                    &Passing::Buffer { count: Count::AtMost(most), .. },
                    Some(&Entry::Array(count)),
                ) => {
                    if !(1..=most).contains(&count) {
                        return Err(fail(format!(
                            "it has {count} buffers, but must have 1 to {most}"
                        )));
                    }
                    *slot = count as i128;
                    (1, count)
                }
                _ => return Err(fail("it is missing, or of another kind".to_owned())),
            };
            let own;
            (own, entries) = entries[skipped..].split_at(count);
            given.push(own);
        }
        if !entries.is_empty() {
            return Err(self.definition.error("it got too many arguments"));
        }
        for (slot, &(_, index)) in slots[given.len()..].iter_mut().zip(self.definition.lengths) {
            if let Some([Entry::Buffer(operand), ..]) = given.get(index) {
                *slot = operand.len as i128;
            }
        }
        Ok(())
    }

    fn check_conditions(&self, slots: &Slots) -> Result<()> {
        for condition in &self.plan.requires {
            let outcome = match condition.formula.evaluate(&|&slot| slots[slot]) {
                Ok(0) => "does not hold",
                Ok(_) => continue,
                Err(fault) => fault,
            };
            let problem = format!(
                "the condition `{}` {outcome}{}",
                condition.text,
                self.values(condition, slots)
            );
            return Err(self.blame(std::slice::from_ref(condition), problem));
        }
        Ok(())
    }

    /// Checks one value or buffer.
    #[inline(always)]
    fn check_entry(&self, arg: &Argument, entry: &Entry<'_>, slots: &Slots) -> Result<(), String> {
        let (operand, writes, len) = match (entry, &arg.passing) {
            (Entry::Value(bytes), _) if bytes.len() == arg.layout.bytes => {
                return Ok(());
            }
            (Entry::Buffer(operand), Passing::Buffer { access, len, .. })
                if operand.len.checked_mul(arg.layout.bytes) == Some(operand.region.bytes) =>
            {
                (operand, *access != Access::Read, len)
            }
            _ => return Err(format!("its type must take {} bytes", arg.layout.bytes)),
        };
        if *operand.region.device() != self.device {
            let (theirs, ours) = (operand.region.device(), &self.device);
            return Err(format!(
                "the buffer belongs to another device, {theirs}; the kernel was loaded on {ours}"
            ));
        }
        if writes && !operand.writable {
            return Err("the kernel writes it, but it was given to read".to_owned());
        }
        if let Len::Exactly(formula) | Len::AtLeast(formula) = len {
            let (wanted, exact) = (formula.size(slots)?, matches!(len, Len::Exactly(_)));
            if operand.len < wanted || (exact && operand.len > wanted) {
                let (bound, values) =
                    (if exact { "" } else { "at least " }, self.values(formula, slots));
                return Err(format!(
                    "it has {} elements, but must have {bound}`{}` = {wanted}{values}",
                    operand.len, formula.text
                ));
            }
        }
        Ok(())
    }

    /// Places a local array after `end`, and moves that past it.
    fn local(
        &self,
        arg: &Argument,
        len: &Bound,
        slots: &Slots,
        end: &mut usize,
    ) -> Result<Param<'static>, String> {
        let element = arg.layout.bytes;
        let offset = end.next_multiple_of(element.next_power_of_two().clamp(16, MAX_ALIGNMENT));
        let bytes = len.size(slots)?.max(1).saturating_mul(element);
        *end = offset.saturating_add(bytes);
        let (needed, limit) =
            (end.saturating_add(self.program.local_memory()), self.device.info().local_memory);
        if needed > limit.min(u32::MAX as usize) {
            return Err(format!(
                "with it a group needs {needed} bytes of local memory, but {} has {limit}",
                self.device
            ));
        }
        Ok(Param::Local { offset: offset as u32, bytes: bytes as u32 })
    }

    /// The name of a slot, and the argument that it comes from.
    fn slot_name(&self, slot: usize) -> Option<(&'static str, &'static str)> {
        let args = self.definition.args;
        let own = args.get(slot).map(|arg| (arg.name, arg.name));
        own.or_else(|| {
            let &(name, index) = self.definition.lengths.get(slot - args.len())?;
            Some((name, args.get(index)?.name))
        })
    }

    /// What the names in a formula stand for, to follow a message.
    #[cold]
    fn values(&self, bound: &Bound, slots: &Slots) -> String {
        let described = bound.formula.names().into_iter().filter_map(|&slot| {
            self.slot_name(slot).map(|(name, source)| match name == source {
                true => format!("{name} = {}", slots[slot]),
                false => format!("{name} = {}, the length of `{source}`", slots[slot]),
            })
        });
        let described: Vec<String> = described.collect();
        if described.is_empty() { String::new() } else { format!(" ({})", described.join("; ")) }
    }

    /// An error that names the first argument on which `formulas` depend.
    #[cold]
    fn blame(&self, formulas: &[Bound], problem: String) -> Error {
        match formulas
            .iter()
            .flat_map(|bound| bound.formula.names())
            .find_map(|&slot| self.slot_name(slot))
        {
            Some((_, argument)) => self.definition.argument_error(argument, problem),
            None => self.definition.error(problem),
        }
    }
}
