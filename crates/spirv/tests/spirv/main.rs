//! The front end alone. What instructions mean is tested through the drivers, in `crates/cli/tests`.

mod assemble;
mod stages;

use assemble::{assemble, shader};
use warploom_ir::FunctionId;
use warploom_spirv::{Binary, Bounds, Error, Options, Shader, compute_shader};

fn translate(words: &[u32]) -> Result<Shader, Error> {
    let save_source = &|_: &str, _: &str| None;
    let options = Options {
        entry: "main",
        constants: &[],
        lanes: 32,
        bounds: Bounds::Robust,
        has_base_group: false,
        save_source,
    };
    compute_shader(&Binary::parse(words)?, &options)
}

#[track_caller]
fn assert_refused(words: &[u32], cause: &str) {
    let message = translate(words).err().unwrap_or_else(|| panic!("{cause} is not found")).message;
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_damaged_container_is_named() {
    let whole = shader("", "Store %p0 %1");
    assert_eq!(translate(&whole).unwrap().bindings.len(), 3);
    assert!(translate(&Vec::from_iter(whole.iter().map(|word| word.swap_bytes()))).is_ok());
    assert_refused(&whole[..3], "12 bytes are too few");
    assert_refused(&whole[1..], "this is not SPIR-V");
    assert_refused(&whole[..whole.len() - 1], "ends inside a function");
    assert_refused(&whole[..whole.len() - 3], "is cut off by the module's end");
    assert_refused(&[&whole[..], &[0x1_FFF0]].concat(), "has the unknown opcode 65520");
    assert_refused(&[&whole[..], &[0]].concat(), "has 0 words, and OpNop needs 1");
    assert_refused(&assemble("MemoryModel 0 1; EntryPoint 5 %f 'other"), r#"named "main"; it has ["other"]"#);
}

#[test]
fn wrong_code_is_refused_with_its_instruction() {
    assert_refused(
        &shader("", "%x = IAdd %uint %1 %nothing"),
        "is not a value that is defined before it, at instruction 35 of the SPIR-V: `%22 = OpIAdd %10 %15 %23`",
    );
    for (declarations, code, cause) in [
        ("", "%1 = IAdd %uint %2 %2", "its id is given twice"),
        ("", "%x = FAdd %float %1 %1", "it needs floats"),
        ("", "%x = IAdd %float %1 %1", "does not have the type that it names"),
        ("%half = Constant %float 5", "Store %p0 %half", "where %10 is needed"),
        ("", "%x = Load %uint %1", "it needs a pointer"),
        ("", "%x = AccessChain %to_word %b0 %1 %0", "past the last member"),
        ("", "Branch %nowhere; %end = Label", "not in the function"),
        ("", "%late = Label", "does not end with a branch"),
        ("", "%x = FunctionCall %void %main", "cannot call itself"),
        ("%none = TypeArray %uint %0", "", "length cannot be 0"),
        ("", "Kill", "it is only for a fragment shader"),
        (
            "%yes = ConstantTrue %bool",
            "BranchConditional %yes %a %b; %a = Label; %x = Load %uint %p0; Branch %b; %b = Label; Store %p0 %x",
            "not defined on every path",
        ),
    ] {
        assert_refused(&shader(declarations, code), cause);
    }
}

#[test]
fn blocks_may_come_before_their_dominators() {
    let code = "Branch %first; %second = Label; Store %p0 %x; Branch %end; %first = Label; %x = Load %uint %p1; Branch %second";
    assert!(translate(&shader("", &format!("{code}; %end = Label"))).is_ok());
}

#[test]
fn a_stride_means_nothing_to_an_array_of_images() {
    let translated = |decoration: &str| {
        let declarations = format!(
            "Decorate %all 34 0; Decorate %all 33 3; {decoration}; %image = TypeImage %uint 1 0 0 0 2 33
            %images = TypeArray %image %3; %to_images = TypePointer 0 %images; %to_image = TypePointer 0 %image
            %all = Variable %to_images 0; %pair = TypeVector %uint 2"
        );
        let code = "%p = AccessChain %to_image %all %2; %last = Load %image %p; %size = ImageQuerySize %pair %last
            %width = CompositeExtract %uint %size 0; Store %p0 %width";
        let shader = translate(&shader(&declarations, code)).unwrap();
        (shader.bindings, format!("{:?}", shader.module.bodies.translate(FunctionId::new(0)).unwrap().values))
    };
    assert_eq!(translated("Decorate %images 6 4"), translated("Decorate %images 0"));
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let chain = |length, line: &dyn Fn(usize) -> String| String::from_iter((0..length).map(line));
    let nested = chain(300, &|n| format!("%t{} = TypeStruct %t{n};", n + 1));
    assert_refused(&shader(&format!("%t0 = TypeStruct %uint; {nested}"), ""), "nests more than 255 deep");
    let huge = "%many = Constant %uint 1000000; %huge = TypeArray %uint %many";
    assert_refused(&shader(huge, "%x = Undef %huge"), "more than 65536 scalars");

    let function = |n, code| format!("%f{n} = Function %void 0 %action; %l{n} = Label; {code}; Return; FunctionEnd;");
    let calls = |depth, times| {
        let call = |n| chain(times, &|time| format!("%c{n}_{time} = FunctionCall %void %f{};", n + 1));
        shader(
            &(chain(depth, &|n| function(n, call(n))) + &function(depth, "Nop;".repeat(1000))),
            "%x = FunctionCall %void %f0",
        )
    };
    assert!(translate(&calls(60, 1)).is_ok());
    assert_refused(&calls(70, 1), "more than 64 calls");
    assert_refused(&calls(40, 2), "operations, with its calls inlined");
}
