//! Debian's `clinfo` and `clpeak`.

use warploom_chip::Chip;

use crate::support::{Finish, profile, run};

#[test]
#[ignore = "needs clinfo, clang-19 and libclc-19"]
fn clinfo_has_every_answer_on_every_chip() {
    for name in Chip::preset_names() {
        let (chip, text) = (Chip::preset(name).unwrap(), run("clinfo").env("WARPLOOM_GPU", name).finish().success());
        let lines = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
        let expected = [
            "Number of platforms 1".into(),
            format!("Device Name {} (warploom {name})", chip.product),
            format!("Max compute units {}", chip.sm_count),
            format!("Preferred work group size multiple (kernel) {}", chip.warp_width),
        ];
        assert!(expected.iter().all(|line| lines.contains(line)) && !text.contains(": error"), "{text}");
    }
}

/// What a test gives for scalars, as a share of the chip's peak.
fn share_of_peak(settings: &[&str], options: &str, test: &str, peak: fn(&Chip) -> f64) -> f64 {
    let chip = Chip::load("gtx750ti", &Vec::from_iter(settings.iter().map(|setting| setting.to_string()))).unwrap();
    let options = format!("--sample --gpu gtx750ti --set {} {options}", settings.join(" --set "));
    let text = profile(&options, "clpeak").args(["--use-event-timer", test]).finish().success();
    let figure =
        text.lines().find_map(|line| line.trim().strip_prefix("float ")?.split_once(": ")?.1.parse::<f64>().ok());
    figure.unwrap_or_else(|| panic!("{text}")) / peak(&chip)
}

/// It sizes its work by the device, so a small one keeps this short.
#[test]
#[ignore = "needs clpeak, clang-19 and libclc-19"]
fn clpeak_finds_the_chips_arithmetic() {
    let settings = ["sm_count=1", "block.max_threads=64"];
    let share = share_of_peak(&settings, "--kernel v1$", "--compute-sp", Chip::peak_fp32_gflops);
    assert!((0.95..=1.0).contains(&share), "{share}");
}

#[test]
#[ignore = "needs clpeak, clang-19 and libclc-19"]
fn clpeak_finds_the_chips_bandwidth() {
    let share = share_of_peak(
        &["memory.global_bytes=32MiB"],
        "--kernel v1_",
        "--global-bandwidth",
        Chip::peak_gigabytes_per_second,
    );
    assert!((0.75..=0.9).contains(&share), "{share}");
}
