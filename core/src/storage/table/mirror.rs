//! Making one copy of a table equal to another whose stamps are from the same counter.

use bytemuck::Zeroable;

#[cfg(feature = "alloc")]
use super::Group;
use super::{CHUNK, GROUP, Head, Table, Version};
use crate::storage::Record;
#[cfg(feature = "alloc")]
use crate::storage::sharing::Held;

/// The parts of the copy that is written: a table, or a page of `Shadows`. Borrowed storage may be too short for all
/// that a source on the heap has ever used, but never for what that still reads.
pub(super) struct Mirror<'a, T> {
    pub(super) head: &'a mut Head,
    pub(super) groups: &'a mut [Version],
    pub(super) chunks: &'a mut [Version],
    pub(super) items: &'a mut [T],
    /// By group, for those that begin past `items`.
    #[cfg(feature = "alloc")]
    pub(super) shared: &'a mut [Held<Group<T>>],
}

impl<T: Record> Mirror<'_, T> {
    /// Returns the bytes copied. `watch` sees each record's index, old value and new value in the chunks that differ.
    #[inline]
    pub(super) fn follow(self, source: &Table<'_, T>, mut watch: impl FnMut(u32, &T, &T)) -> usize {
        if self.head.version.stamp == source.head.version.stamp {
            return 0;
        }
        let groups = self.head.used_chunks.max(source.head.used_chunks).div_ceil(GROUP).min(self.groups.len());
        let (source_groups, mut copied): (&[Version], _) = (&source.groups, 0);
        #[cfg(feature = "alloc")]
        let mut supply = None;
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
                compare(first, old.unwrap_or_default(), from, &mut watch);
                let blank = || Group { chunks: Zeroable::zeroed(), items: Zeroable::zeroed() };
                let supply = supply.get_or_insert_with(|| source.sharing.lock());
                if theirs.stamp == 0 {
                    supply.release(held.take());
                    continue;
                }
                copied += supply.save((group, theirs.stamp), held, blank, |to| {
                    copy(first, (&mut to.chunks, &mut to.items), from, &mut |_, _, _| {})
                });
                continue;
            }
            let end = (first + GROUP).min(self.chunks.len());
            copied += copy(first, (&mut self.chunks[first..end], &mut self.items[first * CHUNK..]), from, &mut watch);
        }
        *self.head = source.head;
        self.head.used_chunks = self.head.used_chunks.min(groups * GROUP);
        copied
    }
}

/// Copies the chunks of one group that differ. `first` is the number of its first chunk.
#[inline(always)]
fn copy<T: Record>(
    first: usize,
    (versions, items): (&mut [Version], &mut [T]),
    from: (&[Version], &[T]),
    watch: &mut impl FnMut(u32, &T, &T),
) -> usize {
    // Where things move, mostly all of a group has.
    let whole = (versions.first_chunk_mut::<GROUP>().zip(items.first_chunk_mut::<{ GROUP * CHUNK }>()))
        .zip(from.0.first_chunk::<GROUP>().zip(from.1.first_chunk::<{ GROUP * CHUNK }>()));
    if let Some(((ours, to), (theirs, from))) = whole
        && (0..GROUP).all(|chunk| ours[chunk].stamp != theirs[chunk].stamp)
    {
        (0..GROUP * CHUNK).for_each(|i| watch((first * CHUNK + i) as u32, &to[i], &from[i]));
        ours.copy_from_slice(theirs);
        to.copy_from_slice(from);
        return size_of_val(to);
    }
    let mut copied = 0;
    for (chunk, (ours, to)) in versions.iter_mut().zip(items.as_chunks_mut::<CHUNK>().0).enumerate() {
        let start = ((first + chunk) * CHUNK) as u32;
        match from.0.get(chunk).zip(from.1.as_chunks::<CHUNK>().0.get(chunk)) {
            Some((theirs, from)) if ours.stamp != theirs.stamp => {
                (0..CHUNK).for_each(|i| watch(start + i as u32, &to[i], &from[i]));
                *ours = *theirs;
                to.copy_from_slice(from);
            }
            None if ours.stamp != 0 => {
                (0..CHUNK).for_each(|i| watch(start + i as u32, &to[i], &T::zeroed()));
                *ours = Version::zeroed();
                bytemuck::fill_zeroes(to);
            }
            _ => continue,
        }
        copied += size_of_val(to);
    }
    copied
}

/// Shows `watch` what `copy` would, for a group whose page may be swapped and not written.
#[cfg(feature = "alloc")]
#[inline(always)]
fn compare<T: Record>(
    first: usize,
    old: (&[Version], &[T]),
    new: (&[Version], &[T]),
    watch: &mut impl FnMut(u32, &T, &T),
) {
    let (stamp, zero) =
        (|versions: &[Version], chunk: usize| versions.get(chunk).map_or(0, |it| it.stamp), T::zeroed());
    for chunk in (0..GROUP).filter(|&chunk| stamp(old.0, chunk) != stamp(new.0, chunk)) {
        for i in chunk * CHUNK..(chunk + 1) * CHUNK {
            watch((first * CHUNK + i) as u32, old.1.get(i).unwrap_or(&zero), new.1.get(i).unwrap_or(&zero));
        }
    }
}
