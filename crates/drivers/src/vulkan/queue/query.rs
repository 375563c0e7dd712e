//! Timestamps, in nanoseconds of the host's clock or, under `profile`, of the simulated one.

use std::ops::Range;
use std::time::Instant;

use vk::QueryResultFlags as Flag;
use warploom_device::{Command, Context, Event};

use crate::ffi::message;
use crate::vulkan::command::Recording;
use crate::vulkan::prelude::*;
use crate::vulkan::resource::memory;

const MOST_QUERIES: u32 = 1 << 24;

pub struct Pool {
    epoch: Instant,
    /// The event of each query that a stream has been told to write.
    stamps: Mutex<Vec<Option<Event>>>,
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

    fn time(&self, stamp: &Event) -> Option<u64> {
        Some(stamp.time()?.saturating_duration_since(self.0.epoch).as_nanos() as u64)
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

    /// Gives `write` the offset and the bytes of each word. A time that is not available is left out.
    fn write(self, times: &[Option<u64>], mut write: impl FnMut(u64, &[u8]) -> Result) -> Result {
        for (index, &time) in (0..).zip(times) {
            let availability = self.flags.contains(Flag::WITH_AVAILABILITY).then_some(time.is_some().into());
            for (word, value) in [(0, time), (1, availability)] {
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
            let stamp = matches!(action, Action::Write).then(|| Event::stamp(context));
            queries.set(stamp.clone());
            return stamp.map(Command::Record);
        };
        let (stamps, gpu) = (queries.stamps(), context.device().clone());
        Some(Command::Call(Arc::new(move |_| {
            let times: Vec<_> = stamps.iter().map(|stamp| queries.time(stamp.as_ref()?)).collect();
            let written = results.write(&times, |offset, bytes| Ok(gpu.memory().write(address + offset, bytes)?));
            if let Err(Error { message: Some(cause), .. }) = written {
                message::say_once(&format!("vkCmdCopyQueryPoolResults: {cause}"));
            }
        })))
    }
}

fn add(recording: &mut Recording, queries: Queries, action: Action) -> Result {
    recording.add(super::Operation::Query(Operation { queries, action }))
}

commands!(
    fn vkCreateQueryPool(
        device: vk::Device,
        info: &vk::QueryPoolCreateInfo,
        _allocator: Allocator,
        pool: Out<vk::QueryPool>,
    ) {
        if info.query_type != vk::QueryType::TIMESTAMP {
            return Err(unsupported(format!("a query of type {:?}", info.query_type)));
        }
        let count = info.query_count;
        require(count <= MOST_QUERIES, || format!("{count} queries; the limit is {MOST_QUERIES}"))?;
        pool.create(Pool { epoch: device.get()?.epoch, stamps: Mutex::new(vec![None; count as usize]) })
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
        let mut times = Vec::new();
        for stamp in &stamps {
            let is_reached =
                |stamp: &Event| if waits { stamp.synchronize().map(|()| true) } else { stamp.is_reached() };
            let is_reached = stamp.as_ref().map_or(Ok(false), is_reached)?;
            times.push(stamp.as_ref().filter(|_| is_reached).and_then(|stamp| queries.time(stamp)));
        }
        results.write(&times, |offset, bytes| {
            // SAFETY: the span of the results lies within the room that the program gave.
            unsafe { data.raw().add(offset as usize).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            Ok(())
        })?;
        if times.contains(&None) { Err(Status::NOT_READY.into()) } else { Ok(()) }
    }
);

recorded!(
    fn vkCmdResetQueryPool(recording: _, pool: vk::QueryPool, first: u32, count: u32) {
        add(recording, Queries::new(pool, first, count)?, Action::Reset)
    }

    fn vkCmdWriteTimestamp(recording: _, _stage: u32, pool: vk::QueryPool, query: u32) {
        add(recording, Queries::new(pool, query, 1)?, Action::Write)
    }

    fn vkCmdWriteTimestamp2(recording: _, _stage: u64, pool: vk::QueryPool, query: u32) {
        add(recording, Queries::new(pool, query, 1)?, Action::Write)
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
