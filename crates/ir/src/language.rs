//! The inputs that the IR is made from, for messages about code that names no source.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Ptx,
    Spirv,
}

impl Language {
    /// Of a line from [`crate::Bodies::input_lines`]. Saved profiles and findings keep only that text.
    pub fn of_line(text: &str) -> Self {
        let instruction = text.split_once(" = ").map_or(text, |(_, instruction)| instruction);
        if instruction.starts_with("Op") { Self::Spirv } else { Self::Ptx }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ptx => "PTX",
            Self::Spirv => "SPIR-V",
        }
    }

    /// Like "PTX line 12". SPIR-V has a line for each instruction.
    pub fn line(self, number: u32) -> String {
        format!("{} line {number}", self.name())
    }

    /// How to get the source's lines. Not every maker of SPIR-V has a flag for that.
    pub fn hint_for_lines(self) -> &'static str {
        match self {
            Self::Ptx => "compile with -lineinfo to see the kernel's source lines",
            Self::Spirv => "the SPIR-V came without source lines; most compilers keep those with -g",
        }
    }
}
