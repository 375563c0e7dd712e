//! Reads cases, and makes a kernel of each.

use std::collections::BTreeMap;

use crate::value::{Register, Value};

#[derive(Default)]
pub struct Case<'a> {
    pub name: &'a str,
    pub line: usize,
    pub inputs: Vec<Register<'a>>,
    pub outputs: Vec<Register<'a>>,
    pub threads: u32,
    pub blocks: u32,
    pub cluster: Option<u32>,
    /// The kind of error, and words in its message.
    pub fault: Option<(&'a str, &'a str)>,
    module: String,
    body: String,
    rows: BTreeMap<usize, Row<'a>>,
    other_threads: Option<Row<'a>>,
}

pub struct Row<'a> {
    pub inputs: Vec<Value<'a>>,
    pub outputs: Vec<Value<'a>>,
}

pub fn parse(text: &str) -> Vec<Case<'_>> {
    let mut cases = Vec::new();
    for (line, text) in (1..).zip(text.lines().map(str::trim)) {
        let understood = match text.split_once(' ').unwrap_or((text, "")) {
            ("" | "#", _) => Some(()),
            ("case", header) => Case::new(header, line).map(|case| cases.push(case)),
            (word, rest) => cases.last_mut().and_then(|case| case.add(word, rest)),
        };
        assert!(understood.is_some(), "cannot read line {line}: {text}");
    }
    for case in &mut cases {
        case.threads = if case.threads == 0 { case.next_row().max(1) as u32 } else { case.threads };
        let has_rows = case.other_threads.is_some() || !case.rows.is_empty();
        assert!(case.fault.is_some() || has_rows && !case.outputs.is_empty(), "'{}' checks nothing", case.name);
        assert!(case.next_row() <= case.thread_count(), "'{}' has a row for no thread", case.name);
    }
    cases
}

impl<'a> Case<'a> {
    fn new(header: &'a str, line: usize) -> Option<Self> {
        let registers = |list: &'a str| {
            let declarations = list.split(',').map(str::trim).filter(|text| !text.is_empty());
            declarations.map(|text| text.split_once(' ').map(|(ty, name)| Register { ty, name })).collect::<Option<_>>()
        };
        let (name, signature) = header.rsplit_once(':').unwrap_or((header, "->"));
        let (inputs, outputs) = signature.split_once("->")?;
        Some(Self {
            name,
            line,
            inputs: registers(inputs)?,
            outputs: registers(outputs)?,
            blocks: 1,
            ..Self::default()
        })
    }

    fn add(&mut self, word: &'a str, rest: &'a str) -> Option<()> {
        match word {
            ">" => self.add_row(rest)?,
            "|" => self.module += &format!("{rest}\n"),
            "threads" => self.threads = rest.parse().ok()?,
            "blocks" => self.blocks = rest.parse().ok()?,
            "cluster" => self.cluster = Some(rest.parse().ok()?),
            "fault" => self.fault = Some(rest.split_once(' ').unwrap_or((rest, ""))),
            _ => self.body += &format!("{word} {rest}\n"),
        }
        Some(())
    }

    fn add_row(&mut self, text: &'a str) -> Option<()> {
        let values = |text: &'a str, registers: &[Register]| {
            let values = text.split_whitespace().zip(registers).map(|(text, register)| Value::parse(text, register));
            values.collect::<Option<_>>().filter(|_| text.split_whitespace().count() == registers.len())
        };
        let (thread, text) = text.split_once(':').unwrap_or(("", text));
        let (inputs, outputs) = text.split_once("->")?;
        let row = Row { inputs: values(inputs, &self.inputs)?, outputs: values(outputs, &self.outputs)? };
        let replaced = match thread {
            "all" => self.other_threads.replace(row),
            "" => self.rows.insert(self.next_row(), row),
            number => self.rows.insert(number.parse().ok()?, row),
        };
        replaced.is_none().then_some(())
    }

    fn next_row(&self) -> usize {
        self.rows.last_key_value().map_or(0, |(thread, _)| thread + 1)
    }

    pub fn row(&self, thread: usize) -> Option<&Row<'a>> {
        self.rows.get(&thread).or(self.other_threads.as_ref())
    }

    pub fn thread_count(&self) -> usize {
        (self.threads * self.blocks) as usize
    }

    /// Each thread has a slot of 8 bytes for each input, and then for each output.
    pub fn slots(&self) -> usize {
        (self.inputs.len() + self.outputs.len()).max(1)
    }

    pub fn ptx(&self) -> String {
        let (mut loads, mut stores) = (String::new(), String::new());
        for (slot, register) in self.inputs.iter().chain(&self.outputs).enumerate() {
            let (Register { ty, name }, width, at) = (register, register.width(), format!("[_slots+{}]", 8 * slot));
            loads += &format!(".reg .{ty} {name};\n");
            match (slot < self.inputs.len(), *ty) {
                (true, "pred") => loads += &format!("ld.global.b32 _word, {at}; setp.ne.b32 {name}, _word, 0;\n"),
                (true, _) => loads += &format!("ld.global.b{width} {name}, {at};\n"),
                (false, "pred") => stores += &format!("selp.b32 _word, 1, 0, {name}; st.global.b32 {at}, _word;\n"),
                (false, _) => stores += &format!("st.global.b{width} {at}, {name};\n"),
            }
        }
        let (Self { module, body, threads, .. }, stride) = (self, 8 * self.slots());
        format!(
            ".version 8.5
            .target sm_90
            .address_size 64
            {module}
            .entry under_test(.param .u64 _slots_at, .param .u64 _scratch_at) {{
                .reg .pred p<4>; .reg .b16 h<4>; .reg .b32 r<8>, i, _word; .reg .b64 w<4>, scratch, _slots;
                ld.param.u64 _slots, [_slots_at];
                ld.param.u64 scratch, [_scratch_at];
                mov.u32 i, %tid.x;
                mov.u32 _word, %ctaid.x;
                mad.lo.u32 i, _word, {threads}, i;
                mad.wide.u32 _slots, i, {stride}, _slots;
                {loads}{body}{stores}
                ret;
            }}"
        )
    }
}
