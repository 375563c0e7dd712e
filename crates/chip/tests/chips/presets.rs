//! Each preset against the facts that define it.

use warploom_chip::{Chip, Feature, RegisterOwner, Source};

const KIB: u32 = 1024;

fn preset(name: &str) -> Chip {
    Chip::preset(name).unwrap()
}

#[test]
fn presets_are_found_by_their_own_name_in_any_case() {
    assert_eq!(Chip::preset_names().count(), 10);
    for name in Chip::preset_names() {
        assert_eq!(preset(&name.to_uppercase()).name, name);
    }
    let message = Chip::preset("h10").unwrap_err().to_string();
    assert!(message.contains("`h10`") && message.contains(Chip::DEFAULT), "{message}");
}

#[test]
fn each_has_its_size_and_rates() {
    for (name, target, sms, cores, mhz, fp32, fp64, bandwidth, l2_kib) in [
        ("g80", "1.0", 16, 8, 1350, 346.0, 0.0, 86.4, 0),
        ("gt200", "1.3", 30, 8, 1296, 622.0, 78.0, 142.0, 0),
        ("fermi", "2.0", 16, 32, 1500, 1536.0, 768.0, 192.0, 768),
        ("gtx650ti", "3.0", 4, 192, 925, 1421.0, 59.0, 86.4, 256),
        ("gtx750ti", "5.0", 5, 128, 1020, 1306.0, 41.0, 86.4, 2 << 10),
        ("gtx1080", "6.1", 20, 128, 1733, 8873.0, 277.0, 320.0, 2 << 10),
        ("a100", "8.0", 108, 64, 1410, 19_500.0, 9700.0, 1555.0, 40 << 10),
        ("rtx4090", "8.9", 128, 128, 2520, 82_600.0, 1290.0, 1008.0, 72 << 10),
        ("h100", "9.0", 132, 128, 1980, 66_900.0, 33_500.0, 3350.0, 50 << 10),
        ("mi100", "gfx908", 120, 64, 1502, 23_070.0, 11_540.0, 1229.0, 8 << 10),
    ] {
        let chip = preset(name);
        let found = (chip.target(), chip.sm_count, chip.sm.fp32_cores, chip.clocks.core_mhz, chip.memory.l2_bytes);
        assert_eq!(found, (target.into(), sms, cores, mhz, l2_kib * KIB), "{name}");
        let rates = [chip.peak_fp32_gflops(), chip.peak_fp64_gflops(), chip.peak_gigabytes_per_second()];
        for (rate, required) in rates.into_iter().zip([fp32, fp64, bandwidth]) {
            assert!((rate - required).abs() <= required * 0.005, "{name}: {rate} is not {required}");
        }
    }
}

#[test]
fn each_has_its_capabilitys_limits() {
    use RegisterOwner::{Block, Warp};
    // Warps, blocks, Ki registers, registers per thread, KiB shared, the two allocation units, threads per block.
    for (name, limits, owner) in [
        ("g80", [24, 8, 8, 124, 16, 256, 512, 512], Block),
        ("gt200", [32, 8, 16, 124, 16, 512, 512, 512], Block),
        ("fermi", [48, 8, 32, 63, 48, 64, 128, 1024], Warp),
        ("gtx650ti", [64, 16, 64, 63, 48, 256, 256, 1024], Warp),
        ("gtx750ti", [64, 32, 64, 255, 64, 256, 256, 1024], Warp),
        ("gtx1080", [64, 32, 64, 255, 96, 256, 256, 1024], Warp),
        ("a100", [64, 32, 64, 255, 164, 256, 128, 1024], Warp),
        ("rtx4090", [48, 24, 64, 255, 100, 256, 128, 1024], Warp),
        ("h100", [64, 32, 64, 255, 228, 256, 128, 1024], Warp),
        ("mi100", [40, 16, 64, 256, 64, 4 * 64, 512, 1024], Warp),
    ] {
        let Chip { sm, thread, block, .. } = preset(name);
        let found = [
            sm.max_warps,
            sm.max_blocks,
            sm.registers / KIB,
            thread.max_registers,
            sm.shared_bytes / KIB,
            sm.register_allocation,
            sm.shared_allocation_bytes,
            block.max_threads,
        ];
        assert_eq!((found, sm.register_owner), (limits, owner), "{name}");
    }
}

