//! Several cards on one clock. The one that is furthest behind goes next.

use std::time::Duration;

use warploom_chip::Chip;

use super::{Advance, Simulator, Wishes, Work};
use crate::profile::{Picture, Progress};
use crate::sm::NEVER;

/// [`Simulators::advance`] returns after so many of the cards' turns.
const TURNS_IN_A_CALL: u32 = 64;

/// Its methods are those of [`Simulator`].
pub struct Simulators(Vec<Simulator>);

impl Simulators {
    pub fn new(chip: &Chip, count: u32, wishes: &Wishes) -> Self {
        let mut cards = Vec::from_iter((0..count).map(|_| Simulator::new(chip.clone(), wishes.clone())));
        (0..).zip(&mut cards).for_each(|(number, card)| card.hardware.graphics.frames.card = number);
        Self(cards)
    }

    pub fn now(&self) -> u64 {
        self.0.iter().map(Simulator::now).max().unwrap_or(0)
    }

    pub fn submit(&mut self, card: u32, id: u64, not_before: u64, work: Work) {
        self.0[card as usize].submit(id, not_before, work);
    }

    pub fn advance(&mut self, horizon: u64) -> Advance {
        for _ in 0..TURNS_IN_A_CALL {
            let mut order = Vec::from_iter(self.0.iter().map(Simulator::next_cycle).zip(0..));
            order.sort_unstable();
            let rival = order.get(1).map_or(NEVER, |&(cycle, _)| cycle);
            match self.0[order[0].1].advance(horizon.min(rival)) {
                Advance::Reached if rival <= horizon && rival != NEVER => {}
                advance => return advance,
            }
        }
        Advance::Working
    }

    pub fn note_company(&mut self, has_company: bool) {
        self.0.iter_mut().for_each(|card| card.note_company(has_company));
    }

    pub fn progress(&self) -> impl Iterator<Item = (u64, Progress)> {
        self.0.iter().flat_map(Simulator::progress)
    }

    pub fn stuck_for(&mut self) -> Option<Duration> {
        self.0.iter_mut().filter(|card| !card.is_idle()).map(Simulator::stuck_for).min().flatten()
    }

    pub fn take_pictures(&mut self, is_last: bool) -> Vec<Picture> {
        self.0.iter_mut().flat_map(|card| card.take_pictures(is_last)).collect()
    }

    pub fn give_up(&mut self) {
        self.0.iter_mut().for_each(Simulator::give_up);
    }
}
