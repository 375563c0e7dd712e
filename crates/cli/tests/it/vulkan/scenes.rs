//! The scenes in `tests/programs/vulkan/scenes`, beside what Mesa's lavapipe makes of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::harness::{caching_glsl, host, under, validated};
use super::picture::Picture;
use crate::support::{Finish, source};

/// The tolerance: no more than this share of the pixels may differ by more than so many 255ths in any channel.
const SHARE: f64 = 0.001;
const STEPS: u8 = 4;

fn program() -> PathBuf {
    host(&source("vulkan/scenes/main.cpp"))
}

fn lavapipe() -> Command {
    let debians = format!("/usr/share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
    let manifest = std::env::var("LAVAPIPE").unwrap_or(debians);
    assert!(Path::new(&manifest).exists(), "no {manifest}; install mesa-vulkan-drivers, or name it in LAVAPIPE");
    let mut command = Command::new(program());
    command.env("VK_DRIVER_FILES", manifest);
    command
}

/// The pictures stay in the target folder, to be looked at. Gives them, and what was printed.
fn draw(command: &mut Command, folder: &str, names: &[&str]) -> (Vec<Picture>, String) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scenes").join(folder);
    fs::create_dir_all(&folder).unwrap();
    let files = Vec::from_iter(names.iter().map(|name| folder.join(format!("{name}.png"))));
    files.iter().for_each(|file| _ = fs::remove_file(file));
    let outcome = caching_glsl(command).arg(&folder).args(names).finish().exits(0);
    (files.iter().map(|file| Picture::read(file)).collect(), outcome.stdout + &outcome.stderr)
}

fn all_names() -> String {
    Command::new(program()).finish().success()
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn every_scene_matches_lavapipe_and_the_validation_layer_has_nothing_to_say() {
    let names = all_names();
    let names = Vec::from_iter(names.lines());
    assert!(names.len() >= 30, "{names:?}");
    let (ours, messages) = draw(validated(&mut under("run --gpu gtx1080", &program())), "warploom", &names);
    assert_eq!(messages, "");
    let (theirs, _) = draw(&mut lavapipe(), "lavapipe", &names);
    let mut faults = Vec::new();
    for ((name, ours), theirs) in names.iter().zip(&ours).zip(&theirs) {
        let shares = [1, STEPS].map(|steps| 100.0 * ours.share_apart(theirs, steps));
        println!(
            "{name}: {:.3}% of the pixels differ by more than 1, {:.3}% by more than {STEPS}",
            shares[0], shares[1]
        );
        let is_blank = ours.colours().len() < 8 || ours.share(|pixel| pixel != ours.at(0, 0)) < 0.05;
        if shares[1] > 100.0 * SHARE || is_blank {
            faults.push(name);
        }
    }
    assert!(faults.is_empty(), "{faults:?} are blank, or differ");
}

/// Each has stages or commands that the others lack.
const VARIED: [&str; 6] = ["indirect", "tessellated_surface", "derivatives", "occlusion", "subpasses", "resolves"];

#[test]
#[ignore = "needs Vulkan's packages"]
fn a_picture_is_the_same_on_any_chip_and_under_any_verb_and_check_finds_nothing() {
    let (plain, _) = draw(&mut under("run --gpu gtx1080 --threads 1", &program()), "plain", &VARIED);
    for words in ["check", "run --gpu mi100 --threads 3", "profile --gpu gtx1080"] {
        let (others, _) = draw(&mut under(words, &program()), "other", &VARIED);
        for ((name, plain), other) in VARIED.iter().zip(&plain).zip(&others) {
            assert_eq!(plain.share_apart(other, 0), 0.0, "{name} under {words}");
        }
    }
    let (oldest, _) = draw(&mut under("run --gpu g80", &program()), "other", &VARIED[..3]);
    assert!(plain.iter().zip(&oldest).all(|(plain, oldest)| plain.share_apart(oldest, 0) == 0.0));
}
