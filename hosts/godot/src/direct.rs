//! The few calls that are made for every body on every tick, without the binding's look-up by name.
//!
//! That look-up and its checks took a third of a rollback. Godot keeps a method's hash valid in all later versions.
#![expect(unsafe_code, reason = "calls through Godot's C interface")]

use std::ptr;

use godot::classes::{CollisionObject2D, CollisionShape2D};
use godot::prelude::*;
use godot::sys::{self, interface_fn};

struct Method(sys::GDExtensionMethodBindPtr);

thread_local! {
    static GET_TRANSFORM: Method = Method::new("CanvasItem", "get_transform", 3_814_499_831);
    static SET_TRANSFORM: Method = Method::new("Node2D", "set_transform", 2_761_652_528);
    static GET_LAYER: Method = Method::new("CollisionObject2D", "get_collision_layer", 3_905_245_786);
    static GET_MASK: Method = Method::new("CollisionObject2D", "get_collision_mask", 3_905_245_786);
    static IS_DISABLED: Method = Method::new("CollisionShape2D", "is_disabled", 36_873_697);
}

/// Null once it has been freed.
fn pointer<T: GodotClass>(object: &Gd<T>) -> sys::GDExtensionObjectPtr {
    // SAFETY: a `Gd` exists only while the interface does, and Godot takes any id.
    unsafe { interface_fn!(object_get_instance_from_id)(object.instance_id_unchecked().to_i64() as u64) }
}

impl Method {
    fn new(class: &str, name: &str, hash: i64) -> Self {
        let (class, name) = (StringName::from(class), StringName::from(name));
        // SAFETY: both names outlive the call.
        let method = unsafe { interface_fn!(classdb_get_method_bind)(class.string_sys(), name.string_sys(), hash) };
        assert!(!method.is_null(), "this Godot has no {class}.{name}");
        Self(method)
    }

    /// A freed object gives the default.
    ///
    /// # Safety
    /// The method must be one of `T`'s, and take `arguments` and return an `R` as they lie in memory.
    unsafe fn call<T: GodotClass, R: Default>(&self, object: &Gd<T>, arguments: &[sys::GDExtensionConstTypePtr]) -> R {
        let (object, mut result) = (pointer(object), R::default());
        if !object.is_null() {
            // SAFETY: the object is alive, and the caller vouches for the types.
            unsafe {
                interface_fn!(object_method_bind_ptrcall)(self.0, object, arguments.as_ptr(), (&raw mut result).cast())
            };
        }
        result
    }
}

pub fn is_alive<T: GodotClass>(object: &Gd<T>) -> bool {
    !pointer(object).is_null()
}

pub fn transform(node: &Gd<Node2D>) -> Transform2D {
    // SAFETY: it takes nothing, and `Transform2D` has Godot's layout.
    GET_TRANSFORM.with(|method| unsafe { method.call(node, &[]) })
}

pub fn set_transform(node: &Gd<Node2D>, transform: Transform2D) {
    // SAFETY: it takes one `Transform2D`, which has Godot's layout, and returns nothing.
    SET_TRANSFORM.with(|method| unsafe { method.call(node, &[ptr::from_ref(&transform).cast()]) })
}

/// The collision layer and mask.
pub fn layers<T: Inherits<CollisionObject2D>>(node: &Gd<T>) -> [u32; 2] {
    // SAFETY: each takes nothing, and Godot returns every integer in 64 bits.
    [&GET_LAYER, &GET_MASK].map(|method| method.with(|method| unsafe { method.call::<T, i64>(node, &[]) } as u32))
}

pub fn is_disabled(shape: &Gd<CollisionShape2D>) -> bool {
    // SAFETY: it takes nothing, and Godot returns a boolean as one byte.
    IS_DISABLED.with(|method| unsafe { method.call::<_, u8>(shape, &[]) } != 0)
}
