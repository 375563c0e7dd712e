//! What a chip offers of OpenCL's optional parts. The device's answers and the compiler's macros both come from here.

use warploom_chip::{Chip, Feature};

pub struct Features {
    pub extensions: Vec<&'static str>,
    /// OpenCL C 3.0's.
    pub language: Vec<&'static str>,
}

impl Features {
    pub fn of(chip: &Chip) -> Self {
        let wide_atomics = chip.has(Feature::GlobalAtomics64) && chip.has(Feature::SharedAtomics64);
        let groups = [
            (
                true,
                "cl_khr_icd cl_khr_il_program cl_khr_byte_addressable_store cl_khr_3d_image_writes cl_khr_device_uuid \
                 __opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes __opencl_c_read_write_images \
                 __opencl_c_generic_address_space __opencl_c_program_scope_global_variables",
            ),
            (chip.has(Feature::Fp64), "cl_khr_fp64 __opencl_c_fp64"),
            (chip.has(Feature::GlobalAtomics), "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics"),
            (chip.has(Feature::SharedAtomics), "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics"),
            (wide_atomics, "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"),
            (
                Self::has_ordered_atomics(chip),
                "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst \
                 __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices",
            ),
            (
                Self::has_sub_groups(chip),
                "cl_khr_subgroups cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote \
                 cl_khr_subgroup_ballot cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative \
                 __opencl_c_subgroups __opencl_c_work_group_collective_functions",
            ),
        ];
        let names = groups.into_iter().filter(|group| group.0).flat_map(|group| group.1.split(' '));
        let (extensions, language) = names.partition(|name| name.starts_with("cl_"));
        Self { extensions, language }
    }

    pub fn has_sub_groups(chip: &Chip) -> bool {
        chip.has(Feature::Shuffles) && chip.has(Feature::Votes)
    }

    pub fn has_ordered_atomics(chip: &Chip) -> bool {
        chip.has(Feature::GlobalAtomics) && chip.has(Feature::SharedAtomics)
    }
}
