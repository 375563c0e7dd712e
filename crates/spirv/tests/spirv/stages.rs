//! What the layout of a graphics stage says of its shader.

use warploom_ir::op::{Alu, FloatOp, Op};
use warploom_ir::stage::{Interpolation, Place, Slot, Stage, Where, Word};
use warploom_ir::{Function, FunctionId};
use warploom_spirv::{Binary, Bounds, Error, Neighbours, Options, StageShader, stage_shader};

use crate::assemble::assemble;

const USER: [Slot; 2] = [Slot::User { location: 0, component: 0 }, Slot::User { location: 1, component: 0 }];

/// It has the float inputs `%in0` and `%in1` and the outputs `%out0` and `%out1`, and may declare `%more`.
fn module(model: u32, declarations: &str, code: &str) -> Vec<u32> {
    assemble(&format!(
        "Capability 1; MemoryModel 0 1; EntryPoint {model} %main 'main %in0 %in1 %out0 %out1 %more
        Decorate %in0 30 0; Decorate %in1 30 1; Decorate %out0 30 0; Decorate %out1 30 1
        %void = TypeVoid; %signature = TypeFunction %void; %float = TypeFloat 32; %uint = TypeInt 32 0
        %0 = Constant %uint 0; %1 = Constant %uint 1; %one = Constant %float 1065353216
        %input = TypePointer 1 %float; %output = TypePointer 3 %float
        %in0 = Variable %input 1; %in1 = Variable %input 1; %out0 = Variable %output 3; %out1 = Variable %output 3
        {declarations}; %main = Function %void 0 %signature; %start = Label; {code}; Return; FunctionEnd"
    ))
}

fn translate(words: &[u32], stage: Stage, wanted: &[Slot]) -> Result<StageShader, Error> {
    let (save_source, bounds) = (&|_: &str, _: &str| None, Bounds::Robust);
    let options = Options { entry: "main", constants: &[], lanes: 32, bounds, has_base_group: false, save_source };
    let word = |&slot| Word { slot, place: Place::Row(1), interpolation: Interpolation::Flat };
    let wanted = &Vec::from_iter(wanted.iter().map(word));
    stage_shader(
        &Binary::parse(words)?,
        &options,
        &Neighbours { stage, wanted, patch_vertices: 3, output_vertices: 5, samples: 4, is_debugged: false },
    )
}

fn vertex(declarations: &str, code: &str, wanted: &[Slot]) -> StageShader {
    translate(&module(0, declarations, code), Stage::Vertex, wanted).unwrap()
}

fn fragment(declarations: &str, code: &str) -> StageShader {
    translate(&module(4, declarations, code), Stage::Fragment, &[]).unwrap()
}

fn slots(words: &[Word]) -> Vec<Slot> {
    words.iter().map(|word| word.slot).collect()
}

fn kernel(shader: &StageShader) -> Function {
    shader.module.bodies.translate(FunctionId::new(0)).unwrap()
}

#[test]
fn an_unwanted_output_goes_with_the_inputs_that_only_it_needs() {
    let code = "%a = Load %float %in0; %b = Load %float %in1; Store %out0 %a; Store %out1 %b";
    let shader = vertex("", code, &USER[1..]);
    assert_eq!([slots(&shader.layout.inputs), slots(&shader.layout.outputs)], [[USER[1]]; 2]);
    assert_eq!((shader.layout.rows, shader.layout.output(USER[1])), (3, Some(Place::Row(2))));
    assert_eq!(kernel(&shader).instructions().count(), 9);
    warploom_ir::validate(&shader.module.bodies.translate_with_names(FunctionId::new(0)).unwrap()).unwrap();
}

#[test]
fn a_built_in_that_is_only_declared_is_no_output() {
    let block = "MemberDecorate %block 0 11 1; MemberDecorate %block 1 11 3; %list = TypeArray %float %1
        %block = TypeStruct %float %list; %to_block = TypePointer 3 %block; %more = Variable %to_block 3";
    let outputs = |indices: &str| {
        let code = format!("%a = AccessChain %output %more {indices}; Store %a %one");
        slots(&vertex(block, &code, &[]).layout.outputs)
    };
    assert_eq!([outputs("%0"), outputs("%1 %0")], [[Slot::PointSize], [Slot::ClipDistance(0)]]);
    let initialised = vertex("Decorate %more 11 1; %more = Variable %output 3 %one", "", &[]);
    assert_eq!(slots(&initialised.layout.outputs), [Slot::PointSize]);
}

