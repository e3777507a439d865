//! The addon's one helper script, which lives as long as a match does.

use godot::classes::{GDScript, Os};
use godot::prelude::*;

use tickback_hosting::{Fallible, Fault};

pub struct Support {
    object: Gd<Object>,
    /// Keeps the object alive, and is what `OS` takes.
    logger: Variant,
    error: StringName,
}

impl Support {
    pub fn new() -> Self {
        let mut script = GDScript::new_gd();
        script.set_source_code(include_str!("support.gd"));
        script.reload();
        let logger = script.instantiate(&[]);
        Os::singleton().call("add_logger", std::slice::from_ref(&logger));
        Self { object: logger.to(), logger, error: "error".into() }
    }

    pub fn forget_errors(&self) {
        self.object.clone().set(&self.error, &"".to_variant());
    }

    /// Fails with the first script error since [`forget_errors`](Self::forget_errors).
    pub fn check_errors(&self) -> Fallible {
        let error = self.object.get(&self.error);
        if error.booleanize() { Err(Fault::new(error.to_string())) } else { Ok(()) }
    }

    /// A copy of an array or a dictionary with element types: a built-in type, a class and a script for each.
    pub fn typed(&self, collection: Variant, types: VarArray) -> Variant {
        let method = if collection.get_type() == VariantType::ARRAY { "typed_array" } else { "typed_dictionary" };
        self.object.clone().call(method, &[collection, types.to_variant()])
    }
}

impl Drop for Support {
    fn drop(&mut self) {
        Os::singleton().call("remove_logger", std::slice::from_ref(&self.logger));
    }
}
