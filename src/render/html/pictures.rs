//! Puts pictures into the page, as far as there is room.

use base64::{Engine, engine::general_purpose::STANDARD};
use minijinja::Value;

const MAX_BYTES: usize = 32 * 1024 * 1024;

#[derive(Default)]
pub struct PictureRoom {
    used: usize,
}

impl PictureRoom {
    pub fn embed(&mut self, png: Option<Vec<u8>>) -> Option<Value> {
        let png = png.filter(|png| self.used + png.len() <= MAX_BYTES)?;
        self.used += png.len();
        Some(Value::from_safe_string(STANDARD.encode(png)))
    }
}
