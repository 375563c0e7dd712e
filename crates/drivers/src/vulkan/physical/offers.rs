//! Features and properties have two structures each: their extension's, and that of the version which took it in.

use std::fmt::Debug;

use ash::vk::TaggedStructure;

use crate::vulkan::prelude::*;

pub trait Visitor {
    fn visit<T: TaggedStructure + Debug>(&mut self, offer: T);
}

/// Fills in a chain.
pub struct Answering<'a, Head>(pub &'a mut Head);

impl<Head: Extensible> Visitor for Answering<'_, Head> {
    fn visit<T: TaggedStructure>(&mut self, offer: T) {
        self.0.answer(offer);
    }
}

/// Shows a visitor some structures with the given fields, and a version's, which has those and more of its own.
/// A `bool` becomes a `VkBool32`.
macro_rules! offer {
    ($visitor:ident, $($own:ident { $($field:ident: $value:expr),* $(,)? }),* $(,)?) => {
        $($visitor.visit(vk::$own { $($field: $value.into(),)* ..Default::default() });)*
    };
    (
        $visitor:ident, $version:ident { $($more:ident: $more_value:expr),* $(,)? } =
        $($own:ident { $($field:ident: $value:expr),* $(,)? }),* $(,)?
    ) => {
        offer!($visitor, $version { $($more: $more_value,)* $($($field: $value,)*)* });
        offer!($visitor, $($own { $($field: $value),* }),*);
    };
}
