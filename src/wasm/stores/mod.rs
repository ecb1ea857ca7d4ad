//! The page stores of browsers and Node. js/worker/storage decides where they live and for how long.

mod blob;
mod clearing;
mod failure;
mod files;
mod heap;
mod indexed_db;
mod lazy;
mod node;
mod opfs;

use crate::bail;
use crate::error::Result;
use crate::pages::store::PageStore;
use files::FileStore;
use heap::HeapStore;
use indexed_db::IndexedDbStore;
use lazy::Lazy;
pub use lazy::LazyStore;
use node::NodeFolder;
use opfs::OpfsFolder;

/// The values of `storage.cache`.
#[derive(Clone, Copy, Debug)]
pub enum Cache {
    IndexedDb,
    Opfs,
    File,
    Memory,
}

impl Cache {
    pub fn named(name: &str) -> Result<Self> {
        let all = [Self::IndexedDb, Self::Opfs, Self::File, Self::Memory];
        match all.into_iter().find(|cache| cache.name() == name) {
            Some(cache) => Ok(cache),
            None => bail!(InvalidOption, "There is no cache named '{name}'."),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::IndexedDb => "indexeddb",
            Self::Opfs => opfs::NAME,
            Self::File => node::NAME,
            Self::Memory => "memory",
        }
    }

    /// A store at `place`: a database's name, or a folder's. On first use `place` is awaited and
    /// the store is opened. One that is not `writable` must have been written and closed before.
    pub fn store(
        self,
        place: impl Future<Output = Result<String>> + 'static,
        writable: bool,
    ) -> LazyStore {
        let name = self.name();
        let inner = Lazy::new(async move {
            let place = place.await?;
            Ok(match self {
                Self::IndexedDb => {
                    Backend::IndexedDb(IndexedDbStore::open(&place, writable).await?)
                }
                Self::Opfs => {
                    Backend::Files(FileStore::new(name, OpfsFolder::open(&place, writable).await?))
                }
                Self::File => {
                    Backend::Files(FileStore::new(name, NodeFolder::open(&place, writable)?))
                }
                Self::Memory => Backend::Heap(HeapStore::default()),
            })
        });
        LazyStore { name, inner }
    }
}

enum Backend {
    IndexedDb(IndexedDbStore),
    Files(FileStore),
    Heap(HeapStore),
}

impl Backend {
    fn store(&self) -> &dyn PageStore {
        match self {
            Self::IndexedDb(store) => store,
            Self::Files(store) => store,
            Self::Heap(store) => store,
        }
    }
}
