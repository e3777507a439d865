//! Copy-on-write pages, by which snapshots on the heap share the parts of a container that are the same in them.
//!
//! A *part* is a table's group, or a whole list. The live container stays one flat array, so a step pays nothing for
//! sharing. Its [`PagePool`] caches the page last saved of each part, and gives that to every snapshot that asks for
//! the same stamp. A snapshot that is its page's only holder updates it in place. Released pages go on a free list, so
//! a save allocates only when the number of pages in use passes its high-water mark.

use alloc::sync::Arc;
use alloc::vec::Vec;

use spin::mutex::SpinMutex;

pub(super) struct Page<P> {
    pub(super) content: P,
    /// See `PagePool::page_count`.
    _page_count: Arc<()>,
}

/// A snapshot's reference to a page, if it has one.
pub(super) type PageRef<P> = Option<Arc<Page<P>>>;

/// A world is saved through `&self` and stays `Sync`, so its pools need a lock. Only two saves at once contend for it.
pub(super) type LockedPagePool<P> = SpinMutex<PagePool<P>>;

/// A stamp, and the page with that content if one is cached.
type CachedPage<P> = (u64, PageRef<P>);

/// An older version of a part stays cached only while it has more references than this.
const FEW_HOLDERS: usize = 3;

pub(super) struct PagePool<P> {
    /// For each part: the version last saved, and an older one that many snapshots still hold. Without the second, each
    /// change that is rolled back would leave one more duplicate of it.
    cache: Vec<[CachedPage<P>; 2]>,
    /// Pages with no other holder.
    free: Vec<Arc<Page<P>>>,
    /// Every page holds a clone, so its strong count follows the pages that exist, even as snapshots are dropped.
    page_count: Option<Arc<()>>,
}

impl<P> PagePool<P> {
    pub(super) const fn new() -> Self {
        Self { cache: Vec::new(), free: Vec::new(), page_count: None }
    }

    /// Makes `held` a page with the content of `part` at `stamp`, and returns the bytes copied. Unless that page is
    /// cached, `update` writes it, over an old page of this pool or a `blank` one, and returns the bytes that it
    /// copied.
    pub(super) fn save(
        &mut self,
        (part, stamp): (usize, u64),
        held: &mut PageRef<P>,
        blank: impl Fn() -> P,
        update: impl FnOnce(&mut P) -> usize,
    ) -> usize {
        let is_repeat = self.set_newest(part, stamp);
        if let Some(page) = self.cache[part][0].1.clone() {
            self.release(held.replace(page));
            return 0;
        }
        let is_unique = held.as_ref().is_some_and(|page| Arc::strong_count(page) == 1);
        if !is_unique {
            *held = self.take_free(blank);
        }
        let page = held.as_mut().and_then(Arc::get_mut);
        debug_assert!(page.is_some(), "a free page has no other holder");
        let copied = page.map_or(0, |page| update(&mut page.content));
        // A part that changes between any two saves is never asked for again. Caching its page would only prevent the
        // next update in place.
        if is_repeat || !is_unique {
            self.cache[part][0].1.clone_from(held);
        }
        copied
    }

    /// Makes `stamp` the newest of `part`, and says whether it has been saved before.
    fn set_newest(&mut self, part: usize, stamp: u64) -> bool {
        if part >= self.cache.len() {
            self.cache.resize_with(part + 1, Default::default);
        }
        let [newest, earlier] = &mut self.cache[part];
        if newest.0 == stamp {
            return true;
        }
        let holders = |cached: &CachedPage<P>| cached.1.as_ref().map_or(0, Arc::strong_count);
        let was_rolled_back = earlier.0 == stamp;
        if was_rolled_back || holders(newest) > holders(earlier).max(FEW_HOLDERS) {
            core::mem::swap(newest, earlier);
        }
        let outdated = if was_rolled_back { None } else { core::mem::replace(newest, (stamp, None)).1 };
        let forgotten = if holders(earlier) <= FEW_HOLDERS { earlier.1.take() } else { None };
        self.release(outdated);
        self.release(forgotten);
        was_rolled_back
    }

    /// Drops a reference to one of this pool's pages, and frees the page if that was the last.
    pub(super) fn release(&mut self, page: PageRef<P>) {
        self.free.extend(page.filter(|page| Arc::strong_count(page) == 1));
    }

    fn take_free(&mut self, blank: impl Fn() -> P) -> PageRef<P> {
        if self.free.is_empty() {
            // Allocates an eighth more at a time, so that a fluctuating demand soon stops allocating.
            let page_count = self.page_count.get_or_insert_default();
            let existing = Arc::strong_count(page_count);
            let batch = existing / 8 + 4;
            self.free.reserve(existing + batch);
            self.free.resize_with(batch, || Arc::new(Page { content: blank(), _page_count: page_count.clone() }));
        }
        self.free.pop()
    }
}
