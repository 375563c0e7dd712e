//! Entry points that are exported so that programs load, and that refuse when they are called.

use super::prelude::*;

not_implemented!(cuGreenCtxCreate);
