//! An argument that may be left out. The binding allows neither `Variant` nor an object to have a default.

use godot::meta::shape::GodotShape;
use godot::meta::{GodotImmutable, conv::ByValue};
use godot::prelude::*;

use tickback_hosting::{Fallible, Fault};

#[derive(Clone, Debug, Default)]
pub struct Optional(pub Variant);

impl Optional {
    pub fn node(&self) -> Fallible<Option<Gd<Node>>> {
        self.0.try_to().map_err(|_| Fault(format!("it takes a node or null there, not {}", self.0)))
    }
}

impl GodotConvert for Optional {
    type Via = Variant;

    fn godot_shape() -> GodotShape {
        Variant::godot_shape()
    }
}

impl ToGodot for Optional {
    type Pass = ByValue;

    fn to_godot(&self) -> Variant {
        self.0.clone()
    }
}

impl FromGodot for Optional {
    fn try_from_godot(variant: Variant) -> Result<Self, ConvertError> {
        Ok(Self(variant))
    }
}

#[expect(unsafe_code, reason = "the binding's promise that a default is never changed")]
// SAFETY: the trait is used only for default values, and each of those is made null here, which shares nothing.
unsafe impl GodotImmutable for Optional {
    fn into_runtime_immutable(self) -> Self {
        Self::default()
    }
}
