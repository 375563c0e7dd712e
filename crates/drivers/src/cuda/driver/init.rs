//! Starting the driver.

use super::prelude::*;

/// As `major * 1000 + minor * 10`.
pub const DRIVER_VERSION: i32 = 13000;

entry_points!(
    fn cuDriverGetVersion(version: Out<i32>) {
        version.set(DRIVER_VERSION);
        Ok(())
    }
);
