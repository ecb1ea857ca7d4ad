//! Binned pages as the grower reads them, wherever they are.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use super::cursor::{Cursor, Residency};
use super::lanes::PageLanes;
use super::layout::Layout;
use super::page::Page;
use super::resident::ResidentPages;
use super::source::BinnedPages;
use crate::bail;
use crate::error::Result;
use crate::runtime::Job;

#[derive(Clone, Copy)]
pub enum Pages<'a> {
    Resident(&'a ResidentPages),
    /// At least some are in the store.
    Stored(&'a BinnedPages),
}

impl<'a> Pages<'a> {
    pub fn layout(self) -> &'a Layout {
        match self {
            Self::Resident(pages) => &pages.layout,
            Self::Stored(pages) => pages.layout(),
        }
    }

    pub fn is_resident(self) -> bool {
        matches!(self, Self::Resident(_))
    }

    /// The rows of each page.
    pub fn page_rows(self) -> Vec<Range<usize>> {
        match self {
            Self::Resident(pages) => pages.pages.iter().map(Page::rows).collect(),
            Self::Stored(pages) => pages.cache.page_rows(),
        }
    }

    /// By page, or empty where lanes are not copied.
    pub fn lanes(self) -> &'a [PageLanes] {
        match self {
            Self::Resident(pages) => pages.lanes(),
            Self::Stored(_) => &[],
        }
    }

    /// Starts a pass. Stored pages have only one reader at a time: each would need its own pages
    /// in flight.
    pub fn reader(self) -> Result<PageReader<'a>> {
        Ok(PageReader(match self {
            Self::Resident(pages) => Pass::Resident(pages.start_pass()),
            Self::Stored(pages) if pages.in_use.replace(true) => {
                bail!(Busy, "Another call is reading this data set. Wait for it to finish.")
            }
            Self::Stored(pages) => Pass::Stored(pages.cache.cursor(Residency::Grow), &pages.in_use),
        }))
    }
}

pub struct PageReader<'a>(Pass<'a>);

enum Pass<'a> {
    /// The pages that are still to come.
    Resident(&'a [Page]),
    Stored(Cursor<'a>, &'a Cell<bool>),
}

impl<'a> PageReader<'a> {
    /// Starts to read the next pages, which may keep this thread busy.
    pub fn read_ahead(&mut self) -> Result<()> {
        match &mut self.0 {
            Pass::Resident(_) => Ok(()),
            Pass::Stored(cursor, _) => cursor.read_ahead(),
        }
    }

    /// The next pages in row order, as many as can be in memory together. Empty at the end.
    pub async fn next_pages(&mut self, job: &Job) -> Result<Cow<'a, [Page]>> {
        Ok(match &mut self.0 {
            Pass::Resident(pages) => Cow::Borrowed(std::mem::take(pages)),
            Pass::Stored(cursor, _) => Cow::Owned(cursor.next_window(job, usize::MAX).await?),
        })
    }
}

impl Drop for PageReader<'_> {
    fn drop(&mut self) {
        if let Pass::Stored(_, in_use) = self.0 {
            in_use.set(false);
        }
    }
}
