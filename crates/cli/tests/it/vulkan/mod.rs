//! Vulkan programs, which reach the driver through the standard loader.
//!
//! They need Debian's libvulkan-dev, glslang-tools, vulkan-tools and vulkan-validationlayers, so a plain `cargo test`
//! leaves them out.

mod api;
mod assembled;
pub mod harness;
mod misuse;
mod shaders;
mod verbs;
