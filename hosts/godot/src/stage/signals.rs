//! Turns a step's events into signals. They are emitted within the tick, so their handlers are rules.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use godot::prelude::*;
use tickback::{Event, EventKind, Party, ProjectileEvent, World};

use super::{Actor, Definition, Turn};
use crate::units::direction;
use tickback_hosting::Fallible;

struct Pending {
    from: Rc<Actor>,
    signal: &'static str,
    arguments: Vec<Variant>,
}

fn is_listening(actor: &Actor) -> bool {
    actor.body.as_ref().is_some_and(|body| match body.definition() {
        Definition::Rigid(rigid) => rigid.reports_contacts,
        definition => matches!(definition, Definition::Area { .. }),
    })
}

impl Turn<'_, '_> {
    /// Returns whether any was emitted.
    pub(super) fn emit_signals(&self) -> Fallible<bool> {
        let pending = self.collect_signals()?;
        for Pending { from, signal, arguments } in &pending {
            if !self.is_doomed(from) {
                self.run(from, |mut node| node.emit_signal(*signal, arguments))?;
            }
        }
        Ok(!pending.is_empty())
    }

    fn collect_signals(&self) -> Fallible<Vec<Pending>> {
        let (world, mut pending) = (self.world(), Vec::new());
        // For each listener with news, the bodies that came to it in this step, even if they have left again.
        let mut arrivals: BTreeMap<u64, BTreeSet<u32>> = BTreeMap::new();
        for event in world.events() {
            let sides = match event.kind {
                EventKind::Break { tag, .. } => {
                    pending.extend(self.stage.actor(tag).map(|from| Pending {
                        from,
                        signal: "broken",
                        arguments: Vec::new(),
                    }));
                    continue;
                }
                EventKind::Enter | EventKind::Exit => &[(event.a, event.b)][..],
                _ => &[(event.a, event.b), (event.b, event.a)],
            };
            for &(own, other) in sides {
                let Some(from) = self.stage.actor(own.shape_tag).filter(|actor| is_listening(actor)) else { continue };
                let arrived = arrivals.entry(own.shape_tag).or_default();
                match event.kind {
                    EventKind::Enter | EventKind::Begin => drop(arrived.insert(other.body_tag as u32)),
                    EventKind::Hit => pending.extend(self.hit(from, event, other)),
                    _ => {}
                }
            }
        }
        for (tag, arrived) in arrivals {
            let Some(actor) = self.stage.actor(tag) else { continue };
            self.update_touching(&actor, &arrived, &world, &mut pending)?;
        }
        pending.extend(world.projectile_events().filter_map(|event| self.projectile_hit(event)));
        Ok(pending)
    }

    /// The physics reports pairs of shapes, and Godot whole bodies.
    fn update_touching(
        &self,
        actor: &Rc<Actor>,
        arrived: &BTreeSet<u32>,
        world: &World,
        pending: &mut Vec<Pending>,
    ) -> Fallible {
        let Some(body) = &actor.body else { return Ok(()) };
        let mut now = BTreeSet::new();
        if let Definition::Area { .. } = body.definition() {
            for sensor in body.shape_ids(actor, world)? {
                now.extend(world.visitors(sensor)?.filter_map(|shape| Some(world.shape(shape).ok()?.tag() as u32)));
            }
        } else {
            now.extend(world.contacts_vec(body.id(actor)?)?.iter().map(|contact| contact.other.body_tag as u32));
        }
        let before: BTreeSet<u32> = actor.record().touching.iter().copied().collect();
        let all = &(&before | &now) | arrived;
        for (signal, bodies) in [("body_entered", &all - &before), ("body_exited", &all - &now)] {
            let nodes = bodies.into_iter().filter_map(|id| self.stage.node(id.into()));
            pending.extend(nodes.map(|node| Pending {
                from: actor.clone(),
                signal,
                arguments: vec![node.to_variant()],
            }));
        }
        if now != before {
            actor.change(|record| record.touching = now.into_iter().collect());
        }
        Ok(())
    }

    fn hit(&self, from: Rc<Actor>, event: Event, other: Party) -> Option<Pending> {
        // The event's normal points from `a` to `b`, and Godot's out of the other body.
        let normal = direction(if other == event.a { event.normal } else { -event.normal });
        let (point, speed) = (self.units().on_screen(event.point), self.units().pixels(event.speed));
        let arguments = vec![
            self.stage.node(other.body_tag)?.to_variant(),
            point.to_variant(),
            normal.to_variant(),
            speed.to_variant(),
        ];
        Some(Pending { from, signal: "hit", arguments })
    }

    fn projectile_hit(&self, event: ProjectileEvent) -> Option<Pending> {
        let mut details = self.describe_hit(event.hit?);
        let shooter = event.owner.and_then(|owner| {
            self.stage.cast.borrow().iter().find(|actor| actor.record().body == Some(owner)).cloned()
        });
        details.set("shooter", &shooter.map(|actor| actor.node.clone()).to_variant());
        details.set("velocity", self.units().on_screen(event.velocity));
        details.set("kind", event.kind);
        details.set("data", event.word);
        Some(Pending { from: self.stage.actor(0)?, signal: "projectile_hit", arguments: vec![details.to_variant()] })
    }

    /// With the keys of Godot's own `intersect_ray`.
    pub fn describe_hit(&self, hit: tickback::Hit) -> VarDictionary {
        vdict! {
            "collider" => &self.stage.node(hit.target.shape_tag).to_variant(),
            "position" => self.units().on_screen(hit.point),
            "normal" => direction(hit.normal),
            "distance" => self.units().pixels(hit.distance),
        }
    }
}
