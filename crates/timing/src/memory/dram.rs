//! DRAM: channels, each with a bus and with banks that have one row open.

use strength_reduce::StrengthReducedU64;
use warploom_chip::Chip;

use super::{Tags, sector_time};
use crate::address::{LINE_BYTES, SECTOR_BYTES, Sectors, sector_count};
use crate::cache::Spread;
use crate::profile::{Count, Tally};
use crate::server::{Busy, Server};

/// A channel takes writes until it is this many batches behind.
const QUEUED_BATCHES: u32 = 4;

#[derive(Clone, Copy, Default)]
struct Bank {
    /// The row that was asked for last, and the one before it.
    rows: [Option<u64>; 2],
    /// When the bank turns to the last.
    turns: u64,
    last_use: u64,
}

#[derive(Clone, Copy, Default)]
struct Channel {
    bus: Server,
    activations: Server,
    /// Since the bus last turned round.
    written_bytes: u64,
    has_read: bool,
}

pub(crate) struct Dram {
    channels: Vec<Channel>,
    /// Those of one channel after another.
    banks: Vec<Bank>,
    channel_of: Spread,
    bank_of: Spread,
    banks_per_channel: usize,
    interleave_bytes: u64,
    row_bytes: u64,
    sector: Busy,
    activate: Busy,
    turnaround: Busy,
    write_batch_bytes: u64,
    write_queue: u64,
    latency: u64,
    row_miss: u64,
    row_cycle: u64,
    refresh: u64,
    refresh_interval: StrengthReducedU64,
    /// Between the refreshes of two neighbouring banks.
    refresh_stagger: u64,
    /// The cycle from which refreshes are counted.
    origin: u64,
    pub tags: Tags,
}

impl Dram {
    pub fn new(chip: &Chip) -> Self {
        let (dram, interconnect) = (&chip.timing.dram, &chip.timing.interconnect);
        let cycles = |nanoseconds| chip.cycles_in(nanoseconds).round() as u64;
        let sector = sector_time(Self::bytes_per_cycle(chip) / f64::from(dram.channels));
        let banks = dram.channels * dram.banks;
        Self {
            channels: vec![Channel::default(); dram.channels as usize],
            banks: vec![Bank::default(); banks as usize],
            channel_of: Spread::new(dram.channels, interconnect.hashed),
            bank_of: Spread::new(dram.banks, true),
            banks_per_channel: dram.banks as usize,
            interleave_bytes: interconnect.interleave_bytes.into(),
            row_bytes: dram.row_bytes.into(),
            sector,
            activate: Busy::of(chip.cycles_in(dram.activate_ns)),
            turnaround: Busy::of(chip.cycles_in(dram.turnaround_ns)),
            write_batch_bytes: dram.write_batch_bytes.into(),
            write_queue: sector.times(u64::from(QUEUED_BATCHES * dram.write_batch_bytes) / SECTOR_BYTES).cycles(),
            latency: cycles(dram.latency_ns),
            row_miss: cycles(dram.row_miss_ns),
            row_cycle: cycles(dram.row_cycle_ns),
            refresh: cycles(dram.refresh_ns),
            refresh_interval: StrengthReducedU64::new(cycles(dram.refresh_interval_ns).max(1)),
            refresh_stagger: cycles(dram.refresh_interval_ns / f64::from(dram.banks)) + 1,
            origin: 0,
            tags: Tags::default(),
        }
    }

    /// What all channels together can carry, ECC's share taken off.
    pub fn bytes_per_cycle(chip: &Chip) -> f64 {
        let dram = &chip.timing.dram;
        let on_the_bus = 100.0 + if chip.memory.ecc { dram.ecc_percent } else { 0.0 };
        chip.peak_gigabytes_per_second() / chip.cycles_in(1.0) * dram.bus_percent / on_the_bus
    }

    pub fn reset(&mut self, now: u64) {
        self.channels.fill(Channel::default());
        self.banks.fill(Bank::default());
        self.origin = now;
    }

    /// The cycle in which the sectors reach the L2.
    pub fn read(&mut self, at: u64, line: u64, sectors: Sectors, tally: &mut Tally) -> u64 {
        tally.counts[Count::DramReadBytes] += u64::from(sector_count(sectors)) * SECTOR_BYTES;
        self.tags.count(line, sectors, false, tally);
        let ((channel, bank, open), burst) = (self.open_row(at, line, tally), self.sector.times(sector_count(sectors)));
        let (channel, bank) = (&mut self.channels[channel], &mut self.banks[bank]);
        let done = channel.bus.serve(at, burst).max(open + burst.cycles());
        (channel.has_read, bank.last_use) = (true, bank.last_use.max(done));
        done + self.latency
    }

    /// The cycle in which the channel's queue has room for the sectors. Writes cross the bus in batches, and the reads
    /// that come meanwhile wait.
    pub fn write(&mut self, at: u64, line: u64, sectors: Sectors, tally: &mut Tally) -> u64 {
        let bytes = u64::from(sector_count(sectors)) * SECTOR_BYTES;
        tally.counts[Count::DramWriteBytes] += bytes;
        self.tags.count(line, sectors, true, tally);
        let (channel, bank, open) = self.open_row(at, line, tally);
        let (channel, bank) = (&mut self.channels[channel], &mut self.banks[bank]);
        channel.written_bytes += bytes;
        if channel.written_bytes >= self.write_batch_bytes {
            let batch = self.sector.times(std::mem::take(&mut channel.written_bytes) / SECTOR_BYTES);
            channel.bus.serve(at, batch.plus(self.turnaround.times(std::mem::take(&mut channel.has_read))));
        }
        let done = open.max(channel.bus.free());
        bank.last_use = bank.last_use.max(done);
        done.saturating_sub(self.write_queue).max(at)
    }

    /// Gives a line's channel and bank, and the cycle in which its row is open. A request for an open row goes ahead of
    /// those that wait for their bank to turn to another.
    #[inline]
    fn open_row(&mut self, at: u64, line: u64, tally: &mut Tally) -> (usize, usize, u64) {
        let (number, piece) = self.channel_of.place((line * LINE_BYTES) >> self.interleave_bytes.ilog2());
        let within = piece * self.interleave_bytes + ((line * LINE_BYTES) & (self.interleave_bytes - 1));
        let (bank, row) = self.bank_of.place(within >> self.row_bytes.ilog2());
        let (channel, index) = (&mut self.channels[number], number * self.banks_per_channel + bank);
        let bank = &mut self.banks[index];
        let open = if bank.rows[1] == Some(row) && at < bank.turns {
            at
        } else {
            if bank.rows[0] != Some(row) {
                tally.counts[Count::DramActivations] += 1;
                let rested = if bank.rows[0].is_some() { bank.last_use.max(bank.turns + self.row_cycle) } else { at };
                bank.turns = channel.activations.start(at, self.activate).max(rested);
                bank.rows = [Some(row), bank.rows[0]];
            }
            at.max(bank.turns + self.row_miss)
        };
        let phase = (open.saturating_sub(self.origin) + index as u64 * self.refresh_stagger) % self.refresh_interval;
        (number, index, open + self.refresh.saturating_sub(phase))
    }
}
