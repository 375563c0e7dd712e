//! The CUDA runtime API.
