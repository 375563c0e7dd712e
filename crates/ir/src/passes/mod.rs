//! Transformations from IR to IR.
