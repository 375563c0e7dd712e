//! Vulkan programs, which reach the driver through the standard loader.
//!
//! They need Debian's libvulkan-dev, glslang-tools, vulkan-tools, vulkan-validationlayers, mesa-vulkan-drivers and
//! xvfb, so a plain `cargo test` leaves them out.

mod api;
mod assembled;
mod drawing;
pub mod harness;
mod misuse;
mod picture;
mod presenting;
mod scenes;
mod shaders;
mod stages;
mod verbs;
