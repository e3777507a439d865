//! Direct solution of the joints that carry a heavy load through light bodies.
//!
//! One Gauss-Seidel sweep passes an impulse along only in proportion to the lighter mass, so an iteratively solved joint is
//! a spring whose stiffness follows its own two bodies, and a load of many times their mass stretches it. An *articulation*,
//! a set of dynamic bodies connected by joints, is therefore solved as one linear system when it carries such a load, or
//! has one of the `hubs`. That costs ten times as much or more, and the others are left to the iterative solver.
//!
//! `select` picks the articulations by their `loads`, `system` has the equations, and `cholesky` solves them.

mod cholesky;
mod contact_rows;
mod damping;
mod hubs;
mod joint_rows;
mod loads;
mod row;
mod select;
mod system;

use bytemuck::{Pod, Zeroable};

use self::cholesky::{Block, Column, Matrix};
pub(super) use self::hubs::grip_of;
use self::row::Row;
use self::system::{Node, System};
use super::constraint::JointConstraint;
use crate::math::lanes::BodyVelocity;
use crate::physics::solve::kernel::Batch;
use crate::physics::solve::timing::Timing;
use crate::storage::{Buf, Memory, NONE};
use crate::{Capacity, Error, Fx};

/// The room for an articulation's factor. One that needs more, as a wide net does, is solved iteratively.
const BLOCKS_PER_JOINT: usize = 4;
/// An articulation has at most one body more than it has joints, and takes in one body that presses on it for each joint.
const NODES_PER_JOINT: usize = 3;
/// Two held rows, a spring, two limits and a motor. Contacts get the rows that the joints do not use.
const ROWS_PER_JOINT: usize = 6;

/// What is known of each solver slot whose body has a joint.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Mark {
    /// The mass that presses on it through contacts and applied forces.
    pressure: Fx,
    /// The part of that whose weight it has in fact borne.
    borne: Fx,
    /// The most of `pressure` that comes through one contact or force.
    point_load: Fx,
    /// For `has_link_between_loads`: the heaviest body in its subtree, and the lightest there that has a heavy load below it.
    heaviest: Fx,
    lightest_loaded: Fx,
    /// Its articulation's number if that is solved directly, or else `UNSEEN` or `ITERATIVE`.
    articulation: u32,
    /// Its number within the articulation.
    node: u32,
    /// The slot that the breadth-first search reached it from.
    parent: u32,
    padding: u32,
}

impl Mark {
    fn press(&mut self, pressure: Fx, borne: Fx) {
        (self.pressure, self.borne) = (self.pressure + pressure, self.borne + borne);
        self.point_load = self.point_load.max(pressure);
    }
}

/// A slot's flags while the articulations are picked, above the sum of its grips. See `hubs::find` and `loads::mark_pressed`.
const HUB: u32 = 1 << 30;
const PRESSED: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DirectPass {
    /// Before the contact solver's pass.
    Solve,
    /// Just before the bodies move.
    Correct,
    /// Just after.
    Relax,
}

const UNSEEN: u32 = NONE;
const ITERATIVE: u32 = NONE - 1;

/// A range of one of the pools.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    fn range(self) -> core::ops::Range<usize> {
        self.start as usize..self.end() as usize
    }

    fn end(self) -> u32 {
        self.start + self.len
    }
}

/// A set of dynamic bodies connected by joints, and its share of the pools.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Articulation {
    /// Its own mass and what presses on it.
    load: Fx,
    /// Of `nodes` and of `columns`.
    nodes: Span,
    rows: Span,
    blocks: Span,
    /// One while the matrix holds the factor for the rows as they are.
    is_factored: u32,
    /// Its first nodes are its own bodies, and its first rows are its joints'.
    bodies: u32,
    joint_rows: u32,
    /// What the earlier articulations have taken of the pools, and what it takes.
    start: Room,
    room: Room,
    padding: u32,
}

/// A share of the pools. Rows and blocks go by the number of joints.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Room {
    nodes: u32,
    joints: u32,
}

impl Articulation {
    fn reserve_blocks(&mut self, columns: &mut [Column]) -> Option<()> {
        self.blocks.len = cholesky::reserve_fill(columns)?;
        (self.blocks.len <= BLOCKS_PER_JOINT as u32 * self.room.joints).then_some(())
    }
}

/// Scratch for one step.
pub(super) struct DirectSolver<'s> {
    /// By slot.
    marks: Buf<'s, Mark>,
    articulations: Buf<'s, Articulation>,
    count: usize,
    nodes: Buf<'s, Node>,
    columns: Buf<'s, Column>,
    blocks: Buf<'s, Block>,
    rows: Buf<'s, Row>,
}

impl<'s> DirectSolver<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Self, Error> {
        let (bodies, joints) = (capacity.bodies as usize, capacity.joints as usize);
        Ok(Self {
            marks: memory.take_growing(bodies + 1)?,
            articulations: memory.take_growing(joints)?,
            count: 0,
            nodes: memory.take_growing(NODES_PER_JOINT * joints)?,
            columns: memory.take_growing(NODES_PER_JOINT * joints)?,
            blocks: memory.take_growing(BLOCKS_PER_JOINT * joints)?,
            rows: memory.take_growing(ROWS_PER_JOINT * joints)?,
        })
    }

    pub(super) fn grow_joints(&mut self, joints: usize) {
        self.articulations.grow(joints);
        self.nodes.grow(NODES_PER_JOINT * joints);
        self.columns.grow(NODES_PER_JOINT * joints);
        self.blocks.grow(BLOCKS_PER_JOINT * joints);
        self.rows.grow(ROWS_PER_JOINT * joints);
    }

    pub(super) fn grow_slots(&mut self, slots: usize) {
        self.marks.grow(slots);
    }

    pub(super) fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub(super) fn is_idle(&self) -> bool {
        self.count == 0
    }

    #[inline(never)]
    pub(super) fn run(
        &mut self,
        pass: DirectPass,
        constraints: &mut [JointConstraint],
        batches: &mut [Batch],
        speeds: &mut [BodyVelocity],
        timing: &Timing,
    ) {
        if pass == DirectPass::Relax {
            // In reverse, because a body that presses on two articulations has had a correction from each.
            for articulation in self.articulations[..self.count].iter().rev() {
                for node in &self.nodes[articulation.nodes.range()] {
                    speeds[node.slot as usize].now = node.true_speeds;
                }
            }
        }
        for articulation in &mut self.articulations[..self.count] {
            let mut system = System {
                nodes: &mut self.nodes[articulation.nodes.range()],
                rows: &mut self.rows[articulation.rows.range()],
                first_contact_row: articulation.joint_rows as usize,
                matrix: Matrix {
                    columns: &mut self.columns[articulation.nodes.range()],
                    blocks: &mut self.blocks[articulation.blocks.range()],
                },
                constraints,
                batches,
                speeds,
                timing,
            };
            match pass {
                DirectPass::Solve => system.solve(articulation.is_factored != 0),
                DirectPass::Correct => system.correct(),
                DirectPass::Relax => {
                    system.relax();
                    articulation.is_factored = 1;
                }
            }
        }
    }
}
