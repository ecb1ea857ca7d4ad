//! Writes a wasm build's JavaScript glue and types, as `wasm-bindgen --target=web` does.
//!
//! No registry has that tool prebuilt, and most of its compile time goes on the test runner.

mod bulk;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [wasm, folder] = arguments.as_slice() else { bail!("Usage: bindgen WASM FOLDER") };
    let mut output = Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .typescript(true)
        // Our own loader finds the wasm, so the glue must hold no URL for a bundler to follow.
        .omit_default_module_path(true)
        .generate_output()?;
    bulk::call_stand_ins(output.wasm_mut())?;
    output.emit(folder)
}
