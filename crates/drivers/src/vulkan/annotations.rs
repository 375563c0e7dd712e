//! What programs attach to objects: names and their own data.

use ash::vk::Handle;
use rustc_hash::FxHashMap;

use super::prelude::*;

/// By slot and object.
pub type PrivateData = Mutex<FxHashMap<(vk::PrivateDataSlot, u64), u64>>;

pub struct Slot;

object!(PrivateDataSlot => Slot);

commands!(
    /// Reports call a kernel after its pipeline, or else its shader module.
    fn vkSetDebugUtilsObjectNameEXT(_device: vk::Device, info: &vk::DebugUtilsObjectNameInfoEXT) {
        let name = Some(text(info.p_object_name)).filter(|name| !name.is_empty());
        match (info.object_type, name) {
            (vk::ObjectType::PIPELINE, Some(name)) => {
                vk::Pipeline::from_raw(info.object_handle).get()?.rename(&name)?
            }
            (vk::ObjectType::SHADER_MODULE, name) => {
                *vk::ShaderModule::from_raw(info.object_handle).get()?.name.lock() = name;
            }
            _ => {}
        }
        Ok(())
    }

    fn vkCreatePrivateDataSlot(
        _device: vk::Device,
        _info: &vk::PrivateDataSlotCreateInfo,
        _allocator: Allocator,
        slot: Out<vk::PrivateDataSlot>,
    ) {
        slot.create(Slot)
    }

    fn vkDestroyPrivateDataSlot(device: vk::Device, slot: vk::PrivateDataSlot, _allocator: Allocator) {
        device.get()?.private_data.lock().retain(|(other, _), _| *other != slot);
        slot.destroy()
    }

    fn vkSetPrivateData(device: vk::Device, _type: i32, object: u64, slot: vk::PrivateDataSlot, data: u64) {
        slot.get()?;
        device.get()?.private_data.lock().insert((slot, object), data);
        Ok(())
    }

    fn vkGetPrivateData(device: vk::Device, _type: i32, object: u64, slot: vk::PrivateDataSlot, data: Out<u64>) {
        data.set(device.get()?.private_data.lock().get(&(slot, object)).copied().unwrap_or(0));
        slot.get().map(drop)
    }
);
