//! The program's callbacks. They may call OpenCL, so they never run on the device's threads or under a lock.

use std::cell::RefCell;
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};

use super::prelude::*;

type Job = Box<dyn FnOnce() + Send>;

/// Callbacks expect as much stack as any other thread has.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static GATHERED: RefCell<Option<Vec<Job>>> = const { RefCell::new(None) };
}

/// Has a thread of ours run the job, unless this one is in [`run_here_after`].
pub fn schedule(job: impl FnOnce() + Send + 'static) {
    static THREAD: LazyLock<Sender<Job>> = LazyLock::new(|| {
        let (sender, jobs) = channel::<Job>();
        let thread = std::thread::Builder::new().name("warploom-notify".into()).stack_size(STACK_BYTES);
        thread.spawn(move || jobs.into_iter().for_each(|job| job())).expect("the host refused a thread");
        sender
    });
    let mut job = Some(Box::new(job) as Job);
    // The list is gone once this thread has begun to exit.
    _ = GATHERED.try_with(|jobs| jobs.borrow_mut().as_mut().map(|jobs| jobs.extend(job.take())));
    if let Some(job) = job {
        THREAD.send(job).expect("the thread never ends");
    }
}

/// Runs on this thread the jobs that `work` schedules, once it is done. The caller holds no lock.
pub fn run_here_after(work: impl FnOnce()) {
    let outer = GATHERED.try_with(|jobs| jobs.replace(Some(Vec::new())));
    work();
    if let Ok(outer) = outer {
        GATHERED.replace(outer).into_iter().flatten().for_each(|job| job());
    }
}

/// A function of the program's that takes an object and a pointer of the program's own.
pub type Notify<T> = Option<unsafe extern "C" fn(Handle<T>, *mut c_void)>;

passed_by_value!(Notify<T> where T);

pub struct Callback<T> {
    function: unsafe extern "C" fn(Handle<T>, *mut c_void),
    data: usize,
}

impl<T> Callback<T> {
    /// Refuses data without a function.
    pub fn new(function: Notify<T>, data: *mut c_void) -> Result<Option<Self>> {
        CL_INVALID_VALUE.unless(function.is_some() || data.is_null())?;
        Ok(function.map(|function| Self { function, data: data as usize }))
    }

    pub fn call(self, handle: Handle<T>) {
        // SAFETY: the program gave this function and its argument to be called so, on any thread.
        unsafe { (self.function)(handle, self.data as _) }
    }
}

/// What is called as an object goes.
pub struct Destructors<T>(Mutex<Vec<Callback<T>>>);

impl<T: 'static> Destructors<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn add(&self, function: Notify<T>, data: *mut c_void) -> Result {
        self.0.lock().push(Callback::new(function, data)?.ok_or(CL_INVALID_VALUE)?);
        Ok(())
    }

    /// The latest comes first.
    pub fn run(&mut self, handle: Handle<T>) {
        self.0.get_mut().drain(..).rev().for_each(|callback| schedule(move || callback.call(handle)));
    }
}
