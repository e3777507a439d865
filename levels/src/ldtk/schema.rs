//! The parts of LDtk's JSON that the importer reads.
//!
//! The generated crates demand every field of one version, so they refuse files from the others. Here a field is optional
//! unless every version writes it.

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Project {
    pub(super) defs: Option<Definitions>,
    pub(super) default_grid_size: Option<u32>,
    pub(super) world_layout: Option<String>,
    #[serde(default)]
    pub(super) levels: Vec<Level>,
    #[serde(default)]
    pub(super) worlds: Vec<World>,
    /// Only in Tiled's JSON.
    pub(super) tiledversion: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub(super) identifier: String,
    pub(super) world_layout: Option<String>,
    pub(super) levels: Vec<Level>,
}

#[derive(Deserialize)]
pub(super) struct Definitions {
    #[serde(default)]
    pub(super) layers: Vec<LayerDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub(super) identifier: String,
    pub(super) int_grid_values: Vec<ValueDefinition>,
    pub(super) parallax_factor_x: f64,
    pub(super) parallax_factor_y: f64,
}

#[derive(Deserialize)]
pub(super) struct ValueDefinition {
    /// Early versions number the values by their order.
    pub(super) value: Option<u32>,
    pub(super) identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    pub(super) identifier: String,
    pub(super) px_wid: i32,
    pub(super) px_hei: i32,
    #[serde(default)]
    pub(super) world_x: i32,
    #[serde(default)]
    pub(super) world_y: i32,
    pub(super) external_rel_path: Option<String>,
    pub(super) layer_instances: Option<Vec<Layer>>,
    #[serde(default)]
    pub(super) field_instances: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(rename = "__type")]
    pub(super) kind: String,
    #[serde(rename = "__cWid")]
    pub(super) columns: u32,
    #[serde(rename = "__cHei")]
    pub(super) rows: u32,
    #[serde(rename = "__gridSize")]
    pub(super) grid_size: u32,
    #[serde(default, rename = "__pxTotalOffsetX")]
    pub(super) offset_x: i32,
    #[serde(default, rename = "__pxTotalOffsetY")]
    pub(super) offset_y: i32,
    pub(super) int_grid_csv: Option<Vec<u32>>,
    /// What came before `intGridCsv`.
    pub(super) int_grid: Option<Vec<SparseCell>>,
    #[serde(default)]
    pub(super) grid_tiles: Vec<Tile>,
    #[serde(default)]
    pub(super) auto_layer_tiles: Vec<Tile>,
    #[serde(default)]
    pub(super) entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseCell {
    pub(super) coord_id: u32,
    /// One less than the value.
    pub(super) v: i32,
}

#[derive(Deserialize)]
pub(super) struct Tile {
    pub(super) px: [i32; 2],
    #[serde(default)]
    pub(super) t: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entity {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(default)]
    pub(super) iid: String,
    pub(super) px: [f64; 2],
    #[serde(default, rename = "__pivot")]
    pub(super) pivot: [f64; 2],
    pub(super) width: Option<u32>,
    pub(super) height: Option<u32>,
    #[serde(default)]
    pub(super) field_instances: Vec<Field>,
}

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(rename = "__type")]
    pub(super) kind: String,
    #[serde(default, rename = "__value")]
    pub(super) value: Value,
}
