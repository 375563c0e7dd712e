//! Stable Cargo builds a dependency's shared library, but does not say where it put it. It does tell the compiler
//! where the same crate's `rlib` is, and one compiler run writes both, side by side.

use std::path::Path;

use proc_macro::TokenStream;

/// `include_cdylib!(name)` gives the bytes of a dependency that has `crate-type = ["cdylib", "rlib"]`.
#[proc_macro]
pub fn include_cdylib(name: TokenStream) -> TokenStream {
    let arguments: Vec<String> = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let links = arguments.iter().any(|argument| argument.starts_with("--emit=") && argument.contains("link"));
    let rlib = arguments.iter().find_map(|argument| argument.strip_prefix(&format!("{name}=")));
    let code = match rlib {
        // `cargo check`, Clippy and editors build no library, and no program that could miss it.
        _ if !links => "&[]".to_owned(),
        Some(rlib) => format!(
            "include_bytes!({:?})",
            std::env::current_dir().unwrap_or_default().join(Path::new(rlib).with_extension("so"))
        ),
        None => format!("compile_error!(\"`{name}` is not a dependency\")"),
    };
    code.parse().expect("the code above is valid Rust")
}
