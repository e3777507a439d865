//! Which shapes a query sees.

use serde::{Deserialize, Serialize};

use super::Scene;
use crate::BodyId;
use crate::physics::model::shape_record::{ONE_WAY, SENSOR};

/// Which shapes a query sees. In a text format, any field may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    mask: u32,
    excluded: Option<BodyId>,
    sensors: bool,
    one_way: bool,
}

impl Filter {
    /// Sees every shape that is in some layer and is not a sensor.
    pub const fn new() -> Self {
        Self { mask: u32::MAX, excluded: None, sensors: false, one_way: true }
    }

    /// Sees only shapes that are in one of these layers. The shapes' own masks play no part.
    pub const fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Does not see one body, such as the one that asks.
    pub const fn excluding(self, body: BodyId) -> Self {
        Self { excluded: Some(body), ..self }
    }

    /// Sees sensors too.
    pub const fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Does not see one-way shapes, which a query otherwise meets from every side.
    pub const fn without_one_way(self) -> Self {
        Self { one_way: false, ..self }
    }

    /// The layers that it sees.
    #[inline(always)]
    pub(crate) fn layers(&self) -> u32 {
        self.mask
    }

    #[inline(always)]
    pub(crate) fn sees(&self, scene: &Scene<'_>, shape: u32) -> bool {
        let proxy = scene.proxy(shape);
        // The index first, so that the generation is seldom read.
        let is_excluded = |body: BodyId| body.index == proxy.body && body == scene.state.body_id(proxy.body);
        self.admits_sort(proxy.layers, proxy.flags) && !self.excluded.is_some_and(is_excluded)
    }

    /// Whether it sees a shape with these layers and flags on `body`.
    pub(crate) fn admits(&self, layers: u32, flags: u32, body: BodyId) -> bool {
        self.admits_sort(layers, flags) && self.excluded != Some(body)
    }

    #[inline(always)]
    fn admits_sort(&self, layers: u32, flags: u32) -> bool {
        let hidden = if self.sensors { 0 } else { SENSOR } | if self.one_way { 0 } else { ONE_WAY };
        layers & self.mask != 0 && flags & hidden == 0
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::new()
    }
}
