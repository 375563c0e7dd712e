//! The device's primary context, which the runtime API shares with all other users.

use std::sync::LazyLock;

use super::settings::check_flags;
use super::{CONTEXTS, Context};
use crate::cuda::driver::prelude::*;

struct Primary {
    references: u64,
    /// For its next activation.
    flags: u32,
}

static PRIMARY: Mutex<Primary> = Mutex::new(Primary { references: 0, flags: 0 });

/// It stays the same through resets.
pub(super) fn handle() -> CUcontext {
    static HANDLE: LazyLock<CUcontext> = LazyLock::new(CUcontext::fresh);
    *HANDLE
}

impl Primary {
    fn activate(&self) -> Result<Arc<Context>> {
        CONTEXTS.get(handle()).map_or_else(|| Context::create(handle(), self.flags), Ok)
    }
}

impl Context {
    /// For calls that name a device and need no current context.
    pub fn current_or_primary() -> Result<Arc<Self>> {
        Self::find(CUcontext::NULL).or_else(|_| PRIMARY.lock().activate())
    }
}

entry_points!(
    fn cuDevicePrimaryCtxRetain(context: Out<CUcontext>, device: CUdevice) {
        check_device(device)?;
        let mut primary = PRIMARY.lock();
        context.set(primary.activate()?.handle);
        primary.references += 1;
        Ok(())
    }

    #[also(cuDevicePrimaryCtxRelease)]
    fn cuDevicePrimaryCtxRelease_v2(device: CUdevice) {
        check_device(device)?;
        let mut primary = PRIMARY.lock();
        primary.references = primary.references.checked_sub(1).ok_or(CUresult::INVALID_CONTEXT)?;
        if primary.references == 0 {
            Context::destroy(handle());
        }
        Ok(())
    }

    /// References are kept, and the next retain makes it active again.
    #[also(cuDevicePrimaryCtxReset)]
    fn cuDevicePrimaryCtxReset_v2(device: CUdevice) {
        check_device(device)?;
        let mut primary = PRIMARY.lock();
        primary.flags = 0;
        Context::destroy(handle());
        Ok(())
    }

    #[also(cuDevicePrimaryCtxSetFlags)]
    fn cuDevicePrimaryCtxSetFlags_v2(device: CUdevice, flags: u32) {
        check_device(device)?;
        check_flags(flags)?;
        PRIMARY.lock().flags = flags;
        CONTEXTS.get(handle()).inspect(|context| context.settings.lock().flags = flags);
        Ok(())
    }

    fn cuDevicePrimaryCtxGetState(device: CUdevice, flags: Out<u32>, active: Out<i32>) {
        check_device(device)?;
        let context = CONTEXTS.get(handle());
        active.set(context.is_some().into());
        flags.set(context.map_or_else(|| PRIMARY.lock().flags, |context| context.settings.lock().flags));
        Ok(())
    }
);
