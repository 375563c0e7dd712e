//! Whether the threads that must meet at a barrier or a collective all come to it.
//!
//! A thread that has exited is excused. One that skips the meeting and goes on exits too in the end, and the compiled
//! code is much the same. What gives it away is a store in code that lies past the meeting.

use smallvec::SmallVec;
use warploom_engine::observe::Moment;

use super::{Watcher, flow};
use crate::spots::Spot;
use crate::{Finding, Kind, Scene, Thread, Words};

type Sites = SmallVec<[u32; 4]>;

pub(super) struct LastStore {
    lanes: u64,
    sites: Sites,
}

/// The first threads to come to a barrier of the whole block.
pub(super) struct Gathering {
    sites: Sites,
    spot: Spot,
    thread: Thread,
    /// The program has promised that all come by one instruction.
    is_aligned: bool,
}

fn barrier_hint(words: &Words) -> String {
    format!("every thread of the block must come to the same {}: move it out of the condition", words.barrier)
}

#[inline]
fn sites_of(at: &Moment) -> Sites {
    if at.frame() == 0 { [at.site()][..].into() } else { at.frames().map(|frame| frame.site).collect() }
}

impl Watcher<'_> {
    #[inline]
    pub(super) fn note_store(&mut self, at: &Moment) {
        let stores = &mut self.warp_mut(at).last_stores;
        stores.retain(|store| {
            store.lanes &= !at.lanes();
            store.lanes != 0
        });
        stores.push(LastStore { lanes: at.lanes(), sites: sites_of(at) });
    }

    pub(super) fn gather(&mut self, at: &Moment, is_aligned: bool) {
        let (spot, lane) = (self.spot(at), at.lanes().trailing_zeros());
        self.warp_mut(at).gathered |= at.lanes();
        match self.block(at).gathering {
            Some(Gathering { spot: other, thread, is_aligned: true, .. }) if is_aligned && other != spot => {
                let (own, state) = (self.thread(at, lane), &mut *self.state);
                let words = state.ledger.words();
                state.ledger.note(
                    (Kind::Barrier, spot.min(other), spot.max(other)),
                    at.lanes().count_ones().into(),
                    || {
                        let message = "a block's threads wait at two different barriers";
                        Finding::new(
                            Kind::Barrier,
                            message,
                            state.spots.scene("waits", spot, Some(own)),
                            barrier_hint(words),
                        )
                        .and([state.spots.scene("the others wait", other, Some(thread))])
                    },
                );
            }
            Some(_) => {}
            None => {
                self.block(at).gathering =
                    Some(Gathering { sites: sites_of(at), spot, thread: self.thread(at, lane), is_aligned })
            }
        }
    }

    pub(super) fn end_gathering(&mut self, block: usize) {
        let Some(Gathering { sites, spot, thread, .. }) = self.blocks[block].gathering.take() else { return };
        for warp in 0..self.blocks[block].warps.len() as u32 {
            let absent = self.launched(warp) & !std::mem::take(&mut self.blocks[block].warps[warp as usize].gathered);
            if let Some((count, passing)) = self.went_past(block, thread.block, warp, absent, &sites) {
                let state = &mut *self.state;
                let words = state.ledger.words();
                state.ledger.note((Kind::Barrier, spot, spot), count, || {
                    let message = "some of a block's threads wait at a barrier, and others skip it and go on";
                    Finding::new(
                        Kind::Barrier,
                        message,
                        state.spots.scene("waits", spot, Some(thread)),
                        barrier_hint(words),
                    )
                    .and([passing])
                });
            }
        }
    }

    /// How many of some absent lanes have stored past a meeting, and where one did.
    fn went_past(
        &mut self,
        block: usize,
        id: [u32; 3],
        warp: u32,
        absent: u64,
        meeting: &[u32],
    ) -> Option<(u64, Scene)> {
        let stores =
            self.blocks[block].warps[warp as usize].last_stores.iter().filter(|store| store.lanes & absent != 0);
        let stores: SmallVec<[_; 1]> = stores.map(|store| (store.lanes & absent, store.sites.clone())).collect();
        let (lanes, sites) = stores.into_iter().find(|(_, sites)| {
            // They part in the outermost function in which they differ.
            let parting = sites.iter().rev().zip(meeting.iter().rev()).find(|(own, other)| own != other);
            parting.is_some_and(|(&own, &other)| self.lies_past(own, other))
        })?;
        let thread = self.grid.thread_of(id, warp * self.warp_width + lanes.trailing_zeros());
        let spot = self.spot_of(sites);
        Some((lanes.count_ones().into(), self.state.spots.scene("goes on without it", spot, Some(thread))))
    }

    fn lies_past(&mut self, site: u32, meeting: u32) -> bool {
        *self.is_past.entry((site, meeting)).or_insert_with(|| {
            let [site, meeting] = [site, meeting].map(|number| &self.subject.code.sites()[number as usize]);
            let function = self.bodies[site.routine].filter(|_| site.routine == meeting.routine);
            function.is_some_and(|it| flow::leads_to(it, meeting, site) && !flow::leads_to(it, site, meeting))
        })
    }

    /// For lanes that exchange with a mask which is not just themselves. Says whether that is allowed.
    pub(super) fn check_mask(&mut self, parties: &[Moment], members: u64, team: u64) -> bool {
        let absent = members & self.launched(parties[0].warp()) & !team;
        let at = parties.iter().find(|party| party.lanes() & !members != 0).unwrap_or(&parties[0]);
        let (mut lanes, mut passing) = (at.lanes(), None);
        let problem = if team & !members != 0 {
            lanes &= !members;
            format!("lanes {:#010x} take part, and their mask {members:#010x} leaves them out", team & !members)
        } else if absent & at.live() != 0 {
            format!("the mask {members:#010x} names lanes {:#010x}, which come with another mask", absent & at.live())
        } else if let Some((_, scene)) =
            self.went_past(self.block_of(at.seat()), at.block(), at.warp(), absent, &sites_of(at))
        {
            passing = Some(scene);
            format!("the mask {members:#010x} names lanes {absent:#010x}, which skip this and go on")
        } else {
            return true;
        };
        let (spot, thread) = (self.spot(at), self.thread(at, lanes.trailing_zeros()));
        let state = &mut *self.state;
        state.ledger.note((Kind::WarpMask, spot, spot), lanes.count_ones().into(), || {
            let scene = state.spots.scene("takes part", spot, Some(thread));
            Finding::new(Kind::WarpMask, problem, scene, super::endings::MASK_HINT).and(passing)
        });
        false
    }
}
