//! Counts of the samples that pass, and timestamps: nanoseconds of the host's clock or, under `profile`, the simulated one.

use std::ops::Range;
use std::time::Instant;

use vk::QueryResultFlags as Flag;
use warploom_device::memory::Kind as Place;
use warploom_device::{Buffer, Command, Context, Event, Fill, Layout};

use crate::ffi::message;
use crate::vulkan::command::Recording;
use crate::vulkan::prelude::*;
use crate::vulkan::resource::memory;

const MOST_QUERIES: u32 = 1 << 24;

pub struct Pool {
    epoch: Instant,
    /// The event of each query that a stream has been told to write.
    stamps: Mutex<Vec<Option<Event>>>,
    /// For occlusion: a `u64` for each query, to which draws add.
    counters: Option<Buffer>,
}

object!(QueryPool => Pool);

#[derive(Clone)]
pub struct Operation {
    queries: Queries,
    action: Action,
}

#[derive(Clone, Copy)]
enum Action {
    Reset,
    Write,
    CopyTo(u64, Results),
}

/// Some that lie side by side in a pool.
#[derive(Clone)]
struct Queries(Arc<Pool>, Range<usize>);

/// How results lie in memory.
#[derive(Clone, Copy)]
struct Results {
    stride: u64,
    flags: Flag,
}

impl Queries {
    fn new(pool: vk::QueryPool, first: u32, count: u32) -> Result<Self> {
        let (pool, range) = (pool.get()?, first as usize..first as usize + count as usize);
        let size = pool.stamps.lock().len();
        require(range.end <= size, || format!("the queries {range:?} are not all in a pool of {size}"))?;
        Ok(Self(pool, range))
    }

    fn stamps(&self) -> Vec<Option<Event>> {
        self.0.stamps.lock()[self.1.clone()].to_vec()
    }

    fn set(&self, stamp: Option<Event>) {
        self.0.stamps.lock()[self.1.clone()].fill(stamp);
    }

    fn counter(&self, index: usize) -> Option<u64> {
        Some(self.0.counters.as_ref()?.address() + 8 * (self.1.start + index) as u64)
    }

    /// Of one whose event has been reached.
    fn result(&self, index: usize, stamp: &Event) -> Option<u64> {
        let Some(counters) = &self.0.counters else {
            return Some(stamp.time()?.saturating_duration_since(self.0.epoch).as_nanos() as u64);
        };
        let mut bytes = [0; 8];
        counters.device().memory().read(self.counter(index)?, &mut bytes).ok()?;
        Some(u64::from_le_bytes(bytes))
    }
}

impl Results {
    fn word_bytes(self) -> u64 {
        if self.flags.contains(Flag::TYPE_64) { 8 } else { 4 }
    }

    fn span(self, count: u32) -> u64 {
        let one = self.word_bytes() * (1 + u64::from(self.flags.contains(Flag::WITH_AVAILABILITY)));
        count
            .checked_sub(1)
            .map_or(0, |others| self.stride.saturating_mul(others.into()).saturating_add(one).min(u64::MAX - 1))
    }

    /// Gives `write` the offset and the bytes of each word. A result that is not available is left out, or is 0 so far.
    fn write(self, values: &[Option<u64>], mut write: impl FnMut(u64, &[u8]) -> Result) -> Result {
        for (index, &value) in (0..).zip(values) {
            let availability = self.flags.contains(Flag::WITH_AVAILABILITY).then_some(value.is_some().into());
            for (word, value) in [(0, value.or(self.flags.contains(Flag::PARTIAL).then_some(0))), (1, availability)] {
                let Some(bytes) = value.map(u64::to_le_bytes) else { continue };
                write(index * self.stride + word * self.word_bytes(), &bytes[..self.word_bytes() as usize])?;
            }
        }
        Ok(())
    }
}

impl Operation {
    /// Notes its effect on the pool, and gives the stream's part of it.
    pub(super) fn hand_on(self, context: &Context) -> Option<Command> {
        let Self { queries, action } = self;
        let Action::CopyTo(address, results) = action else {
            let new = if queries.0.counters.is_some() { Event::new } else { Event::stamp };
            let stamp = matches!(action, Action::Write).then(|| new(context));
            queries.set(stamp.clone());
            return stamp.map(Command::Record);
        };
        let (stamps, gpu) = (queries.stamps(), context.device().clone());
        Some(Command::Call(Arc::new(move |_| {
            let values =
                Vec::from_iter(stamps.iter().enumerate().map(|(at, stamp)| queries.result(at, stamp.as_ref()?)));
            let written = results.write(&values, |offset, bytes| Ok(gpu.memory().write(address + offset, bytes)?));
            if let Err(Error { message: Some(cause), .. }) = written {
                message::say_once(&format!("vkCmdCopyQueryPoolResults: {cause}"));
            }
        })))
    }
}

fn add(recording: &mut Recording, queries: Queries, action: Action) -> Result {
    recording.add(super::Operation::Query(Operation { queries, action }))
}

