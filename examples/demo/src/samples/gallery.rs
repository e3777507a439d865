//! The one [`Game`] that plays every sample, and its input.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tickback::view::Visible;
use tickback::{Error, Fx, Game, Input, Simulation, Start, Stick, Tick, Vec2};

use super::catalogue::Sample;
use super::drag::Drag;
use super::pen::Pen;
use super::scene::{Controls, Scene};

/// The pointer is sent in steps of about 4 mm, which reach 128 m in 16 bits.
const POINTER_STEPS_PER_METRE: i32 = 256;

/// The mouse and keys on one tick. Dragging is part of it, so a drag rolls back like any other move.
#[derive(Clone, Copy, Default)]
pub(super) struct MouseAndKeys {
    pub(super) pointer: Vec2,
    pub(super) stick: Stick,
    pub(super) button: bool,
    pub(super) space: bool,
}

impl Input for MouseAndKeys {
    type Bytes = [u8; 6];

    fn to_bytes(self) -> [u8; 6] {
        let steps = |metres: Fx| (metres * POINTER_STEPS_PER_METRE).round_to_int().clamp(-32_767, 32_767) as i16;
        let ([x0, x1], [y0, y1]) = (steps(self.pointer.x).to_le_bytes(), steps(self.pointer.y).to_le_bytes());
        [x0, x1, y0, y1, self.stick.to_bits(), u8::from(self.button) | u8::from(self.space) << 1]
    }

    fn from_bytes([x0, x1, y0, y1, stick, buttons]: [u8; 6]) -> Self {
        let metres = |bytes| Fx::from_ratio(i16::from_le_bytes(bytes).into(), POINTER_STEPS_PER_METRE);
        Self {
            pointer: Vec2::new(metres([x0, x1]), metres([y0, y1])),
            stick: Stick::from_bits(stick),
            button: buttons & 1 != 0,
            space: buttons & 2 != 0,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Gallery {
    /// The sample's own state.
    scene: Vec<u8>,
    drag: Drag,
    space_was_down: bool,
    /// Why the sample stopped, if one of its calls was refused.
    fault: Option<String>,
}

impl Game for Gallery {
    const NAME: &'static str = "gallery";
    type Assets = &'static Sample;
    type Setup = ();
    type Input = MouseAndKeys;
    type Command = ();
    type Event = ();

    fn seats(_: &()) -> usize {
        2
    }

    fn start(_: &(), start: &mut Start<Self>) -> Result<Self, Error> {
        let drag = Drag::new(start.world)?;
        let scene = (start.assets.start)(start.world);
        let fault = scene.as_ref().err().map(|error| error.to_string());
        Ok(Self { scene: scene.unwrap_or_default(), drag, space_was_down: false, fault })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        if let (None, Some(input)) = (&self.fault, tick.input(0)) {
            self.fault = self.play(tick, input).err().map(|error| error.to_string());
        }
    }
}

impl Visible for Gallery {}

impl Gallery {
    /// The sample's own state.
    pub(super) fn scene<S: Scene>(&self) -> Result<S> {
        Ok(postcard::from_bytes(&self.scene)?)
    }

    fn play(&mut self, tick: &mut Tick<Self>, input: MouseAndKeys) -> Result<()> {
        self.drag.update(tick.world, input.button.then_some(input.pointer))?;
        let pressed = input.space && !self.space_was_down;
        self.space_was_down = input.space;
        let rival_stick = tick.input(1).unwrap_or_default().stick.to_vec2();
        let controls = Controls { pointer: input.pointer, stick: input.stick.to_vec2(), pressed, rival_stick };
        self.scene = (tick.assets.tick)(&self.scene, tick.world, controls)?;
        Ok(())
    }
}

/// What the sample adds to the picture of this frame, or why it has stopped.
pub(super) fn notes(sim: &Simulation<Gallery>) -> Result<Pen> {
    if let Some(fault) = &sim.game().fault {
        anyhow::bail!("{fault}");
    }
    let mut pen = Pen::default();
    (sim.assets().draw)(&sim.game().scene, sim.world(), &mut pen)?;
    Ok(pen)
}
