//! Which shapes a query sees.

use serde::{Deserialize, Serialize};

use super::Scene;
use crate::BodyId;
use crate::physics::model::shape::{ONE_WAY, SENSOR};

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

    pub(crate) fn sees(&self, scene: &Scene<'_>, shape: u32) -> bool {
        let proxy = &scene.broad_phase.proxies[shape as usize];
        self.admits(proxy.layers, proxy.flags, scene.state.body_id(proxy.body))
    }

    /// Whether it sees a shape with these layers and flags on `body`.
    pub(crate) fn admits(&self, layers: u32, flags: u32, body: BodyId) -> bool {
        let hidden = if self.sensors { 0 } else { SENSOR } | if self.one_way { 0 } else { ONE_WAY };
        layers & self.mask != 0 && flags & hidden == 0 && self.excluded != Some(body)
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::new()
    }
}
