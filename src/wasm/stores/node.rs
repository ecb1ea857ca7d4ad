//! Files through Node's `fs`.

use async_trait::async_trait;
use wasm_bindgen::prelude::*;

use super::failure::{absent, failed, write_failed};
use super::files::Folder;
use crate::error::Result;
use crate::pages::store::File;
use crate::wasm::bytes::make_visible;
use crate::wasm::values::to_js;

pub const NAME: &str = "file";

type Attempt<T> = std::result::Result<T, JsValue>;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    type Fs;

    #[wasm_bindgen(catch, js_namespace = process, js_name = getBuiltinModule)]
    fn builtin_module(name: &str) -> Attempt<Fs>;

    #[wasm_bindgen(method, catch, js_name = mkdirSync)]
    fn mkdir(this: &Fs, path: &str, options: &JsValue) -> Attempt<()>;

    #[wasm_bindgen(method, catch, js_name = openSync)]
    fn open(this: &Fs, path: &str, flags: &str) -> Attempt<i32>;

    #[wasm_bindgen(method, catch, js_name = readSync)]
    fn read(this: &Fs, fd: i32, to: &mut [u8], from: u32, length: usize, at: f64)
    -> Attempt<usize>;

    #[wasm_bindgen(method, catch, js_name = writeSync)]
    fn write(this: &Fs, fd: i32, bytes: &[u8], from: u32, length: usize, at: f64)
    -> Attempt<usize>;

    #[wasm_bindgen(method, catch, js_name = closeSync)]
    fn close(this: &Fs, fd: i32) -> Attempt<()>;

    #[wasm_bindgen(method, catch, js_name = unlinkSync)]
    fn unlink(this: &Fs, path: &str) -> Attempt<()>;
}

#[derive(serde::Serialize)]
struct MkdirOptions {
    recursive: bool,
    mode: u32,
}

pub struct NodeFolder {
    fs: Fs,
    path: String,
    writable: bool,
}

impl NodeFolder {
    pub fn open(path: &str, writable: bool) -> Result<Self> {
        let fs = builtin_module("node:fs").map_err(|_| absent(NAME))?;
        if writable {
            // The rows are the user's own, and the folder may sit in a shared temporary one.
            let options = to_js(&MkdirOptions { recursive: true, mode: 0o700 });
            fs.mkdir(path, &options).map_err(|thrown| failed(NAME, &thrown))?;
        }
        Ok(Self { fs, path: path.into(), writable })
    }
}

#[async_trait(?Send)]
impl Folder for NodeFolder {
    async fn open(&self, name: &str) -> Result<Box<dyn File>> {
        let flags = if self.writable { "w+" } else { "r" };
        let fd = self.fs.open(&format!("{}/{name}", self.path), flags);
        let fd = fd.map_err(|thrown| failed(NAME, &thrown))?;
        Ok(Box::new(Descriptor { fs: self.fs.clone(), fd }))
    }

    async fn remove(&self, name: &str) -> Result<()> {
        self.fs.unlink(&format!("{}/{name}", self.path)).map_err(|thrown| failed(NAME, &thrown))
    }

    /// A descriptor closes when it is dropped.
    async fn close(&self, _name: &str) {}

    /// An open descriptor reads on, even if a cleaner has emptied the temporary folder.
    async fn was_cleared(&self) -> bool {
        false
    }
}

struct Descriptor {
    fs: Fs,
    fd: i32,
}

impl File for Descriptor {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        make_visible(buffer);
        let length = buffer.len();
        let count = self.fs.read(self.fd, buffer, 0, length, offset as f64);
        count.map_err(|thrown| failed(NAME, &thrown))
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<usize> {
        make_visible(bytes);
        let count = self.fs.write(self.fd, bytes, 0, bytes.len(), offset as f64);
        count.map_err(|thrown| write_failed(NAME, &thrown, bytes.len()))
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // Pages carry checksums, so a write that fails this late is caught when it is read.
        let _ = self.fs.close(self.fd);
    }
}
