//! SPIR-V from text in the form of its listing, with names for ids. Enumerants are numbers.

use std::collections::HashMap;

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};

/// Lines or semicolons part the instructions.
pub fn assemble(text: &str) -> Vec<u32> {
    let (mut words, mut ids) = (vec![rspirv::spirv::MAGIC_NUMBER, 0x1_0600, 0, 0, 0], HashMap::new());
    for line in text.split(['\n', ';']).filter(|line| !line.trim().is_empty()) {
        let (result, rest) = line.split_once('=').map_or((None, line), |(result, rest)| (Some(result.trim()), rest));
        let mut tokens = Vec::from_iter(rest.split_whitespace());
        let name = tokens.remove(0);
        let grammar = INSTRUCTION_TABLE.iter().find(|it| it.opname == name).unwrap_or_else(|| panic!("no Op{name}"));
        let place = grammar.operands.iter().position(|operand| operand.kind == OperandKind::IdResult);
        place.zip(result).inspect(|&(place, result)| tokens.insert(place, result));
        let operands = Vec::from_iter(tokens.into_iter().flat_map(|token| {
            let next = ids.len() as u32 + 1;
            match token.split_at(1) {
                ("%", _) => vec![*ids.entry(token).or_insert(next)],
                ("'", text) => {
                    [text.as_bytes(), &[0; 4]].concat().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
                }
                _ => vec![token.parse().unwrap_or_else(|_| panic!("{token}"))],
            }
        }));
        words.push((1 + operands.len() as u32) << 16 | grammar.opcode as u32);
        words.extend(operands);
    }
    words[3] = ids.len() as u32 + 1;
    words
}

/// A compute shader of 64 threads with the buffers `%b0` to `%b2`, each an array of words.
pub fn shader(declarations: &str, code: &str) -> Vec<u32> {
    let each = |line: &str| String::from_iter((0..3).map(|binding| line.replace('#', &binding.to_string())));
    let (bindings, buffers) = (each("Decorate %b# 34 0; Decorate %b# 33 #;"), each("%b# = Variable %to_block 12;"));
    assemble(&format!(
        "Capability 1; MemoryModel 0 1; EntryPoint 5 %main 'main; ExecutionMode %main 17 64 1 1
        Decorate %block 2; MemberDecorate %block 0 35 0; Decorate %words 6 4; {bindings}
        %void = TypeVoid; %action = TypeFunction %void; %bool = TypeBool; %uint = TypeInt 32 0; %float = TypeFloat 32
        %words = TypeRuntimeArray %uint; %block = TypeStruct %words
        %to_block = TypePointer 12 %block; %to_word = TypePointer 12 %uint; {buffers}
        %0 = Constant %uint 0; %1 = Constant %uint 1; %2 = Constant %uint 2; %3 = Constant %uint 3; {declarations}
        %main = Function %void 0 %action; %start = Label
        %p0 = AccessChain %to_word %b0 %0 %0; %p1 = AccessChain %to_word %b1 %0 %0; %p2 = AccessChain %to_word %b2 %0 %0
        {code}; Return; FunctionEnd"
    ))
}
