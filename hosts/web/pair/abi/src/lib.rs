//! Exports all of `tickback-ffi`. Building it here instead of in its own workspace shares the page's dependencies.

use tickback_ffi as _;