#[test]
fn which_products_fuse_depends_on_no_other_stage() {
    let code = "%a = Load %float %in0; %b = FMul %float %a %a; %c = FAdd %float %b %one; Store %out0 %c";
    let fuses = |shader: StageShader| {
        kernel(&shader).instructions().any(|it| matches!(it.op, Op::Alu(Alu::Float(FloatOp::Fma, ..))))
    };
    assert!(fuses(vertex("", code, &USER)) && !fuses(vertex("Decorate %out0 18", code, &USER)));
    assert!(!fuses(vertex("", &format!("{code}; Store %out1 %b"), &USER[..1])));
}

#[test]
fn a_fragment_has_a_mask_only_if_it_can_be_discarded() {
    let outputs = |code: &str| slots(&fragment("", &format!("Store %out0 %one; {code}")).layout.outputs);
    assert_eq!(outputs(""), [USER[0]]);
    assert_eq!(outputs("DemoteToHelperInvocation"), [USER[0], Slot::SampleMask]);
    assert_eq!(outputs("TerminateInvocation; %never = Label"), [Slot::SampleMask]);
}

#[test]
fn an_unused_input_still_turns_sample_shading_on() {
    assert_eq!(slots(&fragment("Decorate %in1 17", "").layout.inputs), [Slot::SampleId]);
    let used = fragment("Decorate %in1 17; Decorate %in1 13", "%a = Load %float %in1; Store %out0 %a").layout.inputs;
    assert_eq!(
        used,
        [Word { slot: USER[1], place: Place::Row(1), interpolation: Interpolation::Linear(Where::Sample) }]
    );
}

#[test]
fn a_control_stage_may_leave_its_vertices_to_the_next() {
    let patches = |mode| translate(&module(1, mode, ""), Stage::Control, &[]).unwrap().layout.patches;
    assert_eq!([patches(""), patches("ExecutionMode %main 26 32"), patches("ExecutionMode %main 26 1")], [12, 2, 16]);
}

#[test]
fn what_a_stage_cannot_do_is_named() {
    let far = "Decorate %more 30 4000000000; %more = Variable %output 3";
    for (model, stage, declarations, code, cause) in [
        (3, Stage::Vertex, "", "", "a geometry shader is not supported"),
        (5365, Stage::Vertex, "", "", "a mesh or task shader is not supported"),
        (0, Stage::Fragment, "", "", "has no fragment shader named \"main\""),
        (0, Stage::Vertex, "", "%a = DPdx %float %one", "only for a fragment shader"),
        (0, Stage::Vertex, "%more = Variable %output 3", "Store %more %one", "has no location"),
        (0, Stage::Vertex, far, "Store %more %one", "a location of 128 or more"),
        (0, Stage::Vertex, "Decorate %out0 11 9", "Store %out0 %one", "the built-in Layer is not supported"),
        (1, Stage::Control, "", "Store %out0 %one", "it must be an array"),
        (1, Stage::Control, "ExecutionMode %main 26 0", "", "a patch has 1 to 64 vertices"),
    ] {
        let message = translate(&module(model, declarations, code), stage, &[]).err().expect(cause).message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn no_damage_to_a_stage_makes_the_front_end_panic() {
    let arrayed = "Decorate %more 30 2; %3 = Constant %uint 3; %list = TypeArray %float %3; %lists = TypeArray %list %3
        %to_lists = TypePointer 3 %lists; %none = ConstantNull %lists; %more = Variable %to_lists 3 %none
        Decorate %in0 15; ExecutionMode %main 26 3";
    let control = "%a = Load %float %in0; %i = ConvertFToU %uint %a; %p = AccessChain %output %more %i %1; Store %p %a";
    let shading = "%set = ExtInstImport 'GLSL.std.450; %pair = TypeVector %float 2; %by = ConstantNull %pair";
    let fragment = "%a = ExtInst %float %set 78 %in0 %by; %b = Fwidth %float %a; DemoteToHelperInvocation
        %c = ExtInst %float %set 77 %in1 %1; Store %out0 %b; Store %out1 %c";
    for (whole, stage) in
        [(module(1, arrayed, control), Stage::Control), (module(4, shading, fragment), Stage::Fragment)]
    {
        assert!(!translate(&whole, stage, &USER).unwrap().layout.inputs.is_empty());
        for place in 5..whole.len() {
            for word in [0, 3, 12, 17, whole[place] + 1, whole[place].wrapping_sub(1), u32::MAX] {
                let damaged = [&whole[..place], &[word], &whole[place + 1..]].concat();
                if let Ok(shader) = translate(&damaged, stage, &USER) {
                    warploom_ir::validate(&kernel(&shader)).unwrap();
                }
            }
        }
    }
}
