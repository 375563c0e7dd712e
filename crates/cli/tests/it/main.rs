//! Tests that go through the `warploom` command. They are one binary, which links once; each module is an area.
//!
//! The CUDA sources are in `tests/programs`. The compiler is the one that `warploom nvcc` finds, or else fetches, so
//! `NVCC=/path/to/nvcc cargo test` tries another.

mod blas;
mod check;
mod chips;
mod command_line;
mod compiler;
mod debug;
mod device_code;
mod loading;
mod matrix;
mod occupancy;
mod opencl;
mod profile;
mod report;
mod runtime_api;
mod source_files;
mod support;
mod sweep;
mod timing;
mod vulkan;
