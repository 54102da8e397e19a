//! The curve between linear light and the values that 8-bit pictures store, both from 0 to 1.

pub fn decode(stored: f32) -> f32 {
    if stored < 0.040_45 { stored / 12.92 } else { ((stored + 0.055) / 1.055).powf(2.4) }
}

pub fn encode(light: f32) -> f32 {
    if light < 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}
