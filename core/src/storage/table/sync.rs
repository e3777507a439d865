//! The incremental copy behind saves and restores: it compares stamps, group by group and then chunk by chunk, and
//! copies only the chunks that differ. Both sides' stamps must come from the same counter.

use bytemuck::Zeroable;

#[cfg(feature = "alloc")]
use super::Group;
use super::{CHUNK, GROUP, Header, Table, Version};
use crate::storage::Record;
#[cfg(feature = "alloc")]
use crate::storage::sharing::PageRef;

/// The destination of a copy: a table, or one of the copies in `Shadows`. In borrowed storage it may be shorter than
/// the source's high-water mark, but never than the records that the source still uses.
pub(super) struct SyncTarget<'a, T> {
    pub(super) header: &'a mut Header,
    pub(super) groups: &'a mut [Version],
    pub(super) chunks: &'a mut [Version],
    pub(super) items: &'a mut [T],
    /// By group, for those that begin past `items`.
    #[cfg(feature = "alloc")]
    pub(super) shared: &'a mut [PageRef<Group<T>>],
}

impl<T: Record> SyncTarget<'_, T> {
    /// Becomes equal to `source`, and returns the bytes copied. `on_change` sees each record's index, old value and new
    /// value in the chunks that differ.
    #[inline]
    pub(super) fn sync_from(self, source: &Table<'_, T>, mut on_change: impl FnMut(u32, &T, &T)) -> usize {
        if self.header.version.stamp == source.header.version.stamp {
            return 0;
        }
        let groups = self.header.used_chunks.max(source.header.used_chunks).div_ceil(GROUP).min(self.groups.len());
        let (source_groups, mut copied): (&[Version], _) = (&source.groups, 0);
        #[cfg(feature = "alloc")]
        let mut pool = None;
        for (group, ours) in self.groups[..groups].iter_mut().enumerate() {
            let theirs = source_groups.get(group).copied().unwrap_or(Version::zeroed());
            if ours.stamp == theirs.stamp {
                continue;
            }
            *ours = theirs;
            let (from, first) = (source.group(group), group * GROUP);
            #[cfg(feature = "alloc")]
            if first >= self.chunks.len() {
                let held = &mut self.shared[group];
                let old = held.as_ref().map(|page| (&page.content.chunks[..], &page.content.items[..]));
                compare(first, old.unwrap_or_default(), from, &mut on_change);
                let blank = || Group { chunks: Zeroable::zeroed(), items: Zeroable::zeroed() };
                let pool = pool.get_or_insert_with(|| source.sharing.lock());
                if theirs.stamp == 0 {
                    pool.release(held.take());
                    continue;
                }
                copied += pool.save((group, theirs.stamp), held, blank, |to| {
                    copy(first, (&mut to.chunks, &mut to.items), from, &mut |_, _, _| {})
                });
                continue;
            }
            let end = (first + GROUP).min(self.chunks.len());
            copied +=
                copy(first, (&mut self.chunks[first..end], &mut self.items[first * CHUNK..]), from, &mut on_change);
        }
        *self.header = source.header;
        self.header.used_chunks = self.header.used_chunks.min(groups * GROUP);
        copied
    }
}

/// Copies the chunks of one group that differ. `first` is the number of its first chunk.
#[inline(always)]
fn copy<T: Record>(
    first: usize,
    (versions, items): (&mut [Version], &mut [T]),
    from: (&[Version], &[T]),
    on_change: &mut impl FnMut(u32, &T, &T),
) -> usize {
    // Fast path: when bodies move, usually every chunk of the group differs, and one copy does it.
    let whole = (versions.first_chunk_mut::<GROUP>().zip(items.first_chunk_mut::<{ GROUP * CHUNK }>()))
        .zip(from.0.first_chunk::<GROUP>().zip(from.1.first_chunk::<{ GROUP * CHUNK }>()));
    if let Some(((ours, to), (theirs, from))) = whole
        && (0..GROUP).all(|chunk| ours[chunk].stamp != theirs[chunk].stamp)
    {
        (0..GROUP * CHUNK).for_each(|i| on_change((first * CHUNK + i) as u32, &to[i], &from[i]));
        ours.copy_from_slice(theirs);
        to.copy_from_slice(from);
        return size_of_val(to);
    }
    let mut copied = 0;
    for (chunk, (ours, to)) in versions.iter_mut().zip(items.as_chunks_mut::<CHUNK>().0).enumerate() {
        let start = ((first + chunk) * CHUNK) as u32;
        match from.0.get(chunk).zip(from.1.as_chunks::<CHUNK>().0.get(chunk)) {
            Some((theirs, from)) if ours.stamp != theirs.stamp => {
                (0..CHUNK).for_each(|i| on_change(start + i as u32, &to[i], &from[i]));
                *ours = *theirs;
                to.copy_from_slice(from);
            }
            None if ours.stamp != 0 => {
                (0..CHUNK).for_each(|i| on_change(start + i as u32, &to[i], &T::zeroed()));
                *ours = Version::zeroed();
                bytemuck::fill_zeroes(to);
            }
            _ => continue,
        }
        copied += size_of_val(to);
    }
    copied
}

/// Reports to `on_change` what `copy` would, without writing. It serves a shared group, whose page may just be swapped.
#[cfg(feature = "alloc")]
#[inline(always)]
fn compare<T: Record>(
    first: usize,
    old: (&[Version], &[T]),
    new: (&[Version], &[T]),
    on_change: &mut impl FnMut(u32, &T, &T),
) {
    let (stamp, zero) =
        (|versions: &[Version], chunk: usize| versions.get(chunk).map_or(0, |it| it.stamp), T::zeroed());
    for chunk in (0..GROUP).filter(|&chunk| stamp(old.0, chunk) != stamp(new.0, chunk)) {
        for i in chunk * CHUNK..(chunk + 1) * CHUNK {
            on_change((first * CHUNK + i) as u32, old.1.get(i).unwrap_or(&zero), new.1.get(i).unwrap_or(&zero));
        }
    }
}
