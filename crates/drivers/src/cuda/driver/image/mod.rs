//! Arrays, and the textures and surfaces that look at them.

mod array;
mod format;
mod object;
mod resource;

pub use array::*;
pub use format::*;
pub use object::*;

use super::prelude::*;

pub(super) fn release_context(context: CUcontext) {
    object::OBJECTS.remove_where(|object| object.context == context);
    array::ARRAYS.remove_where(|array| array.context == context);
    array::MIPMAPS.remove_where(|mipmap| mipmap.base.context == context);
}
