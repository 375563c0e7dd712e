//! What is said about a bug.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use warploom_ir::stage::Invocation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Kind {
    OobGlobal,
    OobShared,
    OobLocal,
    Misaligned,
    UseAfterFree,
    BadFree,
    HostPointer,
    Leak,
    UninitGlobal,
    UninitShared,
    RaceShared,
    RaceGlobal,
    MissingFence,
    RaceStream,
    Barrier,
    WarpMask,
    Deadlock,
    BadLaunch,
    ApiError,
    Fault,
}

impl Kind {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn description(self) -> &'static str {
        match self {
            Self::OobGlobal => "An access outside an allocation, or outside a global or constant variable",
            Self::OobShared => "An access outside a shared variable or the dynamic shared memory",
            Self::OobLocal => "An access outside a thread's own array or the kernel's parameters, or a stack overflow",
            Self::Misaligned => "An address that is not a multiple of the access's size",
            Self::UseAfterFree => "An access to memory that has been freed",
            Self::BadFree => "A free of something that is not allocated, or by the wrong call",
            Self::HostPointer => "A kernel uses the program's ordinary memory",
            Self::Leak => "An allocation that is never freed",
            Self::UninitGlobal => "Global memory that nothing wrote decides a branch, an address or an output",
            Self::UninitShared => "Shared memory that nothing wrote decides a branch, an address or an output",
            Self::RaceShared => "Conflicting accesses to shared memory that nothing orders",
            Self::RaceGlobal => "Conflicting accesses to global memory within a launch that nothing orders",
            Self::MissingFence => "Data is handed over through a flag or a lock, with a fence missing or too narrow",
            Self::RaceStream => "Conflicting accesses by launches, copies or frees that nothing orders",
            Self::Barrier => "A block's threads do not all come to the same __syncthreads()",
            Self::WarpMask => "The mask of a shuffle, a vote or a __syncwarp() is not the lanes that take part",
            Self::Deadlock => "No warp of a launch can move",
            Self::BadLaunch => "A launch that the device refuses, and the program does not cope with",
            Self::ApiError => "A call fails, and the program never asks for the error",
            Self::Fault => "Anything else that ends a launch, such as a call through a bad pointer",
        }
    }

    /// Its first two scenes are the two sides.
    pub fn is_race(self) -> bool {
        matches!(self, Self::RaceShared | Self::RaceGlobal | Self::MissingFence | Self::RaceStream)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    pub message: String,
    /// Where the bug takes effect, then whatever else has a part in it. There is at least one.
    pub scenes: Vec<Scene>,
    pub hint: String,
    pub standing: Standing,
}

impl Finding {
    pub fn new(kind: Kind, message: impl Into<String>, scene: Scene, hint: impl Into<String>) -> Self {
        Self { kind, message: message.into(), scenes: vec![scene], hint: hint.into(), standing: Standing::Certain }
    }

    #[must_use]
    pub fn and(mut self, scenes: impl IntoIterator<Item = Scene>) -> Self {
        self.scenes.extend(scenes);
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Certain,
    /// Its count may yet go back to zero.
    Provisional,
    /// The same, but that counts only if the program then ends well.
    UnlessCopedWith,
    /// It is no bug in a program that is giving up.
    UnlessFailing,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// What happens here, like "allocated".
    pub label: String,
    pub thread: Option<Thread>,
    pub trail: Trail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thread {
    pub block: [u32; 3],
    pub thread: [u32; 3],
    /// In a graphics stage, where the two numbers mean nothing to the program.
    pub invocation: Option<Invocation>,
}

impl Thread {
    /// The coordinates of the `index`th point of a box, x first.
    pub fn unflatten(index: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
        let (x, y) = (u64::from(x), u64::from(y));
        [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
    }
}

impl fmt::Display for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { invocation: Some(invocation), .. } => invocation.fmt(f),
            Self { block: [bx, by, bz], thread: [x, y, z], .. } => {
                write!(f, "thread ({x},{y},{z}) of block ({bx},{by},{bz})")
            }
        }
    }
}

/// How a program came to a place, innermost first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Trail {
    /// In a kernel, by its symbol.
    Device {
        kernel: String,
        places: Vec<Place>,
    },
    Host(Call),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    Source {
        file: String,
        line: u32,
    },
    /// For code without line information: a line of the PTX.
    Input {
        line: u32,
        text: String,
    },
}

/// A call of the API.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    /// The symbol of the kernel that it launches.
    pub kernel: Option<String>,
    pub frames: Vec<HostFrame>,
}

/// A return address.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HostFrame {
    /// The executable or the library that `address` counts from. Until that is looked up, it is the process's address.
    pub file: Option<String>,
    pub address: u64,
}
