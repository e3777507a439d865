//! A two-dimensional array: several rows of one length, called pages here, in a single buffer.

use core::ops::{Index, IndexMut};

use bytemuck::Pod;

use super::{Buf, Memory};
use crate::Error;

pub(crate) struct Pages<'s, T> {
    items: Buf<'s, T>,
    len: usize,
}

impl<'s, T: Pod> Pages<'s, T> {
    /// `pages` arrays of `len` zeroed items.
    pub(crate) fn new(memory: &mut Memory<'s>, pages: usize, len: usize) -> Result<Self, Error> {
        Ok(Self { items: memory.take(pages.saturating_mul(len))?, len })
    }
}

impl<T> Index<usize> for Pages<'_, T> {
    type Output = [T];
    #[inline(always)]
    fn index(&self, page: usize) -> &[T] {
        &self.items[page * self.len..][..self.len]
    }
}

impl<T> IndexMut<usize> for Pages<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, page: usize) -> &mut [T] {
        &mut self.items[page * self.len..][..self.len]
    }
}
