//! A tile layer's cells, in each of Tiled's encodings.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use roxmltree::Node;
use ruzstd::decoding::StreamingDecoder;

use super::xml::{Element, number};
use crate::budget::{Budget, pixels};
use crate::drawing::Layer;
use crate::error::{Result, invalid, unsupported};

pub(super) fn read(node: Node, layer: &mut Layer, budget: &Budget) -> Result<()> {
    let data = node.elements("data").next().ok_or_else(|| invalid("it has no <data>"))?;
    let map = node.document().root_element();
    let mut add = |block: Node, content: Node, corner: [i32; 2]| {
        let side = |name| block.parsed::<u32>(name)?.ok_or_else(|| invalid(format_args!("it has no {name}")));
        let (width, height) = (side("width")?, side("height")?);
        let count = u64::from(width) * u64::from(height);
        budget.cells.spend(count)?;
        let keys = decode(data, content, count)?;
        if keys.len() as u64 != count {
            let found = if keys.len() as u64 > count { "more".into() } else { keys.len().to_string() };
            return Err(invalid(format_args!("{width} x {height} cells are declared, but the data has {found}")));
        }
        layer.add_cells(corner, width, &keys, budget)
    };
    if map.word("infinite") != "1" && data.elements("chunk").next().is_none() {
        return add(node, data, [0, 0]);
    }
    for chunk in data.elements("chunk") {
        // The limit on pixels keeps the far corner of a chunk within an `i32`.
        let at = |name| Ok(pixels(chunk.parsed::<i32>(name)?.unwrap_or(0))?.floor_to_int());
        add(chunk, chunk, [at("x")?, at("y")?])?;
    }
    let has_loose_cells = data.elements("tile").next().is_some() || !text(data).trim().is_empty();
    if has_loose_cells { add(node, data, [0, 0]) } else { Ok(()) }
}

/// A comment may split the text in two.
fn text(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}

/// Stops soon after `count` cells, however many there are.
fn decode(data: Node, content: Node, count: u64) -> Result<Vec<u32>> {
    let most = count as usize + 1;
    match data.word("encoding") {
        "" => content.elements("tile").take(most).map(|tile| Ok(tile.parsed("gid")?.unwrap_or(0))).collect(),
        "csv" => text(content).trim().split_terminator(',').take(most).map(number).collect(),
        "base64" => {
            let letters: String = text(content).split_ascii_whitespace().collect();
            let packed =
                BASE64_STANDARD.decode(letters).map_err(|error| invalid(format_args!("bad base64: {error}")))?;
            let bytes = inflate(&packed, data.word("compression"), 4 * most as u64)?;
            match bytes.as_chunks() {
                (cells, []) => Ok(cells.iter().copied().map(u32::from_le_bytes).collect()),
                _ => Err(invalid("the data ends in the middle of a cell")),
            }
        }
        other => Err(unsupported(format_args!("the encoding {other:?} is not csv or base64"))),
    }
}

fn inflate(packed: &[u8], compression: &str, limit: u64) -> Result<Vec<u8>> {
    let damaged = |error: &dyn std::error::Error| invalid(format_args!("bad {compression} data: {error}"));
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "zlib" => Box::new(ZlibDecoder::new(packed)),
        "gzip" => Box::new(GzDecoder::new(packed)),
        "zstd" => Box::new(StreamingDecoder::new(packed).map_err(|error| damaged(&error))?),
        other => return Err(unsupported(format_args!("the compression {other:?} is not zlib, gzip or zstd"))),
    };
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    Ok(bytes)
}
