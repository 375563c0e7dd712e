//! Graphics shaders that test their own inputs, derivatives and patches.

use super::harness::{caching_glsl, host, under};
use crate::support::{Finish, source};

#[test]
#[ignore = "needs Vulkan's packages"]
fn each_stage_gets_what_the_one_before_gave() {
    let ways = [("run --gpu gtx1080", "compiler"), ("run --gpu mi100", "interpreter"), ("check", "auto")];
    for (words, tier) in ways {
        let mut command = under(words, &host(&source("vulkan/stages.cpp")));
        let outcome = caching_glsl(&mut command).env("WARPLOOM_TIER", tier).finish().exits(0);
        assert_eq!(outcome.stdout, "done\n", "under {words}");
    }
}
