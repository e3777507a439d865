//! The history in portable bytes: what is written, and the checks on what is read.

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use super::{FormerShape, History, Pose};
use crate::physics::model::limits::check_position;
use crate::physics::model::shape_record::ShapeRecord;
use crate::{Angle, BodyId, BodyKind, Error, Party, Shape, Vec2};

#[derive(Serialize, Deserialize)]
pub(crate) struct PoseImage {
    body: BodyId,
    position: Vec2,
    angle: Angle,
    teleports: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FormerImage {
    until: u64,
    party: Party,
    shape: Shape,
}

impl History<'_> {
    /// Each step that has poses, with them, oldest first.
    pub(crate) fn row_images(
        &self,
        now: u64,
    ) -> impl Iterator<Item = (u64, impl Iterator<Item = PoseImage> + Clone)> + Clone {
        let image = |index: u32| {
            let pose @ Pose { position, angle, teleports, .. } = self.poses[index];
            PoseImage { body: pose.body(), position, angle, teleports }
        };
        let steps = (now.saturating_sub(self.window.into())..=now).take_while(|_| self.width > 0);
        steps.filter_map(move |step| {
            let place = self.place_of(step);
            let (first, len) = (place * self.width, self.rows[place].len as u32);
            (len > 0).then(|| (step, (first..first + len).map(image)))
        })
    }

    pub(crate) fn former_images(&self) -> impl Iterator<Item = FormerImage> + Clone {
        self.formers.iter_from(0).map(|former| FormerImage {
            until: former.until,
            party: former.party.into(),
            shape: former.shape.to_def(),
        })
    }

    pub(crate) fn begin_load(&mut self) {
        self.members.truncate(0);
        self.forget_past();
    }

    /// Refuses a step that a world at step `now` could not hold.
    fn check_step(&self, now: u64, step: u64) -> Result<(), Error> {
        match now.checked_sub(step) {
            None => Err(Error::Damaged("the history runs ahead of the world")),
            Some(age) if age > u64::from(self.window) => {
                Err(Error::Full { what: "steps of history", capacity: self.window })
            }
            Some(_) => Ok(()),
        }
    }

    /// Loads the `len` poses of `step`, which has none yet.
    pub(crate) fn load_row(
        &mut self,
        now: u64,
        step: u64,
        len: u32,
        mut read: impl FnMut() -> Result<PoseImage, Error>,
    ) -> Result<(), Error> {
        if len == 0 {
            return Err(Error::Damaged("a step of the history has no poses"));
        }
        if len > self.limit {
            return Err(Error::Full { what: "rewindable bodies", capacity: self.limit });
        }
        self.check_step(now, step)?;
        self.widen(len);
        let mut last = None;
        for column in 0..len {
            let PoseImage { body, position, angle, teleports } = read()?;
            if last.replace(body.index) >= Some(body.index) {
                return Err(Error::Damaged("the poses of a step are out of order"));
            }
            check_position(position)?;
            self.write_pose(step, column, Pose { position, body: body.to_bits(), angle, teleports });
        }
        self.close_row(step, len);
        Ok(())
    }

    pub(crate) fn load_former(&mut self, now: u64, image: FormerImage) -> Result<(), Error> {
        let FormerImage { until, party, shape } = image;
        self.check_step(now, until)?;
        if self.formers.len().checked_sub(1).is_some_and(|last| self.formers[last].until > until) {
            return Err(Error::Damaged("the former shapes are out of order"));
        }
        let shape = ShapeRecord { links: Zeroable::zeroed(), ..shape.to_record(BodyKind::Static)? };
        if self.limit == 0 {
            return Err(Error::Full { what: "rewindable bodies", capacity: 0 });
        }
        // Only a history that has had a body expires its shapes, and this may be all that is left of one.
        self.widen(1);
        self.formers.check_room(self.formers.len() + 1)?;
        self.formers.push(FormerShape { until, party: party.into(), shape });
        Ok(())
    }
}
