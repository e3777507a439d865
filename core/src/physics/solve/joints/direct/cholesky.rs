//! Sparse Cholesky factorization, `A = L Lᵀ`, of a symmetric positive definite matrix of 3 x 3 blocks.
//!
//! There is one block column for each body, and an off-diagonal block for each pair of joined bodies. Columns are numbered
//! breadth first and eliminated from the last to the first (reverse Cuthill-McKee). A tree then has no fill-in, and a loop
//! or a ladder a block or two in each column, so the time is linear in the number of bodies.
//!
//! Every number has `BITS` fraction bits in an `i64`. No entry of `L` exceeds the root of a diagonal entry of `A`, so the
//! factor fits wherever `A` does. Arithmetic wraps: a matrix out of range gives a useless answer, and no panic.

use bytemuck::{Pod, Zeroable};

use crate::math::round;

/// Leaves a range of ±2^23.
pub(super) const BITS: u32 = 40;
pub(super) const ONE: i64 = 1 << BITS;
/// The most off-diagonal blocks in a column.
const MAX_WIDTH: usize = 8;
/// A pivot is at least the entry that it came from over two to this power, which is well above the rounding error.
const CONDITION_BITS: u32 = 30;

pub(super) type Vector = [i64; 3];
/// By row.
pub(super) type Block = [Vector; 3];

#[inline(always)]
pub(super) fn mul(a: i64, b: i64) -> i64 {
    round::mul_shift(a, b, BITS)
}

/// Rounds once, as `mul` does.
#[inline(always)]
pub(super) fn dot(a: &Vector, b: &Vector) -> i64 {
    let sum = (0..3).fold(0, |sum: i128, i| sum.wrapping_add(i128::from(a[i]) * i128::from(b[i])));
    (sum.wrapping_add((1 << (BITS - 1)) + (sum >> 127)) >> BITS) as i64
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Column {
    /// Only the lower triangle is used. Once factored it is that of `L`, with each diagonal entry inverted.
    diagonal: Block,
    /// The right-hand side, which `solve` turns into the solution.
    pub(super) value: Vector,
    /// The earlier columns in whose rows this one has a block.
    rows: [u32; MAX_WIDTH],
    width: u32,
    /// Where those blocks start in `Matrix::blocks`.
    first_block: u32,
}

impl Column {
    #[inline(always)]
    fn rows(&self) -> &[u32] {
        &self.rows[..self.width as usize]
    }

    #[inline(always)]
    fn block_in(&self, row: u32) -> usize {
        let place = self.rows().iter().position(|&other| other == row);
        debug_assert!(place.is_some(), "the block was not reserved");
        self.first_block as usize + place.unwrap_or(0)
    }

    /// `L⁻¹ vector`, for the factored diagonal block.
    #[inline(always)]
    fn forward(&self, [x, y, z]: Vector) -> Vector {
        let l = &self.diagonal;
        let x = mul(x, l[0][0]);
        let y = mul(y.wrapping_sub(mul(l[1][0], x)), l[1][1]);
        [x, y, mul(z.wrapping_sub(dot(&l[2], &[x, y, 0])), l[2][2])]
    }

    /// `L⁻ᵀ vector`.
    #[inline(always)]
    fn backward(&self, [x, y, z]: Vector) -> Vector {
        let l = &self.diagonal;
        let z = mul(z, l[2][2]);
        let y = mul(y.wrapping_sub(mul(l[2][1], z)), l[1][1]);
        [mul(x.wrapping_sub(dot(&[0, l[1][0], l[2][0]], &[0, y, z])), l[0][0]), y, z]
    }

    /// `least` has a lower bound for each pivot.
    #[inline(always)]
    fn factor_diagonal(&mut self, least: Vector) {
        let [[xx, ..], [yx, yy, _], [zx, zy, zz]] = self.diagonal;
        let pivot = |entry: i64, lost: i64, least: i64| {
            inverse_root(entry.wrapping_sub(lost).max(least).max(entry >> CONDITION_BITS))
        };
        let x = pivot(xx, 0, least[0]);
        let (yx, zx) = (mul(yx, x), mul(zx, x));
        let y = pivot(yy, mul(yx, yx), least[1]);
        let zy = mul(zy.wrapping_sub(mul(zx, yx)), y);
        let z = pivot(zz, dot(&[zx, zy, 0], &[zx, zy, 0]), least[2]);
        self.diagonal = [[x, 0, 0], [yx, y, 0], [zx, zy, z]];
    }
}

/// `1 / sqrt(value)`, for a positive value.
fn inverse_root(value: i64) -> i64 {
    debug_assert!(value > 0);
    // `value = x * 2^(62 - spare)`, with `x` from 1 to 4. Both `x` and its inverse root `y` have 62 fraction bits.
    let spare = value.leading_zeros() & !1;
    let x = (value as u64) << spare;
    let times = |a: u64, b: u64| ((u128::from(a) * u128::from(b)) >> 62) as u64;
    // The line 1.066 - 0.152 x is within 9%, and each of Newton's steps about squares the error.
    let mut y = (1 << 62) / 1000 * 1066 - x / 1000 * 152;
    for _ in 0..4 {
        y = times(y, (3 << 62) - times(x, times(y, y))) / 2;
    }
    (y >> (93 - 3 * BITS / 2 - spare / 2)) as i64
}

/// Reserves the block between two columns. Fails if that makes a column too wide.
pub(super) fn couple(columns: &mut [Column], a: u32, b: u32) -> Option<()> {
    let (column, row) = (&mut columns[a.max(b) as usize], a.min(b));
    if !column.rows().contains(&row) {
        *column.rows.get_mut(column.width as usize)? = row;
        column.width += 1;
    }
    Some(())
}

/// Reserves the blocks that elimination fills in, and returns how many there are in all. Fails as `couple` does.
pub(super) fn reserve_fill(columns: &mut [Column]) -> Option<u32> {
    let mut count = 0;
    for index in (0..columns.len()).rev() {
        columns[index].first_block = count;
        let column = columns[index];
        count += column.width;
        // Eliminating a column couples all its rows. The next of them to be eliminated passes that on to the others.
        let Some(&parent) = column.rows().iter().max() else { continue };
        column.rows().iter().filter(|&&row| row != parent).try_for_each(|&row| couple(columns, parent, row))?;
    }
    Some(count)
}

pub(super) struct Matrix<'a> {
    pub(super) columns: &'a mut [Column],
    pub(super) blocks: &'a mut [Block],
}

