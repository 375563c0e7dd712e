//! OpenCL C to PTX, with the system's clang.
//!
//! Clang first makes LLVM's text of a source, which is also what a compiled object or a library holds. That text says
//! what the kernels' arguments are. With a few changes it is then linked with the built-in functions and becomes PTX.

mod byte_vectors;
mod clang;
mod kernels;
mod library;
mod options;
mod rewrite;
mod short_masks;
mod sources;
mod store;
mod triples;

use std::path::Path;

use serde::{Deserialize, Serialize};
use warploom_device::Device;
use warploom_ir::Demangled;

pub use options::{LinkOptions, Options};
pub use sources::save_source;

use super::device::Features;
use super::program::KernelDescription;
use clang::Clang;

const COMPILE: &str = "-x cl -S -emit-llvm -cl-kernel-arg-info -fno-discard-value-names -Xclang -disable-llvm-passes -Xclang -disable-O0-optnone \
                       -D__OPENCL_VERSION__=300 -D__IMAGE_SUPPORT__=1 -U__CUDA_ARCH__";
const GENERATE: &str = "-x ir -S -ffp-contract=on -fno-vectorize -fno-slp-vectorize";
/// On a GPU, calls are best avoided.
const OPTIMISE: &str = "-O3 -mllvm -inline-threshold=5000";

/// Why a step failed, if the log does not say.
pub type Outcome<T> = Result<T, String>;

/// The text of an embedded header, and the name by which it is included.
pub struct Header<'a> {
    pub name: &'a Path,
    pub text: &'a [u8],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ptx {
    pub text: String,
    pub kernels: Vec<KernelDescription>,
}

pub struct Compiler<'a> {
    card: &'a Device,
    clang: &'static Clang,
    /// What clang has said so far.
    pub log: String,
}

pub fn is_available() -> bool {
    Clang::find().is_ok()
}

/// It differs whenever the same source would give other code.
pub fn edition(card: &Device) -> String {
    store::digest((Clang::find(), library::SOURCE, [COMPILE, GENERATE, OPTIMISE], card.is_debugged()))
}

impl<'a> Compiler<'a> {
    /// The error says what to install.
    pub fn new(card: &'a Device) -> Outcome<Self> {
        Ok(Self { card, clang: Clang::find()?, log: String::new() })
    }

    /// A whole program. If it has no kernel its functions stay visible, for other code to call.
    pub fn build(&mut self, source: &[u8], options: &Options) -> Outcome<Ptx> {
        let object = self.compile(source, options, &[])?;
        self.finish(&object)
    }

    pub fn compile(&mut self, source: &[u8], options: &Options, headers: &[Header]) -> Outcome<String> {
        let features = Features::of(self.card.chip());
        let names: Vec<_> = features.extensions.iter().chain(&features.language).collect();
        let enabled: String = names.iter().map(|name| format!(",+{name}")).collect();
        let mut words =
            vec![format!("-cl-std={}", options.standard), "-Xclang".into(), format!("-cl-ext=-all{enabled}")];
        // Clang defines a macro only for the names that change its own behaviour.
        let defined = names.iter().filter(|name| name.starts_with("cl_") || options.has_features());
        words.extend(defined.map(|name| format!("-D{name}=1")));
        if !headers.is_empty() {
            words.push(format!("-I{}", sources::save_headers(headers)?.display()));
        }
        // Unless it optimises, clang gives no body for a function that is `inline` in C99's sense.
        let level = match (self.card.is_debugged(), options.is_optimised) {
            (true, _) => "-O0 -fgnu89-inline -g",
            (false, true) => "-O2 -gline-directives-only",
            (false, false) => "-O0 -fgnu89-inline -gline-directives-only",
        };
        let words =
            COMPILE.split(' ').chain(level.split(' ')).chain(words.iter().chain(&options.words).map(String::as_str));
        self.clang.text(words, &sources::with_name(source)?, &mut self.log)
    }

    /// Makes one object of several, of which there is at least one.
    pub fn merge(&mut self, objects: &[String]) -> Outcome<String> {
        let mut words = Vec::from_iter("-x ir -S -emit-llvm -Xclang -disable-llvm-passes".split(' ').map(String::from));
        for object in &objects[1..] {
            let as_bitcode = "-x ir -c -emit-llvm -Xclang -disable-llvm-passes".split(' ');
            let file = store::made("objects", (self.clang, object), || {
                self.clang.run(as_bitcode, object.as_bytes(), &mut self.log)
            })?;
            words.extend(clang::linked("-mlink-bitcode-file", &file));
        }
        self.clang.text(words, objects[0].as_bytes(), &mut self.log)
    }

    /// Links an object with the built-in functions.
    pub fn finish(&mut self, object: &str) -> Outcome<Ptx> {
        let kernels =
            kernels::describe(object).ok_or("clang has described the kernels in a way that is not understood")?;
        let input = byte_vectors::without_pair_parameters(&rewrite::for_code_generation(object, !kernels.is_empty()));
        let input = short_masks::with_opaque_masks(&triples::with_padded_variables(&input));
        let level = if rewrite::is_optimised(object) { OPTIMISE } else { "-O0" };
        let generate = Vec::from_iter(GENERATE.split(' ').chain(level.split(' ')).map(String::from));
        let libraries = [&library::bitcode(self.clang, self.card.chip().warp_width)?, &self.clang.libclc];
        let words = [&generate[..], libraries.map(|file| clang::linked("-mlink-builtin-bitcode", file)).as_flattened()]
            .concat();
        let file = store::made("ptx", (self.clang, &words, &input), || {
            if !byte_vectors::has_sixteen(&input) {
                return self.clang.run(&words, input.as_bytes(), &mut self.log);
            }
            let optimised = self.clang.text(
                words.iter().map(String::as_str).chain(["-emit-llvm"]),
                input.as_bytes(),
                &mut self.log,
            )?;
            let as_it_is = generate.iter().map(String::as_str).chain(["-Xclang", "-disable-llvm-passes"]);
            self.clang.run(as_it_is, byte_vectors::with_word_loads(&optimised).as_bytes(), &mut self.log)
        })?;
        let text =
            std::fs::read_to_string(&file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        let missing: Vec<_> =
            undefined(&text).map(|name| format!("`{}` is used, and defined nowhere", Demangled(name))).collect();
        if missing.is_empty() { Ok(Ptx { text, kernels }) } else { Err(missing.join("\n")) }
    }
}

/// The functions and variables that PTX leaves to another file, apart from those that its front end provides.
fn undefined(ptx: &str) -> impl Iterator<Item = &str> {
    let names = ptx.lines().filter(|line| line.starts_with(".extern ")).filter_map(|line| line.rsplit(' ').next());
    names.filter_map(|name| name.split(['(', '[', ';']).next()).filter(|name| !name.starts_with("__warploom_"))
}
