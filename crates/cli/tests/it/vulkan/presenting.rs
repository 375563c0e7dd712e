//! Swapchains, and `--frames`.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::harness::{host, under, validated};
use super::picture::Picture;
use crate::support::{Finish, scratch, source, warploom};

fn saving(verb: &str, folder: &Path) -> Command {
    let mut command = warploom();
    command.args([verb, "--frames"]).arg(folder).arg("--");
    command
}

fn present(verb: &str, folder: &Path, surface: &str) -> Command {
    let mut command = saving(verb, folder);
    command.arg(host(&source("vulkan/present.cpp"))).args([surface, "3"]);
    command
}

/// They are all that the folder holds.
fn frames(folder: &Path) -> Vec<Picture> {
    let count = fs::read_dir(folder).unwrap().count();
    (0..count).map(|number| Picture::read(&folder.join(format!("frame-{number:05}.png")))).collect()
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn each_presented_image_is_saved_in_order_under_each_verb() {
    for (verb, surface, size) in
        [("run", "headless", [21, 10]), ("check", "display", [40, 30]), ("profile", "headless", [21, 10])]
    {
        let parent = scratch();
        let folder = parent.path().join("new/frames");
        present(verb, &folder, surface).finish().exits(0);
        let frames = frames(&folder);
        assert_eq!(frames.len(), 6);
        for (number, frame) in (0..).zip(&frames) {
            assert_eq!(frame.size, size);
            assert_eq!(Vec::from_iter(frame.colours()), [[number / 2, number % 2 * 100, 200]]);
        }
    }
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn no_run_or_process_writes_over_anothers_frames() {
    let folder = scratch();
    validated(&mut present("run", folder.path(), "headless")).finish().prints("");
    let mut two_at_once = saving("run", Path::new("."));
    two_at_once.args(["sh", "-c", "cd /; \"$0\" display 20 & \"$0\" display 20; wait"]).current_dir(folder.path());
    two_at_once.arg(host(&source("vulkan/present.cpp"))).finish().says("new ones are numbered after them").success();
    let widths = Vec::from_iter(frames(folder.path()).iter().map(|frame| frame.size[0]));
    assert_eq!(widths, [[21; 6].as_slice(), &[40; 80]].concat());
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn frames_that_go_nowhere_are_spoken_of() {
    let (program, folder) = (host(&source("vulkan/present.cpp")), scratch());
    let outcome = under("run", &program).args(["headless", "3"]).finish().exits(0);
    assert_eq!(outcome.stderr.matches("`--frames DIR` saves them").count(), 1, "{outcome}");

    let mut vanishing = saving("run", &folder.path().join("gone"));
    vanishing.args(["sh", "-c", "rmdir gone; \"$0\" headless 1"]).arg(&program).current_dir(folder.path());
    vanishing.finish().exits(1).says("vkQueuePresentKHR: cannot save a frame in");
}

#[test]
fn a_folder_that_cannot_be_made_keeps_the_program_from_starting() {
    let outcome = saving("run", Path::new("/dev/null")).args(["echo", "started"]).finish().exits(1);
    assert_eq!(outcome.says("cannot save frames in /dev/null: not a directory").stdout, "");
}

#[test]
#[ignore = "needs Vulkan's packages"]
fn vkcube_shows_a_turning_cube_in_a_window_of_its_own_size() {
    let folder = scratch();
    let words = "xvfb-run --auto-servernum vkcube --c 4 --width 200 --height 160 --validate".split(' ');
    assert_eq!(saving("run", folder.path()).args(words).finish().exits(0).stdout, "");
    let frames = frames(folder.path());
    assert_eq!(frames.len(), 4);
    for frame in &frames {
        assert_eq!((frame.size, frame.at(0, 0)), ([200, 160], [51; 3].as_slice()));
        assert!((0.15..0.4).contains(&frame.share(|pixel| pixel != frame.at(0, 0))), "the cube");
        assert!(frame.share(|pixel| pixel[2].saturating_sub(pixel[0]) > 30) > 0.02, "the logo on its faces");
    }
    assert!(frames[0].share_apart(&frames[3], 8) > 0.02);
}
