//! Typed attributes of XML elements.

use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};
use tickback::{Fx, Vec2};

use crate::ImportErrorKind::TooLarge;
use crate::budget::pixels;
use crate::error::{Result, invalid, unsupported, within};

/// The parser compares each attribute of an element with all before it. Tiled writes fewer than 30.
const MAX_ATTRIBUTES: usize = 256;

/// Parses a file whose root must be `root`.
pub(super) fn parse<'a>(text: &'a str, root: &str) -> Result<Document<'a>> {
    if text.starts_with('{') {
        return Err(unsupported(format_args!("this {root} is JSON; save it from Tiled as XML")));
    }
    // Old versions of Tiled write a DOCTYPE. None declares entities, which could expand to any size.
    if text.contains("<!ENTITY") {
        return Err(unsupported("it declares XML entities"));
    }
    if text.split('<').any(|tag| attribute_count(tag) > MAX_ATTRIBUTES) {
        return Err(TooLarge.error(format_args!("an element has more than {MAX_ATTRIBUTES} attributes")));
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|error| invalid(format_args!("bad XML: {error}")))?;
    match document.root_element().tag_name().name() {
        name if name == root => Ok(document),
        name => Err(invalid(format_args!("it holds a <{name}>, where a Tiled <{root}> was expected"))),
    }
}

/// Counts the quoted values in the text after a `<`, up to the end of the tag. No value can hold a `<`.
fn attribute_count(tag: &str) -> usize {
    if tag.starts_with(['!', '?']) {
        return 0;
    }
    let (mut count, mut quote) = (0, None);
    for byte in tag.bytes() {
        match (quote, byte) {
            (None, b'>') => break,
            (None, b'"' | b'\'') => (count, quote) = (count + 1, Some(byte)),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    count
}

pub(super) trait Element<'a>: Sized {
    fn elements(self, name: &'static str) -> impl Iterator<Item = Self>;

    /// The attribute, or an empty string.
    fn word(self, name: &str) -> &'a str;

    fn parsed<T: FromStr>(self, name: &str) -> Result<Option<T>>;

    /// Two attributes in pixels.
    fn pair(self, x: &str, y: &str, default: Vec2) -> Result<Vec2>;
}

impl<'a> Element<'a> for Node<'a, '_> {
    fn elements(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.has_tag_name(name))
    }

    fn word(self, name: &str) -> &'a str {
        self.attribute(name).unwrap_or("")
    }

    fn parsed<T: FromStr>(self, name: &str) -> Result<Option<T>> {
        self.attribute(name).map(|text| within(name, || number(text))).transpose()
    }

    fn pair(self, x: &str, y: &str, default: Vec2) -> Result<Vec2> {
        let read = |name, default| self.attribute(name).map_or(Ok(default), |text| within(name, || length(text)));
        Ok(Vec2::new(read(x, default.x)?, read(y, default.y)?))
    }
}

pub(super) fn number<T: FromStr>(text: &str) -> Result<T> {
    text.trim().parse().map_err(|_| {
        invalid(format_args!("\"{:.40}\" is not a valid number here", text.trim().escape_debug().to_string()))
    })
}

/// Tiled writes exponents, as in `1.42109e-14`. Rust rounds a decimal to the nearest double, on every machine.
pub(super) fn length(text: &str) -> Result<Fx> {
    pixels(number::<f64>(text)?)
}
