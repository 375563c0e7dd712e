//! What the command and a program tell each other. Both are of one build.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use warploom_check::{Place, Thread};

const PLAN_FILE: &str = "breakpoints.json";

/// Where to stop. A program reads it at each launch, after each stop, and now and then as it runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    pub breakpoints: Vec<Breakpoint>,
    pub is_interrupted: bool,
}

impl Plan {
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        let draft = folder.join(PLAN_FILE).with_extension("new");
        fs::write(&draft, serde_json::to_vec(self)?)?;
        fs::rename(draft, folder.join(PLAN_FILE))
    }

    pub(crate) fn load(folder: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(folder.join(PLAN_FILE))?)?)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Breakpoint {
    pub number: u32,
    pub trigger: Trigger,
    pub threads: Threads,
    pub condition: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trigger {
    /// The start of every kernel, once for each launch.
    Launch,
    /// The same for one kernel, or each call of a device function.
    Function(String),
    Line {
        file: Option<String>,
        line: u32,
    },
    InputLine(u32),
    Anywhere,
    Access {
        watched: Watched,
        reads: bool,
        writes: bool,
    },
}

/// What is not given may be any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Threads {
    pub block: Option<[u32; 3]>,
    pub thread: Option<[u32; 3]>,
    /// A fragment's. A helper covers none.
    pub pixel: Option<[u32; 2]>,
    pub vertex: Option<u32>,
    pub instance: Option<u32>,
    pub patch: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watched {
    /// A generic one.
    pub address: u64,
    pub bytes: u64,
    /// Of shared or local memory: the kernel's symbol, and a thread that sees it at that address.
    pub owner: Option<(String, Thread)>,
    /// How its elements are shown, and the size of each.
    pub format: Format,
    pub unit: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Signed,
    Unsigned,
    Hexadecimal,
    Binary,
    Float,
    Character,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    Print(Option<Format>, String),
    /// The same for each active lane.
    Lanes(Option<Format>, String),
    Examine {
        count: u64,
        format: Option<Format>,
        unit: Option<u64>,
        address: String,
    },
    /// Without names, those that were written last.
    Registers(Vec<String>),
    AllRegisters,
    Locals,
    Arguments,
    Backtrace,
    Warps,
    Disassemble,
    Frame(usize),
    /// So many frames towards the kernel's.
    Up(isize),
    Lane(u32),
    Thread(Threads),
    Locate(String),
    /// It gets no reply.
    Resume(Motion),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Motion {
    Continue,
    Step,
    Next,
    Instruction,
    Finish,
    /// The stop was of no interest.
    AsBefore,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Text(String),
    Moved(Position),
    Located(Watched),
    Refused(String),
}

/// A program's first message on each connection.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stop {
    pub reasons: Reasons,
    pub position: Position,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reasons {
    /// Each with what there is to say about it.
    pub breakpoints: Vec<(u32, String)>,
    /// They are in the log.
    pub has_findings: bool,
    pub has_stepped: bool,
    /// Any other reason, such as a fault.
    pub other: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Position {
    /// The kernel, the warp, its active lanes and the one in focus.
    pub focus: String,
    pub function: String,
    pub place: Place,
    /// The instruction that is next.
    pub input: Place,
}
