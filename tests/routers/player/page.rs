//! The player as a WebAssembly module. It reports to the console.

mod player;

use std::error::Error;
use std::time::Duration;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn info(line: &str);
    #[wasm_bindgen(js_namespace = console)]
    fn error(line: &str);
}

#[wasm_bindgen]
pub struct Player(player::Player);

#[wasm_bindgen]
impl Player {
    #[wasm_bindgen(constructor)]
    pub fn new(orders: &str) -> Result<Self, JsError> {
        std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
        player::Player::new(orders, info).map(Self).map_err(to_js)
    }

    pub fn update(&mut self, time_ms: f64) -> Result<bool, JsError> {
        self.0.update(Duration::from_secs_f64(time_ms / 1000.0)).map_err(to_js)
    }
}

fn to_js(error: Box<dyn Error>) -> JsError {
    JsError::new(&error.to_string())
}
