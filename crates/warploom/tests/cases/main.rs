//! Runs the text cases in this folder. README.md describes them.

mod case;
mod value;

use std::process::Command;
use std::{env, fs};

use warploom::{Error, Gpu, Launch};
use warploom_engine::vector::Path;

use case::Case;

const PATH_VARIABLE: &str = "WARPLOOM_VECTOR";
const SCRATCH_BYTES: usize = 4096;

/// The vector path and the tier are chosen by the environment, so the test runs itself once for each.
#[test]
fn text_cases() {
    if env::var_os(PATH_VARIABLE).is_some() {
        return run_all();
    }
    let compiled = Path::available().pop().map(|best| (best, "compiler"));
    for (path, tier) in Path::available().into_iter().map(|path| (path, "interpreter")).chain(compiled) {
        let settings = [(PATH_VARIABLE, path.name()), ("WARPLOOM_TIER", tier)];
        let output = Command::new(env::current_exe().unwrap()).envs(settings).output().unwrap();
        let text = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "on {path:?}, {tier}:\n{}", String::from_utf8_lossy(&text));
    }
}

fn run_all() {
    let gpu = Gpu::new().unwrap();
    let (mut count, mut failures) = (0, Vec::new());
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    for file in folder.map(|entry| entry.unwrap().path()).filter(|file| file.extension().is_some_and(|it| it == "txt"))
    {
        for case in case::parse(&fs::read_to_string(&file).unwrap()) {
            let place = format!("{}:{}: {}", file.file_name().unwrap().display(), case.line, case.name);
            failures.extend(problems(&case, launch(&gpu, &case)).iter().take(4).map(|it| format!("{place}: {it}")));
            count += 1;
        }
    }
    println!("{count} cases");
    assert!(count > 0 && failures.is_empty(), "\n{}", failures.join("\n"));
}

/// Every thread's slots, as the kernel leaves them.
fn launch(gpu: &Gpu, case: &Case) -> Result<Vec<u64>, Error> {
    let mut slots = vec![0; case.thread_count() * case.slots()];
    for (thread, slots) in slots.chunks_mut(case.slots()).enumerate() {
        let Some(row) = case.row(thread) else { continue };
        // An output starts as what it must not be, so that a thread that never stores it cannot pass.
        let values = row.inputs.iter().map(|value| value.bits).chain(row.outputs.iter().map(|value| !value.bits));
        slots.iter_mut().zip(values).for_each(|(slot, bits)| *slot = bits);
    }
    let (slots, scratch) = (gpu.upload(&slots)?, gpu.zeroed::<u8>(SCRATCH_BYTES)?);
    let shape = Launch::new([case.blocks, 1, 1], [case.threads, 1, 1]);
    let shape = case.cluster.map_or(shape, |blocks| shape.cluster([blocks, 1, 1]));
    gpu.load(case.ptx())?.kernel("under_test")?.launch(shape, &[&slots, &scratch])?;
    Ok(slots.to_vec())
}

fn problems(case: &Case, result: Result<Vec<u64>, Error>) -> Vec<String> {
    let slots = match (result, case.fault) {
        (Ok(slots), None) => slots,
        (Err(error), Some((kind, words)))
            if format!("{:?}", error.kind()) == kind && error.to_string().contains(words) =>
        {
            return Vec::new();
        }
        (Err(error), _) => return vec![format!("{:?}: {error}", error.kind())],
        (Ok(_), Some((kind, _))) => return vec![format!("it did not fail with {kind}")],
    };
    let mut problems = Vec::new();
    for (thread, slots) in slots.chunks(case.slots()).enumerate() {
        let expected = case.row(thread).map_or(&[][..], |row| &row.outputs);
        for ((value, register), &bits) in expected.iter().zip(&case.outputs).zip(&slots[case.inputs.len()..]) {
            if let Some(got) = value.mismatch(bits) {
                problems.push(format!("in thread {thread}, {} is {got:#x}, not {}", register.name, value.text));
            }
        }
    }
    problems
}
