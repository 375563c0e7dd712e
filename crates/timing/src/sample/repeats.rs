//! Launches that do what earlier ones did, and so take as long.

use std::sync::{Arc, Weak};

use warploom_chip::Chip;

use super::spread;
use super::survey::{Effort, Survey, Work};
use crate::Program;
use crate::front::Launch;
use crate::profile::Timed;

const MOST_FAMILIES: usize = 256;
const MOST_KINDS: usize = 64;
const MOST_TIMED: usize = 8;
/// The clusters that are surveyed: all up to this many, or else a share of a grid that has none much heavier than the rest.
const MOST_SURVEYED: u64 = 4096;
const REGULAR_SHARE: u64 = 32;
const FEWEST_SURVEYED: u64 = 4;
/// Figures are alike if they differ by no more than one part in so many.
const LIKENESS: u64 = 64;
/// A kind is timed again whenever its launches have become so many times as many.
const RECHECK_GROWTH: u64 = 8;

/// The grid, the block, the cluster, dynamic shared memory and the wish for a carveout.
type Shape = ([u32; 3], [u32; 3], Option<[u32; 3]>, u32, Option<u32>);

/// The launches of one program that have one shape.
struct Family {
    program: Weak<Program>,
    shape: Shape,
    /// How many clusters of each are surveyed; none once that has failed.
    surveyed: u64,
    kinds: Vec<Kind>,
}

/// Those of them whose surveys are alike.
struct Kind {
    signature: Signature,
    launches: u64,
    /// The latest that were timed, each with its parameters.
    timed: Vec<(Vec<u8>, Box<Timed>)>,
    /// The launch that is timed in any case. `None` stands for each, once the same parameters have given different times.
    next_timed: Option<u64>,
}

#[derive(Clone, Copy)]
struct Signature {
    total: Effort,
    most_instructions: u64,
    regions: u64,
}

/// What a launch that is being timed will be known by.
pub(crate) struct Likeness {
    program: Weak<Program>,
    shape: Shape,
    signature: Signature,
    parameters: Vec<u8>,
}

/// The latest family is last.
#[derive(Default)]
pub(crate) struct Repeats(Vec<Family>);

fn are_alike(a: u64, b: u64) -> bool {
    a.abs_diff(b) <= a.min(b) / LIKENESS
}

impl Signature {
    fn of(Survey { efforts, regions }: &Survey) -> Self {
        let most_instructions = efforts.iter().map(|effort| effort[Work::Instructions]).max().unwrap_or(0);
        Self {
            total: Effort::from_fn(|work| efforts.iter().map(|it| it[work]).sum()),
            most_instructions,
            regions: *regions,
        }
    }

    /// Buffers may lie differently across the regions.
    fn is_like(&self, other: &Self) -> bool {
        self.total.values().zip(other.total.values()).all(|(&a, &b)| are_alike(a, b))
            && are_alike(self.most_instructions, other.most_instructions)
            && self.regions.abs_diff(other.regions) <= 2 + self.regions / 4
    }
}

impl Kind {
    /// One with other parameters will do if those have made no difference so far.
    fn recall(&mut self, parameters: &[u8]) -> Option<Box<Timed>> {
        self.next_timed.filter(|&next| self.launches + 1 < next)?;
        let ((_, latest), earlier) = self.timed.split_last()?;
        let agree =
            !earlier.is_empty() && earlier.iter().all(|(_, it)| are_alike(it.profile.cycles, latest.profile.cycles));
        let same = self.timed.iter().find(|(own, _)| own == parameters).map(|(_, timed)| timed);
        same.or(agree.then_some(latest)).cloned().inspect(|_| self.launches += 1)
    }

    fn remember(&mut self, parameters: Vec<u8>, timed: Box<Timed>) {
        self.launches += 1;
        let before = self.timed.iter().position(|(own, _)| *own == parameters).map(|place| self.timed.remove(place));
        let is_borne_out = before.is_none_or(|(_, before)| are_alike(before.profile.cycles, timed.profile.cycles));
        let next = |next| if self.launches < next { next } else { next * RECHECK_GROWTH };
        self.next_timed = self.next_timed.filter(|_| is_borne_out).map(next);
        self.timed.drain(..self.timed.len().saturating_sub(MOST_TIMED - 1));
        self.timed.push((parameters, timed));
    }
}

impl Repeats {
    /// Gives the profile of a launch like this one, or else what to remember it by.
    pub fn recall(&mut self, chip: &Chip, launch: &Launch) -> Result<Box<Timed>, Option<Box<Likeness>>> {
        let (request, program, clusters) = (&launch.inputs.launch, Arc::downgrade(&launch.program), launch.clusters());
        let shape =
            (request.grid, request.block, request.cluster, request.dynamic_shared_bytes, launch.carveout_percent);
        let survey = |count| Survey::of(chip, launch, (0..count).map(|number| spread(number, count, clusters)));
        // A launch that has come only once is not worth a survey.
        let Some(family) = self.family(&program, shape) else {
            self.0.drain(..self.0.len().saturating_sub(MOST_FAMILIES - 1));
            self.0.push(Family { program, shape, surveyed: clusters.min(MOST_SURVEYED), kinds: Vec::new() });
            return Err(None);
        };
        let mut found = survey(family.surveyed).filter(|_| family.surveyed > 0);
        if family.kinds.is_empty() && found.as_ref().is_some_and(is_regular) {
            family.surveyed = family.surveyed.min((family.surveyed / REGULAR_SHARE).max(FEWEST_SURVEYED));
            found = survey(family.surveyed);
        }
        let Some(signature) = found.as_ref().map(Signature::of) else {
            family.surveyed = 0;
            return Err(None);
        };
        let kind = family.kinds.iter_mut().find(|kind| kind.signature.is_like(&signature));
        let recalled = kind.and_then(|kind| kind.recall(&request.parameters));
        recalled.ok_or_else(|| {
            Some(Box::new(Likeness { program, shape, signature, parameters: request.parameters.clone() }))
        })
    }

    /// For a launch that had the chip to itself.
    pub fn remember(&mut self, Likeness { program, shape, signature, parameters }: Likeness, timed: &Timed) {
        let Some(Family { kinds, .. }) = self.family(&program, shape) else { return };
        let mut timed = Box::new(timed.clone());
        (timed.profile.blocks, timed.detail.warps, timed.profile.timed_blocks) = (Vec::new(), None, Some(0));
        match kinds.iter_mut().find(|kind| kind.signature.is_like(&signature)) {
            Some(kind) => kind.remember(parameters, timed),
            None => {
                kinds.drain(..kinds.len().saturating_sub(MOST_KINDS - 1));
                kinds.push(Kind {
                    signature,
                    launches: 1,
                    timed: vec![(parameters, timed)],
                    next_timed: Some(RECHECK_GROWTH),
                });
            }
        }
    }

    fn family(&mut self, program: &Weak<Program>, shape: Shape) -> Option<&mut Family> {
        let place = self.0.iter().rposition(|family| family.program.ptr_eq(program) && family.shape == shape)?;
        self.0[place..].rotate_left(1);
        self.0.last_mut()
    }
}

/// Those at a grid's edges may do less.
fn is_regular(survey: &Survey) -> bool {
    let mut counts = Vec::from_iter(survey.efforts.iter().map(|effort| effort[Work::Instructions]));
    counts.sort_unstable();
    counts.last().is_some_and(|&most| are_alike(most, counts[counts.len() / 2]))
}