#[test]
fn each_has_its_units() {
    assert_eq!(preset("gt200").sm.fp64_cores, 1);

    let fermi = preset("fermi");
    assert_eq!((fermi.memory.global_bytes, fermi.memory.ecc), (6 << 30, false));
    assert_eq!((fermi.sm.partitions, fermi.sm.fp64_cores, fermi.sm_count * fermi.max_threads_per_sm()), (2, 16, 24576));
    let at_2_ghz = Chip::load("fermi", &["clocks.core_mhz=2GHz".into()]).unwrap();
    assert_eq!(at_2_ghz.peak_fp64_gflops(), 1024.0);

    for (name, texture_units, fp64_ratio, l1_and_shared_kib) in
        [("gtx650ti", 16, 24, 64), ("gtx750ti", 8, 32, 64 + 2 * 12), ("gtx1080", 8, 32, 96 + 48)]
    {
        let Chip { sm, graphics, sms_per_tpc, .. } = preset(name);
        assert_eq!((sm.partitions, sm.special_units, sm.load_store_units), (4, 32, 32), "{name}");
        assert_eq!((sm.texture_units, sm.fp32_cores / sm.fp64_cores), (texture_units, fp64_ratio), "{name}");
        assert_eq!(sm.l1_and_shared_bytes, l1_and_shared_kib * KIB, "{name}");
        assert_eq!((sms_per_tpc, graphics.unwrap().geometry_engines_per_tpc), (1, 1), "{name}");
    }
    assert_eq!(preset("gtx650ti").sm.shared_carveouts_bytes, [16 * KIB, 32 * KIB, 48 * KIB]);
    assert_eq!(preset("gtx750ti").sm.shared_carveouts_bytes, [64 * KIB]);

    let Chip { gpc_count, memory, clocks, graphics, .. } = preset("gtx1080");
    let graphics = graphics.unwrap();
    assert_eq!((gpc_count, graphics.raster_engines_per_gpc, graphics.rops), (4, 1, 64));
    assert_eq!(
        (memory.controllers, memory.bus_bits, 2 * clocks.memory_mhz, memory.compression),
        (8, 256, 10_000, true)
    );

    let gtx1080 = preset("gtx1080");
    let units = [gtx1080.geometry_engines(), gtx1080.raster_engines(), gtx1080.rop_groups()];
    assert_eq!((units, gtx1080.peak_pixels_per_cycle(), gtx1080.peak_texels_per_cycle()), ([20, 4, 8], 64, 160));

    let h100 = preset("h100");
    assert_eq!((h100.memory.global_bytes, h100.sm.l1_and_shared_bytes), (80 << 30, 256 * KIB));
    for name in Chip::preset_names() {
        assert_eq!(preset(name).drawing().is_some(), name != "mi100");
        assert_eq!(preset(name).warp_width, if name == "mi100" { 64 } else { 32 });
        assert_eq!(preset(name).has(Feature::Matrix), ["a100", "rtx4090", "h100", "mi100"].contains(&name));
    }
    assert_eq!(preset("mi100").sm.partitions, 4);
}

#[test]
fn each_feature_has_its_first_chip() {
    use Feature::*;
    for (features, first) in [
        (&[Fp64, GlobalAtomics, GlobalAtomics64, SharedAtomics, Votes][..], "gt200"),
        (&[SharedAtomics64], "fermi"),
        (&[Shuffles], "gtx650ti"),
        (&[Matrix], "a100"),
        (&[Clusters], "h100"),
    ] {
        features.iter().for_each(|feature| assert_eq!(feature.first_preset(), Some(first), "{feature}"));
    }
}

#[test]
fn each_number_has_its_source_and_estimates_say_so() {
    for name in Chip::preset_names() {
        let text = preset(name).to_toml();
        let entries = text.lines().filter_map(|line| line.split_once(" = "));
        let bare = entries.filter(|(_, value)| value.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit()));
        assert_eq!(bare.map(|(key, _)| key).collect::<Vec<_>>(), ["format", "major", "minor"], "{name}");
    }
    for (name, keys) in [
        ("g80", &["clocks.core_mhz", "clocks.memory_mhz", "thread.max_registers"][..]),
        ("gt200", &["thread.max_registers"]),
        ("fermi", &["clocks.memory_mhz"]),
        ("gtx650ti", &["memory.l2_bytes"]),
        ("gtx1080", &["sm.max_warps", "sm.max_blocks", "thread.max_registers", "sm.shared_allocation_bytes"]),
        ("a100", &["memory.l2_bytes"]),
        ("rtx4090", &["sm.fp32_cores", "clocks.core_mhz", "memory.l2_bytes", "sm.max_warps", "sm.shared_bytes"]),
        ("h100", &["sm.fp32_cores", "sm.l1_and_shared_bytes", "clocks.memory_mhz"]),
        ("mi100", &["clocks.memory_mhz", "sm.max_warps", "sm.max_blocks", "sm.shared_allocation_bytes"]),
    ] {
        let chip = preset(name);
        keys.iter().for_each(|&key| assert_eq!(chip.provenance[key].source, Source::Estimated, "{name}: {key}"));
    }
}

#[test]
fn a_text_takes_the_makers_terms() {
    let text = "An SM holds 3 warps. Warps' lanes part in a warp, at warp.cl:3 and my_warp (GPC 2).";
    let own = "A compute unit holds 3 wavefronts. Wavefronts' lanes part in a wavefront, at warp.cl:3 and my_warp (shader engine 2).";
    assert_eq!(Chip::preset("mi100").unwrap().in_own_terms(text), own);
    assert_eq!(Chip::preset("h100").unwrap().in_own_terms(text), text);
    assert!(Chip::load("mi100", &["terms.warp=<b>".into()]).is_err());
}
