//! Refusing a value while its place in the file is still known.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer};

/// Reads an `F` and passes it to `check`, for a game's own `Deserialize` impls. It reads as a newtype around `F`.
///
/// A refusal is raised while the format is still at that value, so a TOML error gives its line. One from serde's
/// `try_from` gives the line of whatever holds the value.
pub fn deserialize_checked<'de, D: Deserializer<'de>, F: Deserialize<'de>, T, E: fmt::Display>(
    deserializer: D,
    check: impl FnOnce(F) -> Result<T, E>,
) -> Result<T, D::Error> {
    deserializer.deserialize_newtype_struct("Checked", Checked(check, PhantomData))
}

struct Checked<F, C>(C, PhantomData<F>);

impl<'de, F: Deserialize<'de>, T, E: fmt::Display, C: FnOnce(F) -> Result<T, E>> de::Visitor<'de> for Checked<F, C> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a newtype")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        self.0(F::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
