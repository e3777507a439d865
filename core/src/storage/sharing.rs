//! Reference-counted pages, by which the saved copies of a container hold each unchanged part once between them.
//!
//! The live container stays one flat array, so a step pays nothing for this. It remembers the newest page that was saved
//! of each part, and hands that to every copy that asks for the same stamp. A copy that is alone with its page updates
//! it in place. Pages that nobody holds are kept for reuse, so saving allocates only when more are in use than ever were.

use alloc::sync::Arc;
use alloc::vec::Vec;

use spin::mutex::SpinMutex;

pub(super) struct Page<P> {
    pub(super) content: P,
    /// See `Supply::census`.
    _census: Arc<()>,
}

/// A copy's hold on a page.
pub(super) type Held<P> = Option<Arc<Page<P>>>;

/// A world is saved through `&self`, and stays `Sync`, so this needs a lock. Only two saves at once would contend for it.
pub(super) type Sharing<P> = SpinMutex<Supply<P>>;

/// A stamp, and its page if that is on offer.
type Offer<P> = (u64, Held<P>);

const WIDELY_HELD: usize = 3;

pub(super) struct Supply<P> {
    /// By part: what was last saved, and an earlier version that many copies still hold. Without the second, each change
    /// that is rolled back would leave one more duplicate of it.
    offers: Vec<[Offer<P>; 2]>,
    /// Each has no other holder.
    spares: Vec<Arc<Page<P>>>,
    /// Every page holds a clone, so this counts the pages that exist, even though a snapshot is dropped unannounced.
    census: Option<Arc<()>>,
}

impl<P> Supply<P> {
    pub(super) const fn new() -> Self {
        Self { offers: Vec::new(), spares: Vec::new(), census: None }
    }

    /// Makes `held` a page of `part` as it is at `stamp`. `update` is given any page that this supply has made, or a
    /// `blank` one, and returns the bytes that it copied, as does this.
    pub(super) fn save(
        &mut self,
        (part, stamp): (usize, u64),
        held: &mut Held<P>,
        blank: impl Fn() -> P,
        update: impl FnOnce(&mut P) -> usize,
    ) -> usize {
        let is_repeat = self.note(part, stamp);
        if let Some(page) = self.offers[part][0].1.clone() {
            self.release(held.replace(page));
            return 0;
        }
        let is_alone = held.as_ref().is_some_and(|page| Arc::strong_count(page) == 1);
        if !is_alone {
            *held = self.take_spare(blank);
        }
        let page = held.as_mut().and_then(Arc::get_mut);
        debug_assert!(page.is_some(), "a spare page has no other holder");
        let copied = page.map_or(0, |page| update(&mut page.content));
        // A part that changes between any two saves is never asked for again, so offering it would only cost time.
        if is_repeat || !is_alone {
            self.offers[part][0].1.clone_from(held);
        }
        copied
    }

    /// Makes `stamp` the newest of `part`, and says whether it has been saved before.
    fn note(&mut self, part: usize, stamp: u64) -> bool {
        if part >= self.offers.len() {
            self.offers.resize_with(part + 1, Default::default);
        }
        let [newest, earlier] = &mut self.offers[part];
        if newest.0 == stamp {
            return true;
        }
        let holders = |offer: &Offer<P>| offer.1.as_ref().map_or(0, Arc::strong_count);
        let is_back = earlier.0 == stamp;
        if is_back || holders(newest) > holders(earlier).max(WIDELY_HELD) {
            core::mem::swap(newest, earlier);
        }
        let outdated = if is_back { None } else { core::mem::replace(newest, (stamp, None)).1 };
        let forgotten = if holders(earlier) <= WIDELY_HELD { earlier.1.take() } else { None };
        self.release(outdated);
        self.release(forgotten);
        is_back
    }

    /// Takes back a page that this supply made.
    pub(super) fn release(&mut self, page: Held<P>) {
        self.spares.extend(page.filter(|page| Arc::strong_count(page) == 1));
    }

    fn take_spare(&mut self, blank: impl Fn() -> P) -> Held<P> {
        if self.spares.is_empty() {
            // Some to spare, so that a count which wavers soon stops passing its high-water mark.
            let census = self.census.get_or_insert_default();
            let existing = Arc::strong_count(census);
            let batch = existing / 8 + 4;
            self.spares.reserve(existing + batch);
            self.spares.resize_with(batch, || Arc::new(Page { content: blank(), _census: census.clone() }));
        }
        self.spares.pop()
    }
}
