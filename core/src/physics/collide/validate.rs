//! The broad phase against a rebuild from the state. See `World::validate`.

use bytemuck::bytes_of;

use super::broad_phase::BroadPhase;
use super::narrow_phase::pair;
use super::proxy::{FAST_BODY, Proxy, build_proxy, class, class_of};
use super::tree::{CoarseBounds, Tree};
use crate::physics::model::extent::SlotCounts;
use crate::physics::model::shape_record::{FLUID, RESISTS_ROLLING, SENSOR};
use crate::physics::model::state::State;

impl BroadPhase<'_> {
    /// `extent` takes in the slots that a rollback has left unused, whose entries must be blank.
    pub(crate) fn validate(&self, state: &State<'_>, extent: SlotCounts) {
        let is_active = |class: u32| matches!(class, class::KINEMATIC | class::AWAKE);
        for body in 0..extent.bodies {
            let is_listed = self.active_bodies.contains(body);
            assert_eq!(is_listed, is_active(class_of(state, body)), "the active set is wrong about body {body}");
        }
        let (proxies, trees) = (&self.proxies[..extent.shapes as usize], &self.neighbours.trees);
        for (proxy, shape) in proxies.iter().zip(0..) {
            // An active shape's slot is left over from the last step.
            let slot = if is_active(proxy.class) { proxy.slot } else { 0 };
            let rebuilt = Proxy { slot, ..build_proxy(state, shape) };
            assert!(bytes_of(proxy) == bytes_of(&rebuilt), "shape {shape}'s proxy is stale");
            let is_listed = self.active_shapes.contains(shape);
            assert_eq!(is_listed, is_active(proxy.class), "the active set is wrong about shape {shape}");
            if proxy.class != class::ABSENT {
                let is_inside = trees.fat_bounds(shape).contains(CoarseBounds::around(&proxy.bounds));
                assert!(is_inside, "shape {shape} has left its fat bounds");
                assert!(trees.label(shape) == proxy.label(), "shape {shape}'s label is stale");
            }
            if proxy.tree() == Some(Tree::Moving) {
                self.neighbours.validate(shape, proxies);
            }
        }
        self.neighbours.awake.validate(proxies, |proxy, visit| {
            trees.query(Tree::Moving, CoarseBounds::around(&proxy.bounds), visit);
        });
        self.clearances.validate(extent.shapes, [&state.contacts, &state.sleeping_contacts], |(a, b), most| {
            pair(state, (a, b), &proxies[a as usize], &proxies[b as usize]).gap_up_to(most)
        });
        let shapes_in = |tree: Tree| proxies.iter().filter(|proxy| proxy.tree() == Some(tree)).count();
        trees.validate(shapes_in, |shape| proxies[shape as usize].tree());
        let counts = [SENSOR, FAST_BODY, FLUID, RESISTS_ROLLING]
            .map(|flag| proxies.iter().filter(|it| it.has(flag)).count() as u32);
        let kept = [self.sensors, self.fast_shapes, self.fluid_shapes, self.rolling_shapes];
        assert_eq!(kept, counts, "the sensors, or the fast, fluid or rolling shapes, are miscounted");
        let scratch = [&self.stale_bodies, &self.stale_shapes, &self.moved_bodies, &self.neighbours.crowded];
        assert!(scratch.iter().all(|set| set.is_empty()), "the broad phase has work left over");
    }
}
