//! The program's own resources, kept alive by the graphs that use them.

use std::collections::BTreeMap;

use super::Graph;
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::HostFunction;

const NO_DESTRUCTOR_SYNC: u32 = 1;
const MOVE_REFERENCES: u32 = 1;

/// Those that the program holds itself.
static PROGRAM: Mutex<References> = Mutex::new(References(BTreeMap::new()));

/// Its destructor runs when the last holder lets go.
struct UserObject(HostFunction);

impl Drop for UserObject {
    fn drop(&mut self) {
        self.0.call();
    }
}

/// One holder's objects, and how many references it has to each.
#[derive(Clone, Default)]
pub(super) struct References(BTreeMap<CUuserObject, (Arc<UserObject>, u64)>);

impl References {
    fn object(&self, handle: CUuserObject, count: u32) -> Result<Arc<UserObject>> {
        CUresult::INVALID_VALUE.unless(count.cast_signed() > 0)?;
        Ok(Arc::clone(&self.0.get(&handle).ok_or(CUresult::INVALID_VALUE)?.0))
    }

    fn add(&mut self, handle: CUuserObject, object: Arc<UserObject>, count: u32) {
        self.0.entry(handle).or_insert((object, 0)).1 += u64::from(count);
    }

    /// Returns the object, so that its destructor does not run under the holder's lock.
    fn remove(&mut self, handle: CUuserObject, count: u32) -> Result<Arc<UserObject>> {
        let object = self.object(handle, count)?;
        let left = self.0[&handle].1.checked_sub(count.into()).ok_or(CUresult::INVALID_VALUE)?;
        match left {
            0 => self.0.remove(&handle),
            _ => self.0.insert(handle, (Arc::clone(&object), left)),
        };
        Ok(object)
    }
}

entry_points!(
    fn cuUserObjectCreate(object: Out<CUuserObject>, data: *mut c_void, destructor: CUhostFn, count: u32, flags: u32) {
        CUresult::INVALID_VALUE.unless(count.cast_signed() > 0 && flags == NO_DESTRUCTOR_SYNC)?;
        let (handle, destructor) = (CUuserObject::fresh(), HostFunction::new(destructor, data)?);
        PROGRAM.lock().add(handle, Arc::new(UserObject(destructor)), count);
        object.set(handle);
        Ok(())
    }

    fn cuUserObjectRetain(object: CUuserObject, count: u32) {
        let mut program = PROGRAM.lock();
        program.object(object, count).map(|found| program.add(object, found, count))
    }

    fn cuUserObjectRelease(object: CUuserObject, count: u32) {
        let released = PROGRAM.lock().remove(object, count);
        released.map(drop)
    }

    fn cuGraphRetainUserObject(graph: CUgraph, object: CUuserObject, count: u32, flags: u32) {
        let graph = Graph::get(graph)?;
        let found = match flags {
            0 => PROGRAM.lock().object(object, count)?,
            MOVE_REFERENCES => PROGRAM.lock().remove(object, count)?,
            _ => return Err(CUresult::INVALID_VALUE.into()),
        };
        graph.content().user_objects.add(object, found, count);
        Ok(())
    }

    fn cuGraphReleaseUserObject(graph: CUgraph, object: CUuserObject, count: u32) {
        let released = Graph::get(graph)?.content().user_objects.remove(object, count);
        released.map(drop)
    }
);
