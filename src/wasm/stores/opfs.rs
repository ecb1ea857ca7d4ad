//! Files in the origin private file system, through a worker's synchronous handles.

use std::cell::RefCell;
use std::pin::pin;

use async_trait::async_trait;
use js_sys::futures::JsFuture;
use js_sys::{Promise, Uint8Array};
use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;
use web_sys::{
    Blob, FileReaderSync, FileSystemDirectoryHandle, FileSystemFileHandle,
    FileSystemGetDirectoryOptions, FileSystemGetFileOptions, FileSystemReadWriteOptions,
    FileSystemSyncAccessHandle, StorageManager,
};

use super::clearing::{OPEN_MS, within};
use super::failure::{absent, failed, kind, property, write_failed};
use super::files::Folder;
use crate::error::{Code, Error, Result};
use crate::pages::store::{File, gone};
use crate::wasm::bytes::{copy_in, make_visible};
use crate::wasm::values::to_js;

pub const NAME: &str = "opfs";

#[wasm_bindgen]
extern "C" {
    /// A file handle, with the argument that web-sys leaves out.
    type Lockable;

    #[wasm_bindgen(method, js_name = createSyncAccessHandle)]
    fn create_handle(this: &Lockable, options: &JsValue) -> Promise;
}

#[derive(serde::Serialize)]
struct Access {
    mode: &'static str,
}

pub struct OpfsFolder {
    directory: FileSystemDirectoryHandle,
    writable: bool,
    handles: RefCell<FxHashMap<String, FileSystemSyncAccessHandle>>,
}

impl OpfsFolder {
    pub async fn open(name: &str, writable: bool) -> Result<Self> {
        let directory = directory(name, writable).await?;
        Ok(Self { directory, writable, handles: RefCell::default() })
    }
}

async fn directory(name: &str, create: bool) -> Result<FileSystemDirectoryHandle> {
    let storage: StorageManager = property(&js_sys::global(), "navigator")
        .and_then(|navigator| property(&navigator, "storage"))
        .filter(|storage| property(storage, "getDirectory").is_some())
        .ok_or_else(|| absent(NAME))?
        .unchecked_into();
    // Firefox answers once any clearing is over, and another tab's open file can hold that up.
    let opening = pin!(settled::<FileSystemDirectoryHandle>(storage.get_directory()));
    let root = within(OPEN_MS, opening).await.ok_or_else(gone)??;
    let options = FileSystemGetDirectoryOptions::new();
    options.set_create(create);
    settled(root.get_directory_handle_with_options(name, &options)).await
}

#[async_trait(?Send)]
impl Folder for OpfsFolder {
    async fn open(&self, name: &str) -> Result<Box<dyn File>> {
        let options = FileSystemGetFileOptions::new();
        options.set_create(self.writable);
        let file: FileSystemFileHandle =
            settled(self.directory.get_file_handle_with_options(name, &options)).await?;
        let mode = if self.writable { "readwrite" } else { "read-only" };
        let access = to_js(&Access { mode });
        match JsFuture::from(file.unchecked_ref::<Lockable>().create_handle(&access)).await {
            Ok(handle) => {
                self.handles.borrow_mut().insert(name.into(), handle.clone().unchecked_into());
                Ok(Box::new(Handle(handle.unchecked_into())))
            }
            // Browsers that do not know `mode` give a file to one reader at a time.
            Err(thrown) if !self.writable && kind(&thrown) != "NotFoundError" => {
                Ok(Box::new(Snapshot(settled(file.get_file()).await?)))
            }
            Err(thrown) => Err(rejected(&thrown)),
        }
    }

    async fn remove(&self, name: &str) -> Result<()> {
        settled::<JsValue>(self.directory.remove_entry(name)).await.map(drop)
    }

    /// Chromium's `close()` blocks the thread for ever if the file is gone, as it is once the
    /// site's data has been cleared. Such a handle is left to the garbage collector.
    async fn close(&self, name: &str) {
        let Some(handle) = self.handles.borrow_mut().remove(name) else { return };
        let found = JsFuture::from(self.directory.get_file_handle(name)).await;
        // Firefox fails in other ways while it is clearing, and waits for every file to be closed.
        if !found.is_err_and(|thrown| kind(&thrown) == "NotFoundError") && !is_revoked(&handle) {
            handle.close();
        }
    }

    async fn was_cleared(&self) -> bool {
        let found = directory(&self.directory.name(), false).await;
        found.is_err_and(|error| error.code == Code::StorageCorrupt)
    }
}

/// Firefox closes open files itself when the site's data is cleared, over several turns of the event
/// loop. A `close()` in between waits for those turns, and so blocks the worker and the clearing.
fn is_revoked(handle: &FileSystemSyncAccessHandle) -> bool {
    handle.get_size().is_err_and(|thrown| kind(&thrown) == "InvalidStateError")
}

struct Handle(FileSystemSyncAccessHandle);

impl Handle {
    fn unless_revoked(&self, error: Error) -> Error {
        if is_revoked(&self.0) { gone() } else { error }
    }
}

impl File for Handle {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        make_visible(buffer);
        let count = self.0.read_with_u8_array_and_options(buffer, &at(offset));
        Ok(count.map_err(|thrown| self.unless_revoked(failed(NAME, &thrown)))? as usize)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<usize> {
        make_visible(bytes);
        let count = self.0.write_with_u8_array_and_options(bytes, &at(offset));
        let count = count.map_err(|thrown| write_failed(NAME, &thrown, bytes.len()));
        Ok(count.map_err(|error| self.unless_revoked(error))? as usize)
    }
}

/// A slower way to read, which needs no lock.
struct Snapshot(Blob);

impl File for Snapshot {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let (start, end) = (offset as f64, (offset + buffer.len() as u64) as f64);
        let read = FileReaderSync::new().and_then(|reader| {
            reader.read_as_array_buffer(&self.0.slice_with_f64_and_f64(start, end)?)
        });
        let bytes = Uint8Array::new(&read.map_err(|thrown| failed(NAME, &thrown))?.into());
        let count = bytes.length() as usize;
        copy_in(&bytes, &mut buffer[..count]);
        Ok(count)
    }

    fn write_at(&self, _bytes: &[u8], _offset: u64) -> Result<usize> {
        Err(crate::error!(StorageFailed, "A saved data set cannot be changed."))
    }
}

fn at(offset: u64) -> FileSystemReadWriteOptions {
    let options = FileSystemReadWriteOptions::new();
    options.set_at(offset as f64);
    options
}

async fn settled<T: JsCast>(promise: Promise) -> Result<T> {
    let value = JsFuture::from(promise).await.map_err(|thrown| rejected(&thrown))?;
    Ok(value.unchecked_into())
}

/// While it clears the site's data, Firefox aborts requests, or rejects them with no reason at all.
fn rejected(thrown: &JsValue) -> Error {
    if thrown.is_undefined() || kind(thrown) == "AbortError" {
        gone()
    } else {
        failed(NAME, thrown)
    }
}
