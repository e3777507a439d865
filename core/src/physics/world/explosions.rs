//! Setting off an explosion.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use crate::physics::query::Scene;
use crate::{Blast, BodyMut, Error, Explosion, World};

impl World<'_> {
    /// Pushes the dynamic bodies that an explosion reaches, at once, and wakes them.
    pub fn explode(&mut self, explosion: Explosion) -> Result<(), Error> {
        self.explode_with(explosion, |_| ())
    }

    /// As [`explode`](Self::explode), and reports each dynamic or kinematic body that it reaches, in order of index.
    pub fn explode_with(&mut self, explosion: Explosion, mut report: impl FnMut(Blast)) -> Result<(), Error> {
        let explosion = self.scene().place_explosion(explosion)?;
        let scene = Scene { state: &self.state, broad_phase: &self.broad_phase };
        scene.for_each_body_near(&explosion, &mut |body| self.blasted.set(body, true));
        let mut cursor = 0;
        while let Some(index) = self.blasted.take_next(&mut cursor) {
            if let Some(blast) = self.scene().blast(&explosion, index) {
                BodyMut { world: self, index }.kick(blast.impulse, blast.angular_impulse);
                report(blast);
            }
        }
        Ok(())
    }

    /// What [`explode_with`](Self::explode_with) would report. It changes nothing.
    #[cfg(feature = "alloc")]
    pub fn blasts_vec(&self, explosion: Explosion) -> Result<Vec<Blast>, Error> {
        let (explosion, mut bodies) = (self.scene().place_explosion(explosion)?, Vec::new());
        self.scene().for_each_body_near(&explosion, &mut |body| bodies.push(body));
        bodies.sort_unstable();
        bodies.dedup();
        Ok(bodies.into_iter().filter_map(|body| self.scene().blast(&explosion, body)).collect())
    }
}
