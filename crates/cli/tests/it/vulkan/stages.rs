//! Graphics shaders that test their own inputs, derivatives and patches.

use super::harness::{caching_glsl, host, under};
use crate::support::{Finish, source};

#[test]
#[ignore = "needs Vulkan's packages"]
fn each_stage_gets_what_the_one_before_gave() {
    for words in ["run --gpu gtx1080", "run --gpu mi100", "check"] {
        let outcome = caching_glsl(&mut under(words, &host(&source("vulkan/stages.cpp")))).finish().exits(0);
        assert_eq!(outcome.stdout, "done\n", "under {words}");
    }
}
