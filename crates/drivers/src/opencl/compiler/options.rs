//! The options of a build, of which clang is given only those that OpenCL has.

use super::Outcome;

/// Linking may be given these too.
const ARITHMETIC: [&str; 5] = [
    "-cl-denorms-are-zero",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
];
const PASSED_ON: [&str; 4] = ["-cl-single-precision-constant", "-cl-mad-enable", "-cl-strict-aliasing", "-w"];
/// These ask for what is done anyway, or allow what is not done.
const IDLE: [&str; 9] = [
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-uniform-work-group-size",
    "-cl-no-subgroup-ifp",
    "-cl-kernel-arg-info",
    "-cl-no-signed-zeroes",
    "-g",
    "-O1",
    "-O2",
    "-O3",
];

#[derive(Debug)]
pub struct Options {
    pub(super) words: Vec<String>,
    pub(super) standard: &'static str,
    pub(super) is_optimised: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { words: Vec::new(), standard: "CL1.2", is_optimised: true }
    }
}

impl Options {
    pub fn parse(text: &str) -> Outcome<Self> {
        let (mut options, mut words) = (Self::default(), split(text)?.into_iter());
        while let Some(word) = words.next() {
            match word.as_str() {
                "-D" | "-U" | "-I" => {
                    let value = words.next().filter(|value| !value.is_empty());
                    options.words.push(format!("{word}{}", value.ok_or(format!("the option `{word}` needs a value"))?));
                }
                "-cl-std=CL1.0" => options.standard = "CL1.0",
                "-cl-std=CL1.1" => options.standard = "CL1.1",
                "-cl-std=CL1.2" => options.standard = "CL1.2",
                // Clang's 2.0 would promise pipes and blocks. Most of its programs are valid in 3.0 with our features.
                "-cl-std=CL2.0" | "-cl-std=CL3.0" => options.standard = "CL3.0",
                "-cl-opt-disable" | "-O0" => options.is_optimised = false,
                // Clang acts on the option itself only for other targets.
                "-cl-denorms-are-zero" => {
                    options.words.extend(["-Xclang", "-fdenormal-fp-math-f32=preserve-sign"].map(String::from))
                }
                idle if IDLE.contains(&idle) || idle.starts_with("-cl-nv-") => {}
                known if is_passed_on(known) => options.words.push(word),
                _ => return Err(format!("`{word}` is not an option of OpenCL C")),
            }
        }
        Ok(options)
    }

    pub(super) fn has_features(&self) -> bool {
        self.standard == "CL3.0"
    }
}

fn is_passed_on(word: &str) -> bool {
    // With a comma, `-W` hands options to another tool.
    let is_warning = word.starts_with("-W") && !word.contains(',');
    is_warning
        || ["-D", "-U", "-I"].iter().any(|start| word.starts_with(start))
        || ARITHMETIC.contains(&word)
        || PASSED_ON.contains(&word)
}

pub struct LinkOptions {
    pub makes_library: bool,
}

impl LinkOptions {
    /// The arithmetic was settled when each object was compiled, which these options allow.
    pub fn parse(text: &str) -> Outcome<Self> {
        let words = split(text)?;
        let makes_library = words.iter().any(|word| word == "-create-library");
        let is_known = |word: &str| match word {
            "-create-library" | "-enable-link-options" => makes_library,
            _ => ARITHMETIC.contains(&word) || IDLE.contains(&word),
        };
        match words.iter().find(|word| !is_known(word)) {
            Some(word) => Err(format!("`{word}` is not an option of this link")),
            None => Ok(Self { makes_library }),
        }
    }
}

fn split(text: &str) -> Outcome<Vec<String>> {
    shlex::split(&text.trim_start_matches('\u{feff}').replace('\r', " "))
        .ok_or("a quotation in the options is not closed".into())
}
