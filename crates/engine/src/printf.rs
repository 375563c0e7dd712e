//! Formats the output of `printf` in kernels.
