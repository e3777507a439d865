//! Reads a script's numbers, points and objects, and writes them.

use std::f64::consts::TAU;

use tickback::script::{Map, Value};
use tickback::{Angle, BodyId, Fx, JointId, Unit, Vec2};
use tickback_hosting::{Fallible, Fault};

/// An id's index has 20 bits. Its generation goes above those, so that the whole fits a script's number.
const INDEX_BITS: u32 = 20;

pub fn id_number(bits: u64) -> i64 {
    ((bits >> 32 << INDEX_BITS) | (bits & u64::from(u32::MAX))) as i64
}

pub fn id_bits(number: i64) -> u64 {
    (number as u64 >> INDEX_BITS << 32) | (number as u64 & ((1 << INDEX_BITS) - 1))
}

pub fn finite(number: f64) -> Fallible<Fx> {
    if number.is_finite() {
        Ok(Fx::from_f64(number))
    } else {
        Err(Fault(format!("it must be a finite number, not {number}")))
    }
}

pub fn angle(radians: f64) -> Fallible<Angle> {
    Ok(Angle::from_turns(finite(radians / TAU)?))
}

pub fn radians(angle: Angle) -> f64 {
    angle.to_turns().to_f64() * TAU
}

pub fn number(number: Fx) -> Value {
    number.to_f64().into()
}

pub fn point(point: Vec2) -> Value {
    Value::Vector { x: point.x.to_f64().into(), y: point.y.to_f64().into() }
}

pub fn list<T>(items: impl IntoIterator<Item = T>, write: impl FnMut(T) -> Value) -> Value {
    Value::List(items.into_iter().map(write).collect())
}

/// A value that a script has passed.
#[derive(Clone, Copy)]
pub struct Given<'v>(pub &'v Value);

impl<'v> Given<'v> {
    fn wrong<T>(self, wanted: &str) -> Fallible<T> {
        let found = match self.0 {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Float(_) => &self.float()?.to_string(),
            Value::Text(_) => "a string",
            Value::List(_) => "this array",
            _ if self.is_absent() => "undefined",
            _ => "this object",
        };
        Err(Fault(format!("it must be {wanted}, not {found}")))
    }

    /// Whether it is null or undefined.
    pub fn is_absent(self) -> bool {
        *self.0 == Value::Null || self.tagged("undefined").is_some()
    }

    pub fn present(self) -> Option<Self> {
        (!self.is_absent()).then_some(self)
    }

    fn tagged(self, name: &str) -> Option<Self> {
        let Value::Tagged { tag, value } = self.0 else { return None };
        matches!(&**tag, Value::Text(tag) if tag == name).then_some(Self(value))
    }

    pub fn float(self) -> Fallible<f64> {
        match *self.0 {
            Value::Int(number) => Ok(number as f64),
            Value::Float(number) => Ok(number.get()),
            _ => self.wrong("a number"),
        }
    }

    pub fn fx(self) -> Fallible<Fx> {
        finite(self.float()?)
    }

    pub fn angle(self) -> Fallible<Angle> {
        angle(self.float()?)
    }

    pub fn whole<T: TryFrom<i64>>(self) -> Fallible<T> {
        let number = if let Value::Int(number) = *self.0 { T::try_from(number).ok() } else { None };
        number.map_or_else(|| self.wrong("a whole number that is in range"), Ok)
    }

    pub fn whole_up_to(self, most: u8) -> Fallible<u8> {
        let number = self.whole().ok().filter(|&number| number <= most);
        number.map_or_else(|| self.wrong(&format!("a whole number from 0 to {most}")), Ok)
    }

    pub fn team(self) -> Fallible<u8> {
        self.whole_up_to(Unit::TEAMS - 1)
    }

    /// A script's `~` gives a negative number.
    pub fn layers(self) -> Fallible<u32> {
        self.whole::<i64>().map(|bits| bits as u32)
    }

    pub fn flag(self) -> Fallible<bool> {
        if let Value::Bool(flag) = *self.0 { Ok(flag) } else { self.wrong("true or false") }
    }

    pub fn text(self) -> Fallible<&'v str> {
        if let Value::Text(text) = self.0 { Ok(text) } else { self.wrong("a string") }
    }

    pub fn items(self) -> Fallible<impl Iterator<Item = Self>> {
        if let Value::List(items) = self.0 { Ok(items.iter().map(Self)) } else { self.wrong("an array") }
    }

    /// An argument of a call, which is null if it was left out.
    pub fn at(self, index: usize) -> Self {
        self.items().ok().and_then(|mut items| items.nth(index)).unwrap_or(Self(&Value::Null))
    }

    pub fn pair(self) -> Fallible<(Fx, Fx)> {
        if self.items()?.count() == 2 { Ok((self.at(0).fx()?, self.at(1).fx()?)) } else { self.wrong("two numbers") }
    }

    /// The fields of an object, without those that are undefined. Null has none.
    pub fn fields(self) -> Fallible<impl Iterator<Item = (&'v str, Self)>> {
        let entries = match self.0 {
            Value::Map(Map(entries)) => &entries[..],
            _ if self.is_absent() => &[],
            _ => return self.wrong("an object"),
        };
        let fields = entries.iter().filter_map(|(name, value)| Some((Self(name).text().ok()?, Self(value))));
        Ok(fields.filter(|(_, value)| value.tagged("undefined").is_none()))
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.fields().ok()?.find(|&(found, _)| found == name).map(|(_, value)| value)
    }

    /// Reads a field that must be there.
    pub fn need<T>(self, name: &str, read: impl FnOnce(Self) -> Fallible<T>) -> Fallible<T> {
        self.field(name).ok_or_else(|| Fault::new("it is missing")).and_then(read).map_err(|fault| fault.at(name))
    }

    /// Applies each field to `start`. `apply` gives `None` for a name that it does not know.
    pub fn fold<T>(self, start: T, mut apply: impl FnMut(T, &str, Self) -> Fallible<Option<T>>) -> Fallible<T> {
        self.fields()?.try_fold(start, |so_far, (name, value)| {
            apply(so_far, name, value)
                .map_err(|fault| fault.at(name))?
                .ok_or_else(|| Fault(format!("there is no option \"{name}\"")))
        })
    }

    pub fn point(self) -> Fallible<Vec2> {
        if !matches!(self.0, Value::Map(_)) {
            return self.wrong("{ x, y }");
        }
        Ok(Vec2::new(self.need("x", Self::fx)?, self.need("y", Self::fx)?))
    }

    pub fn points(self) -> Fallible<Vec<Vec2>> {
        self.items()?.map(Self::point).collect()
    }

    pub fn body(self) -> Fallible<BodyId> {
        self.tagged("Body")
            .map_or_else(|| self.wrong("a body"), |parts| Ok(BodyId::from_bits(id_bits(parts.at(0).whole()?))))
    }

    pub fn joint(self) -> Fallible<JointId> {
        self.tagged("Joint").map_or_else(|| self.wrong("a joint"), |id| Ok(JointId::from_bits(id_bits(id.whole()?))))
    }
}
