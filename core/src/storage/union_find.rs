//! Disjoint sets, as a forest in a slice of nodes that each hold their parent's index. A root is its own parent.

/// A member of a set. Whatever belongs to the whole set is kept in its root.
pub(crate) trait SetNode {
    fn parent(&mut self) -> &mut u32;
}

/// The root of the set that holds `index`. It halves the path on the way.
#[inline]
pub(crate) fn find_root(nodes: &mut [impl SetNode], mut index: u32) -> u32 {
    loop {
        let parent = *nodes[index as usize].parent();
        if parent == index {
            return index;
        }
        let grandparent = *nodes[parent as usize].parent();
        (*nodes[index as usize].parent(), index) = (grandparent, grandparent);
    }
}
