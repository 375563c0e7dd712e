//! Commands as the timing model takes them.

use std::sync::Arc;

use warploom_engine::memory::Kind;
use warploom_engine::stepping::Inputs;
use warploom_engine::{self as engine, Fault, Host};
use warploom_timing::{self as timing, Drawing, Route, Work};

use crate::execute::start;
use crate::launch::volume;
use crate::{Buffer, Command, Context, Device, Draw, Launch};

/// What a command does in simulated time, apart from one that has a [`name_of`] and is timed.
pub(crate) fn work_of(device: &Device, command: &Command) -> Work {
    let (chip, memory) = (device.chip(), device.memory());
    let is_on_device =
        |address| memory.find(address).is_some_and(|found| !found.kind.is_on_host() || found.kind == Kind::Managed);
    let transfer = |route, bytes, pageable, address: Option<u64>| {
        let addresses = memory.device_addresses();
        let device_offset =
            address.filter(|address| addresses.contains(address)).map(|address| address - addresses.start);
        Work::Transfer(timing::Transfer { route, bytes, pageable, device_offset })
    };
    let card_of = |address: Option<u64>| {
        memory.find(address?).filter(|it| it.kind == Kind::Device).map(|it| memory.card_of(it.address))
    };
    let are_apart = |ends: [Option<u64>; 2]| matches!(ends.map(card_of), [Some(one), Some(other)] if one != other);
    let delay = |nanoseconds| Work::Delay(chip.cycles_in(nanoseconds) as u64);
    match command {
        Command::Copy(copy) => {
            let [to, from] = [copy.target(), copy.source()].map(|region| region.address());
            let route = match [to, from].map(|address| address.is_some_and(is_on_device)) {
                [true, true] if !are_apart([to, from]) => Route::WithinDevice,
                [true, _] => Route::ToDevice,
                [false, _] => Route::ToHost,
            };
            transfer(route, copy.bytes(), to.and(from).is_none(), if route == Route::ToHost { from } else { to })
        }
        Command::Fill(fill) => {
            let route = if is_on_device(fill.address()) { Route::Fill } else { Route::ToHost };
            transfer(route, fill.bytes(), false, Some(fill.address()))
        }
        Command::Record(event) if event.is_stamp() => Work::Delay(0),
        Command::Record(_) | Command::Store(_) | Command::Await(..) => delay(chip.timing.host.event_ns),
        Command::Call(_) => delay(2.0 * chip.timing.host.signal_ns),
        Command::Launch(_)
        | Command::Draw(_)
        | Command::Sweep(_)
        | Command::Wait(_)
        | Command::Hold(_)
        | Command::Claim(_)
        | Command::GiveUp(_)
        | Command::Nothing => Work::Delay(0),
    }
}

/// That of a command which can be timed as a launch.
pub(crate) fn name_of(command: &Command) -> Option<&str> {
    match command {
        Command::Launch(launch) => Some(&launch.kernel().code().name),
        Command::Draw(draw) => Some(&draw.name),
        Command::Sweep(sweep) => Some(sweep.name()),
        _ => None,
    }
}

/// For one such command, or for draws that may overlap.
pub(crate) fn timed_work(context: &Context, commands: &[Command]) -> Result<Work, Fault> {
    let device = context.device();
    match commands {
        [Command::Launch(launch)] => Ok(match start(device, launch)? {
            Some((request, workspace)) => {
                Work::Launch(Box::new(timed(context, launch, request.into_owned(), workspace)))
            }
            None => Work::Delay(0),
        }),
        [Command::Sweep(sweep)] => Ok(Work::Drawing(Drawing::Sweep(Arc::clone(device.machine()), Arc::clone(sweep)))),
        _ => {
            let draws = commands.iter().filter_map(|it| if let Command::Draw(draw) = it { Some(draw) } else { None });
            Ok(Work::Drawing(Drawing::Pass(draws.map(|draw| timed_draw(context, draw)).collect::<Result<_, _>>()?)))
        }
    }
}

fn timed_draw(context: &Context, draw: &Draw) -> Result<timing::Draw, Fault> {
    let pipeline = draw.pipeline(context.device())?;
    let running = draw.shaders.iter().filter(|shader| pipeline.layout(shader.layout.stage).is_some());
    let shaders = running.map(|it| (it.layout.stage, timed(context, &it.launch, it.launch.request.clone(), None)));
    Ok(timing::Draw { name: draw.name.clone(), shaders: shaders.collect(), pipeline })
}

fn timed(context: &Context, launch: &Launch, request: engine::Launch, workspace: Option<Buffer>) -> timing::Launch {
    let (kernel, threads) = (launch.kernel(), volume(launch.shape().block) as u32);
    let program = kernel.program_for(threads);
    timing::Launch {
        inputs: Inputs {
            machine: Arc::clone(context.device().machine()),
            kernel: Arc::clone(program.kernel()),
            launch: request,
            host: Arc::new(TimedHost { context: context.clone(), _workspace: workspace }),
        },
        listed: program.listed(kernel.module().input()),
        program,
        plain: Arc::clone(kernel.code()),
        registers: kernel.registers_for(threads),
        carveout_percent: launch.carveout_percent,
    }
}

struct TimedHost {
    context: Context,
    _workspace: Option<Buffer>,
}

impl Host for TimedHost {
    fn print(&self, text: &[u8]) {
        self.context.device().hold_output(text);
    }

    fn is_cancelled(&self) -> bool {
        self.context.fault().is_some()
    }

    /// The timeline decides that, for all launches together.
    fn others_may_write(&self) -> bool {
        true
    }
}
