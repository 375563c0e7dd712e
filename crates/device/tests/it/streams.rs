use std::sync::Arc;
use std::sync::mpsc::channel;

use warploom_device::memory::Kind;
use warploom_device::{Batch, Buffer, Command, Comparison, Context, Error, Event, FaultKind, Fill, Layout, Word};

use crate::Bench;

#[test]
fn blocking_streams_take_turns_with_the_main_one() {
    let bench = Bench::new(2);
    let (gate, digits) = (bench.word(Kind::Pinned), bench.word(Kind::Device));
    let (main, first, second) =
        (bench.context.main_stream(), bench.context.blocking_stream(), bench.context.blocking_stream());
    first.submit(bench.launch("await", gate.address(), 1));
    first.submit(bench.launch("append", digits.address(), 2));
    main.submit(bench.launch("append", digits.address(), 3));
    second.submit(bench.launch("append", digits.address(), 4));
    bench.context.independent_stream().run(bench.launch("append", digits.address(), 1)).unwrap();
    assert!(!main.is_idle().unwrap() && !second.is_idle().unwrap());
    bench.write(&gate, 1);
    second.synchronize().unwrap();
    assert_eq!(bench.read(&digits), 1234);
}

#[test]
fn a_kernel_can_wait_for_one_in_a_later_stream() {
    for threads in [1, 2] {
        let bench = Bench::new(threads);
        let flag = bench.word(Kind::Device);
        let (first, second) = (bench.context.independent_stream(), bench.context.independent_stream());
        first.submit(bench.launch("await", flag.address(), 7));
        first.submit(bench.launch("append", flag.address(), 8));
        second.submit(bench.launch("append", flag.address(), 7));
        first.synchronize().unwrap();
        assert_eq!(bench.read(&flag), 78);
    }
}

#[test]
fn one_thread_runs_streams_in_the_order_of_submission() {
    let bench = Bench::new(1);
    let digits = bench.word(Kind::Device);
    let streams = [(); 3].map(|()| bench.context.independent_stream());
    let launches: Vec<_> = (1..10).map(|digit| bench.launch("append", digits.address(), digit)).collect();
    launches.into_iter().zip(streams.iter().cycle()).for_each(|(launch, stream)| stream.submit(launch));
    streams.iter().rev().for_each(|stream| stream.synchronize().unwrap());
    assert_eq!(bench.read(&digits), 123_456_789);
}

#[test]
fn a_kernel_does_not_overtake_a_fill_that_could_start() {
    let bench = Bench::new(2);
    let size = 64 << 20;
    let buffer = Buffer::new(&bench.device, size, Kind::Device).unwrap();
    let last = buffer.address() + size - 8;
    let fill = Fill::new(&bench.device, Layout::flat(buffer.address()), [size, 1], &[1]).unwrap();
    let append = bench.launch("append", last, 1);
    for head_start in [0, 2] {
        bench.context.main_stream().submit(Command::Fill(fill));
        std::thread::sleep(std::time::Duration::from_millis(head_start));
        bench.context.independent_stream().run(append.clone()).unwrap();
        bench.context.synchronize().unwrap();
        let mut bytes = [0; 8];
        bench.device.memory().read(last, &mut bytes).unwrap();
        assert_eq!(u64::from_le_bytes(bytes), 0x0101_0101_0101_0101 * 10 + 1);
    }
}

#[test]
fn work_runs_though_nobody_waits_for_it() {
    let bench = Bench::new(2);
    let (sender, receiver) = channel();
    let call = Command::Call(Arc::new(move |_| sender.send(std::thread::current().id()).unwrap()));
    bench.context.main_stream().submit(call);
    assert_ne!(receiver.recv().unwrap(), std::thread::current().id());
}

#[test]
fn a_wait_takes_the_event_as_it_stands_at_submission() {
    let bench = Bench::new(2);
    let (gate, digits, event) = (bench.word(Kind::Pinned), bench.word(Kind::Device), Event::new(&bench.context));
    let [first, second, third] = [(); 3].map(|()| bench.context.independent_stream());
    first.submit(Command::Await(Word::new(&bench.device, gate.address(), 1, true).unwrap(), Comparison::AtLeast));
    first.submit(bench.launch("append", digits.address(), 1));
    first.submit(Command::Record(event.clone()));
    second.submit(Command::Wait(event.clone()));
    second.submit(bench.launch("append", digits.address(), 2));
    assert!(!event.is_reached().unwrap() && event.time().is_none());
    third.submit(Command::Record(event.clone()));
    event.synchronize().unwrap();
    let time = event.time();
    assert!(time.is_some() && !second.is_idle().unwrap());
    bench.write(&gate, 5);
    bench.context.synchronize().unwrap();
    assert_eq!((bench.read(&digits), event.time()), (12, time));
}

#[test]
fn branches_of_a_batch_run_side_by_side_and_are_joined() {
    let bench = Bench::new(2);
    let (flag, stream) = (bench.word(Kind::Device), bench.context.main_stream());
    let mut batch = Batch::default();
    let waited = batch.push(bench.launch("await", flag.address(), 1), []);
    batch.push(bench.launch("append", flag.address(), 2), [waited]);
    batch.push(bench.launch("append", flag.address(), 1), []);
    stream.submit_batch(batch);
    stream.run(bench.launch("append", flag.address(), 3)).unwrap();
    assert_eq!(bench.read(&flag), 123);
}

#[test]
fn many_threads_lose_no_command_in_long_queues() {
    let bench = Bench::new(2);
    let done = Arc::new(parking_lot::Mutex::new(0));
    let counter = Arc::clone(&done);
    let count = Command::Call(Arc::new(move |_| *counter.lock() += 1));
    std::thread::scope(|scope| {
        for stream in [bench.context.main_stream(), bench.context.blocking_stream(), bench.context.independent_stream()]
        {
            let count = &count;
            scope.spawn(move || (0..10_000).for_each(|_| stream.submit(count.clone())));
        }
    });
    bench.context.synchronize().unwrap();
    assert_eq!(*done.lock(), 30_000);
}

#[test]
fn a_fault_ends_its_own_context_once_the_host_has_waited() {
    let bench = Bench::new(2);
    let (digits, stream) = (bench.word(Kind::Device), bench.context.main_stream());
    let (sender, receiver) = channel();
    stream.submit(bench.launch("append", 8, 1));
    stream.submit(bench.launch("append", digits.address(), 1));
    stream.submit(Command::Call(Arc::new(move |fault| sender.send(fault.map(|fault| fault.kind)).unwrap())));
    assert_eq!(receiver.recv().unwrap(), Some(FaultKind::IllegalAddress));
    assert!(bench.context.check().is_ok());
    assert!(matches!(stream.synchronize(), Err(Error::Fault(_))) && bench.context.check().is_err());
    assert_eq!(bench.reports.0.lock().len(), 1);
    Context::new(&bench.device).main_stream().run(bench.launch("append", digits.address(), 2)).unwrap();
    assert_eq!(bench.read(&digits), 2);
}
