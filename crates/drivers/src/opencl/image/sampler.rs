//! Samplers.

use crate::opencl::prelude::*;
use crate::opencl::properties::Properties;

pub struct Sampler {
    pub context: Ref<Context>,
    is_normalized: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    properties: Properties,
}

impl Kind for Sampler {
    const INVALID: cl_int = CL_INVALID_SAMPLER;
}

impl Sampler {
    fn create(context: Ref<Context>, settings: [u64; 3], properties: Properties) -> Result<Handle<Self>> {
        let [normalized, addressing, filter] = settings.map(|value| u32::try_from(value).unwrap_or(u32::MAX));
        let last_addressing = if normalized == CL_TRUE { CL_ADDRESS_MIRRORED_REPEAT } else { CL_ADDRESS_CLAMP };
        CL_INVALID_VALUE.unless(normalized <= CL_TRUE && (CL_ADDRESS_NONE..=last_addressing).contains(&addressing))?;
        CL_INVALID_VALUE.unless((CL_FILTER_NEAREST..=CL_FILTER_LINEAR).contains(&filter))?;
        let sampler = Self { context, is_normalized: normalized == CL_TRUE, addressing, filter, properties };
        Ok(Object::create(sampler).handle())
    }

    /// What a kernel is given: the same bits as a sampler that is written in OpenCL C has.
    pub fn argument(&self) -> u64 {
        let (addressing, filter) = (self.addressing - CL_ADDRESS_NONE, self.filter - CL_FILTER_NEAREST + 1);
        (u32::from(self.is_normalized) | addressing << 1 | filter << 4).into()
    }
}

counted!(Sampler, clRetainSampler, clReleaseSampler);

calls! {
    fn clCreateSampler(context: Handle<Context>, normalized: cl_bool, addressing: u32, filter: u32) -> Handle<Sampler> {
        Sampler::create(context.get()?, [normalized, addressing, filter].map(u64::from), Properties::default())
    }

    fn clCreateSamplerWithProperties(context: Handle<Context>, list: List<u64>) -> Handle<Sampler> {
        let context = context.get()?;
        let defaults = [
            (CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
            (CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
            (CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST),
        ];
        let properties = Properties::read(&list, &defaults.map(|(name, _)| name.into()), CL_INVALID_VALUE)?;
        Sampler::create(context, defaults.map(|(name, default)| properties.get(name).unwrap_or(default.into())), properties)
    }

    fn clGetSamplerInfo(sampler: Handle<Sampler>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let sampler = sampler.get()?;
        let answer = match name {
            CL_SAMPLER_REFERENCE_COUNT => Answer::of(sampler.references()),
            CL_SAMPLER_CONTEXT => Answer::of(sampler.context.handle()),
            CL_SAMPLER_NORMALIZED_COORDS => Answer::of(sampler.is_normalized),
            CL_SAMPLER_ADDRESSING_MODE => Answer::of(sampler.addressing),
            CL_SAMPLER_FILTER_MODE => Answer::of(sampler.filter),
            CL_SAMPLER_PROPERTIES => sampler.properties.answer(),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }
}
