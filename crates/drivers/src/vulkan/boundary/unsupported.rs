//! The commands that belong to features which are not offered.

use crate::vulkan::prelude::*;

/// They read no argument but the command buffer, so one signature serves each kind.
macro_rules! refusing {
    ($($name:ident: $what:literal,)* ; $($recorded:ident: $recorded_what:literal,)*) => {
        commands!($(fn $name() { Err(unsupported($what)) })*);
        recorded!($(fn $recorded(_recording: _) { Err(unsupported($recorded_what)) })*);
    };
}

refusing!(
    vkQueueBindSparse: "sparse memory",
    vkCreateSamplerYcbcrConversion: "Y'CbCr conversion",
    vkDestroySamplerYcbcrConversion: "Y'CbCr conversion",
    ;
    vkCmdSetPatchControlPointsEXT: "a dynamic size of patches",
    vkCmdSetLogicOpEXT: "a dynamic logic operation",
);