impl Matrix<'_> {
    /// Makes it a diagonal matrix.
    pub(super) fn reset(&mut self, diagonals: impl Iterator<Item = Vector>) {
        self.blocks.fill(Block::zeroed());
        for (column, [x, y, z]) in self.columns.iter_mut().zip(diagonals) {
            column.diagonal = [[x, 0, 0], [0, y, 0], [0, 0, z]];
        }
    }

    /// Adds `weight jᵀ j`, for a row `j` that has `parts` in two columns. A column that does not exist is left out.
    #[inline]
    pub(super) fn add_outer_product(&mut self, columns: [u32; 2], parts: &[Vector; 2], weight: i64) {
        let weighted = if weight == ONE { *parts } else { parts.map(|part| part.map(|entry| mul(entry, weight))) };
        for side in 0..2 {
            let Some(column) = self.columns.get_mut(columns[side] as usize) else { continue };
            for (i, &factor) in weighted[side].iter().enumerate() {
                for (entry, &part) in column.diagonal[i][..=i].iter_mut().zip(&parts[side]) {
                    *entry = entry.saturating_add(mul(factor, part));
                }
            }
            if columns[1 - side] < columns[side] {
                let block = &mut self.blocks[column.block_in(columns[1 - side])];
                for (row, &factor) in block.iter_mut().zip(&weighted[1 - side]) {
                    *row = core::array::from_fn(|j| row[j].wrapping_add(mul(factor, parts[side][j])));
                }
            }
        }
    }

    /// Replaces the matrix with its factor. `least` gives a positive lower bound for each column's pivots.
    pub(super) fn factor(&mut self, least: impl Fn(usize) -> Vector) {
        for index in (0..self.columns.len()).rev() {
            let (earlier, rest) = self.columns.split_at_mut(index);
            let column = &mut rest[0];
            column.factor_diagonal(least(index));
            let first = column.first_block as usize;
            for row in self.blocks[first..][..column.width as usize].as_flattened_mut() {
                *row = column.forward(*row);
            }
            // The Schur complement.
            for (place, &target) in column.rows().iter().enumerate() {
                let (right, other) = (self.blocks[first + place], &mut earlier[target as usize]);
                for i in 0..3 {
                    for j in 0..=i {
                        other.diagonal[i][j] = other.diagonal[i][j].wrapping_sub(dot(&right[i], &right[j]));
                    }
                }
                for (place, &row) in column.rows().iter().enumerate().filter(|&(_, &row)| row < target) {
                    let left = self.blocks[first + place];
                    for (entries, left) in self.blocks[other.block_in(row)].iter_mut().zip(&left) {
                        *entries = core::array::from_fn(|j| entries[j].wrapping_sub(dot(left, &right[j])));
                    }
                }
            }
        }
    }

    /// Turns each column's `value` from the right-hand side into the solution, by substitution.
    pub(super) fn solve(&mut self) {
        for index in (0..self.columns.len()).rev() {
            let (earlier, rest) = self.columns.split_at_mut(index);
            let column = &mut rest[0];
            column.value = column.forward(column.value);
            for (&row, block) in column.rows().iter().zip(&self.blocks[column.first_block as usize..]) {
                let value = &mut earlier[row as usize].value;
                *value = core::array::from_fn(|i| value[i].wrapping_sub(dot(&block[i], &column.value)));
            }
        }
        for index in 0..self.columns.len() {
            let (earlier, rest) = self.columns.split_at_mut(index);
            let (column, mut value) = (&rest[0], rest[0].value);
            for (&row, [x, y, z]) in column.rows().iter().zip(&self.blocks[column.first_block as usize..]) {
                let known = &earlier[row as usize].value;
                value = core::array::from_fn(|j| value[j].wrapping_sub(dot(&[x[j], y[j], z[j]], known)));
            }
            rest[0].value = rest[0].backward(value);
        }
    }
}