fn write_timestamp(recording: &mut Recording, pool: vk::QueryPool, query: u32) -> Result {
    require(pool.get()?.counters.is_none(), || "the pool is not for timestamps".into())?;
    recording
        .in_pass(move |recording| add(recording, Queries::new(pool, query, recording.view_count())?, Action::Write))
}

commands!(
    fn vkCreateQueryPool(
        device: vk::Device,
        info: &vk::QueryPoolCreateInfo,
        _allocator: Allocator,
        pool: Out<vk::QueryPool>,
    ) {
        let (device, count) = (device.get()?, info.query_count);
        require(count <= MOST_QUERIES, || format!("{count} queries; the limit is {MOST_QUERIES}"))?;
        let counters = match info.query_type {
            vk::QueryType::TIMESTAMP => None,
            vk::QueryType::OCCLUSION => Some(Buffer::new(device.gpu(), 8 * u64::from(count.max(1)), Place::Device)?),
            other => return Err(unsupported(format!("a query of type {other:?}"))),
        };
        pool.create(Pool { epoch: device.epoch, stamps: Mutex::new(vec![None; count as usize]), counters })
    }

    fn vkDestroyQueryPool(_device: vk::Device, pool: vk::QueryPool, _allocator: Allocator) {
        pool.destroy()
    }

    fn vkResetQueryPool(_device: vk::Device, pool: vk::QueryPool, first: u32, count: u32) {
        Queries::new(pool, first, count).map(|queries| queries.set(None))
    }

    fn vkGetQueryPoolResults(
        device: vk::Device,
        pool: vk::QueryPool,
        first: u32,
        count: u32,
        size: usize,
        data: OutList<u8>,
        stride: u64,
        flags: vk::QueryResultFlags,
    ) {
        let (queries, results, waits) =
            (Queries::new(pool, first, count)?, Results { stride, flags }, flags.contains(Flag::WAIT));
        memory::within(0, results.span(count), if data.is_null() { 0 } else { size as u64 }, "room for results")?;
        let stamps = device.get()?.queues.wait_for_promise(u64::MAX, |_| {
            Some(queries.stamps()).filter(|stamps| !waits || stamps.iter().all(Option::is_some))
        })?;
        let mut values = Vec::new();
        for (index, stamp) in stamps.iter().enumerate() {
            let is_reached =
                |stamp: &Event| if waits { stamp.synchronize().map(|()| true) } else { stamp.is_reached() };
            let is_reached = stamp.as_ref().map_or(Ok(false), is_reached)?;
            values.push(stamp.as_ref().filter(|_| is_reached).and_then(|stamp| queries.result(index, stamp)));
        }
        results.write(&values, |offset, bytes| {
            // SAFETY: the span of the results lies within the room that the program gave.
            unsafe { data.raw().add(offset as usize).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            Ok(())
        })?;
        if values.contains(&None) { Err(Status::NOT_READY.into()) } else { Ok(()) }
    }
);

recorded!(
    fn vkCmdResetQueryPool(recording: _, pool: vk::QueryPool, first: u32, count: u32) {
        add(recording, Queries::new(pool, first, count)?, Action::Reset)
    }

    fn vkCmdWriteTimestamp(recording: _, _stage: u32, pool: vk::QueryPool, query: u32) {
        write_timestamp(recording, pool, query)
    }

    fn vkCmdWriteTimestamp2(recording: _, _stage: u64, pool: vk::QueryPool, query: u32) {
        write_timestamp(recording, pool, query)
    }

    /// The first view's query counts for all views, and the others stay 0.
    fn vkCmdBeginQuery(recording: _, pool: vk::QueryPool, query: u32) {
        recording.in_pass(move |recording| {
            let queries = Queries::new(pool, query, recording.view_count())?;
            let counter = queries.counter(0).ok_or_else(|| invalid("a timestamp's query cannot be begun"))?;
            require(recording.counter.replace(counter).is_none(), || "an occlusion query is active already".into())?;
            let zero = Fill::new(recording.device.gpu(), Layout::flat(counter), [8 * queries.1.len() as u64, 1], &[0])?;
            recording.add(super::Operation::Barrier)?;
            recording.work([Command::Fill(zero)])?;
            recording.add(super::Operation::Barrier)
        })
    }

    fn vkCmdEndQuery(recording: _, pool: vk::QueryPool, query: u32) {
        recording.in_pass(move |recording| {
            let queries = Queries::new(pool, query, recording.view_count())?;
            let is_active = recording.counter.take().is_some_and(|counter| Some(counter) == queries.counter(0));
            require(is_active, || format!("query {query} has not been begun"))?;
            add(recording, queries, Action::Write)
        })
    }

    fn vkCmdCopyQueryPoolResults(
        recording: _,
        pool: vk::QueryPool,
        first: u32,
        count: u32,
        buffer: vk::Buffer,
        offset: u64,
        stride: u64,
        flags: vk::QueryResultFlags,
    ) {
        let results = Results { stride, flags };
        let (address, _) = buffer.get()?.range(offset, results.span(count))?;
        memory::count_as_written(recording.device.gpu(), address);
        add(recording, Queries::new(pool, first, count)?, Action::CopyTo(address, results))
    }
);
