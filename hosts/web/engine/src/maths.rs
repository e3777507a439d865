//! Functions that browsers compute differently. As WebAssembly they give the same bits in all.

use wasm_bindgen::prelude::*;

/// The prefix keeps them apart from the C library's, which the linker also knows.
macro_rules! export {
    ($($name:ident = $function:ident($($argument:ident),*);)*) => {$(
        #[wasm_bindgen]
        pub fn $name($($argument: f64),*) -> f64 {
            libm::$function($($argument),*)
        }
    )*};
}

export! {
    exact_sin = sin(x);
    exact_cos = cos(x);
    exact_tan = tan(x);
    exact_asin = asin(x);
    exact_acos = acos(x);
    exact_atan = atan(x);
    exact_atan2 = atan2(y, x);
    exact_pow = pow(base, exponent);
    exact_exp = exp(x);
    exact_log = log(x);
    exact_hypot = hypot(x, y);
}
