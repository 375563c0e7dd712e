//! Texture and surface objects.

use warploom_device::BoundView;
use warploom_device::image::View;

use super::resource;
use crate::cuda::driver::context::Context;
use crate::cuda::driver::prelude::*;
use crate::ffi::Handle;

/// By the number that kernels are given.
pub(super) static OBJECTS: Table<Object, Arc<Object>> = Table::new();

pub(super) struct Object {
    pub context: CUcontext,
    _bound: BoundView,
    resource: CUDA_RESOURCE_DESC,
    /// A surface has none.
    texture: Option<CUDA_TEXTURE_DESC>,
    view: Option<CUDA_RESOURCE_VIEW_DESC>,
}

impl Object {
    fn create(
        what: View,
        resource: &CUDA_RESOURCE_DESC,
        texture: Option<CUDA_TEXTURE_DESC>,
        view: Option<CUDA_RESOURCE_VIEW_DESC>,
    ) -> Result<u64> {
        let context = Context::current()?;
        let bound = BoundView::new(&context.work, what);
        let number = bound.handle();
        let object = Self { context: context.handle, _bound: bound, resource: *resource, texture, view };
        OBJECTS.insert_as(Handle::from_bits(number as usize), Arc::new(object));
        Ok(number)
    }

    fn get(number: u64) -> Result<Arc<Self>> {
        Ok(OBJECTS.get(Handle::from_bits(number as usize)).ok_or(CUresult::INVALID_VALUE)?)
    }
}

entry_points!(
    fn cuTexObjectCreate(
        object: Out<CUtexObject>,
        resource: &CUDA_RESOURCE_DESC,
        texture: &CUDA_TEXTURE_DESC,
        view: Option<&CUDA_RESOURCE_VIEW_DESC>,
    ) {
        object.set(Object::create(
            resource::texture(resource, texture, view)?,
            resource,
            Some(*texture),
            view.copied(),
        )?);
        Ok(())
    }

    fn cuSurfObjectCreate(object: Out<CUsurfObject>, resource: &CUDA_RESOURCE_DESC) {
        CUresult::INVALID_VALUE.unless(resource.kind == CU_RESOURCE_TYPE_ARRAY)?;
        let (image, _) = resource::image(resource)?;
        object.set(Object::create(View { image, sampler: None }, resource, None, None)?);
        Ok(())
    }

    #[also(cuSurfObjectDestroy)]
    fn cuTexObjectDestroy(object: CUtexObject) {
        Context::current()?;
        CUresult::INVALID_VALUE.unless(object == 0 || OBJECTS.remove(Handle::from_bits(object as usize)).is_some())
    }

    #[also(cuSurfObjectGetResourceDesc)]
    fn cuTexObjectGetResourceDesc(resource: Out<CUDA_RESOURCE_DESC>, object: CUtexObject) {
        Object::get(object).map(|object| resource.set(object.resource))
    }

    fn cuTexObjectGetTextureDesc(texture: Out<CUDA_TEXTURE_DESC>, object: CUtexObject) {
        texture.set(Object::get(object)?.texture.ok_or(CUresult::INVALID_VALUE)?);
        Ok(())
    }

    fn cuTexObjectGetResourceViewDesc(view: Out<CUDA_RESOURCE_VIEW_DESC>, object: CUtexObject) {
        view.set(Object::get(object)?.view.ok_or(CUresult::INVALID_VALUE)?);
        Ok(())
    }
);
