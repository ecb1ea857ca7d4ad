//! Pages in a folder, with a file for each series.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, ready};
use rustc_hash::FxHashMap;

use super::lazy::Lazy;
use crate::error::Result;
use crate::pages::store::{File, PageKey, PageLog, PageStore, Pending, gone};
use crate::wasm::executor::{one_shot, started};

/// The platform's part of a [`FileStore`].
#[async_trait(?Send)]
pub trait Folder {
    /// Creates the file if it is absent and the folder is writable.
    async fn open(&self, name: &str) -> Result<Box<dyn File>>;

    /// The file must be closed.
    async fn remove(&self, name: &str) -> Result<()>;

    /// Called once what [`Self::open`] gave has been dropped.
    async fn close(&self, name: &str);

    /// Whether the user or the browser has taken the folder away.
    async fn was_cleared(&self) -> bool;
}

pub struct FileStore {
    name: &'static str,
    folder: Rc<dyn Folder>,
    logs: RefCell<FxHashMap<u32, Rc<Lazy<PageLog>>>>,
    /// The ends of removals that may be under way, and keep the folder from being deleted.
    removals: RefCell<Vec<LocalBoxFuture<'static, ()>>>,
    last_read: Cell<Option<PageKey>>,
}

impl FileStore {
    pub fn new(name: &'static str, folder: impl Folder + 'static) -> Self {
        Self {
            name,
            folder: Rc::new(folder),
            logs: RefCell::default(),
            removals: RefCell::default(),
            last_read: Cell::default(),
        }
    }

    pub async fn close(&self) {
        for (series, log) in self.logs.take() {
            log.close().await;
            self.folder.close(&file_name(series)).await;
        }
        for removal in self.removals.take() {
            removal.await;
        }
    }

    fn log(&self, series: u32) -> Rc<Lazy<PageLog>> {
        let mut logs = self.logs.borrow_mut();
        Rc::clone(logs.entry(series).or_insert_with(|| {
            let folder = Rc::clone(&self.folder);
            Rc::new(Lazy::new(async move { PageLog::open(folder.open(&file_name(series)).await?) }))
        }))
    }

    /// The outcome of `operation`, unless it fails or `always_check` is set, and the folder turns
    /// out to be cleared. Firefox then fails in several ways, and Chromium's open files work on.
    fn unless_cleared<T: 'static>(&self, operation: Pending<T>, always_check: bool) -> Pending<T> {
        let folder = Rc::clone(&self.folder);
        Box::pin(async move {
            let outcome = operation.await;
            let checks = always_check || outcome.is_err();
            if checks && folder.was_cleared().await { Err(gone()) } else { outcome }
        })
    }
}

impl PageStore for FileStore {
    fn name(&self) -> &'static str {
        self.name
    }

    fn write(&self, key: PageKey, bytes: &[u8]) -> Pending<()> {
        let log = self.log(key.series);
        let write = log.with_bytes(bytes, move |log, bytes| Box::pin(ready(log.write(key, bytes))));
        self.unless_cleared(write, false)
    }

    fn read(&self, key: PageKey, buffer: Vec<u8>) -> Pending<Vec<u8>> {
        let starts_pass = self.last_read.replace(Some(key)).is_none_or(|last| key <= last);
        let read = self.log(key.series).with(move |log| Box::pin(ready(log.read(key, buffer))));
        self.unless_cleared(read, starts_pass)
    }

    fn remove(&self, series: u32) -> Pending<()> {
        let Some(log) = self.logs.borrow_mut().remove(&series) else {
            return Box::pin(ready(Ok(())));
        };
        let (end, ended) = one_shot();
        self.removals.borrow_mut().retain_mut(|removal| removal.now_or_never().is_none());
        self.removals.borrow_mut().push(ended);
        let (folder, name) = (Rc::clone(&self.folder), file_name(series));
        started(async move {
            log.close().await;
            folder.close(&name).await;
            let removed = folder.remove(&name).await;
            end(());
            removed
        })
    }
}

fn file_name(series: u32) -> String {
    format!("{series}.pages")
}
