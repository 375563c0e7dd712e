//! The attributes of streams and launches. Those that only tune a card's speed are kept, and change nothing.

use super::Stream;
use crate::cuda::driver::prelude::*;

const LAST_ATTRIBUTE: u32 = 16;

#[derive(Clone, Default)]
pub(in crate::cuda::driver) struct Attributes(Vec<CUlaunchAttribute>);

impl Attributes {
    /// All zero when it was never set.
    pub fn get(&self, id: u32) -> Result<CUlaunchAttributeValue> {
        CUresult::INVALID_VALUE.unless(id <= LAST_ATTRIBUTE)?;
        Ok(self.find(id).unwrap_or_default())
    }

    pub fn find(&self, id: u32) -> Option<CUlaunchAttributeValue> {
        self.0.iter().find(|attribute| attribute.id == id).map(|attribute| attribute.value)
    }

    pub fn set(&mut self, id: u32, value: CUlaunchAttributeValue) -> Result {
        CUresult::INVALID_VALUE.unless(id <= LAST_ATTRIBUTE)?;
        self.0.retain(|attribute| attribute.id != id);
        self.0.push(CUlaunchAttribute { id, value });
        Ok(())
    }
}

entry_points!(
    #[per_thread(cuStreamGetAttribute_ptsz)]
    fn cuStreamGetAttribute(stream: CUstream, id: u32, value: Out<CUlaunchAttributeValue>) {
        value.set(Stream::get(stream)?.attributes.lock().get(id)?);
        Ok(())
    }

    #[per_thread(cuStreamSetAttribute_ptsz)]
    fn cuStreamSetAttribute(stream: CUstream, id: u32, value: &CUlaunchAttributeValue) {
        Stream::get(stream)?.attributes.lock().set(id, *value)
    }

    #[per_thread(cuStreamCopyAttributes_ptsz)]
    fn cuStreamCopyAttributes(target: CUstream, source: CUstream) {
        let attributes = Stream::get(source)?.attributes.lock().clone();
        *Stream::get(target)?.attributes.lock() = attributes;
        Ok(())
    }
);
