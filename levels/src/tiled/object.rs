//! Objects of every shape, with what they take from a template and a tile.

use std::path::Path;
use std::rc::Rc;

use roxmltree::Node;
use tickback::{Angle, Vec2};

use super::linked::Reader;
use super::properties;
use super::tileset::{TileRef, Tilesets};
use super::xml::{Element, length};
use crate::budget::Budget;
use crate::drawing::{Object, Piece, object_place};
use crate::error::{Result, invalid, unsupported, within};
use crate::files::resolve;
use crate::label::Label;
use crate::outline::{Bounds, Outline};

#[derive(Default)]
pub(super) struct TiledObject {
    label: Rc<Label>,
    /// What a template passes on. It has nothing of the tile, which an instance may replace.
    template_label: Rc<Label>,
    tile: Option<TileRef>,
    figure: Figure,
    position: Vec2,
    size: Vec2,
    angle: Angle,
}

#[derive(Clone, Default)]
enum Figure {
    #[default]
    Rect,
    Ellipse,
    Capsule,
    Point,
    Text,
    Polygon(Rc<[Vec2]>),
    Polyline(Rc<[Vec2]>),
}

impl Reader<'_> {
    pub(super) fn object(&mut self, node: Node, path: &Path, tilesets: &Tilesets) -> Result<TiledObject> {
        within(object_place(node.word("id"), node.word("name")).trim_end(), || {
            let template = node.attribute("template").map(|source| self.template(resolve(path, source)));
            let base = template.transpose()?.unwrap_or_default();
            let own_tile = node.parsed("gid")?.filter(|&gid| gid != 0).map(|gid| tilesets.find(gid)).transpose()?;
            let tile = own_tile.or_else(|| base.tile.clone());
            let bases: Vec<_> = tile.iter().map(|tile| &*tile.data.label).chain([&*base.template_label]).collect();
            let usual_size = tile.as_ref().filter(|_| base.size == Vec2::ZERO).map_or(base.size, |tile| tile.data.size);
            let degrees = node.attribute("rotation").map(|text| within("rotation", || length(text))).transpose()?;
            let is_template = node.parent().is_some_and(|parent| parent.has_tag_name("template"));
            let template_label = is_template.then(|| properties::label(node, &[&base.template_label], self.budget()));
            Ok(TiledObject {
                template_label: template_label.transpose()?.unwrap_or_default(),
                label: properties::label(node, &bases, self.budget())?,
                figure: figure(node)?.unwrap_or_else(|| base.figure.clone()),
                position: node.pair("x", "y", Vec2::ZERO)?,
                size: node.pair("width", "height", usual_size)?,
                angle: degrees.map_or(base.angle, Angle::from_degrees),
                tile,
            })
        })
    }
}

fn figure(object: Node) -> Result<Option<Figure>> {
    let is_figure = |node: &Node| node.is_element() && !["properties", "image"].contains(&node.tag_name().name());
    let Some(node) = object.children().find(is_figure) else { return Ok(None) };
    let point = |text: &str| {
        let (x, y) = text.split_once(',').ok_or_else(|| invalid("a point must be written as x,y"))?;
        Ok(Vec2::new(length(x)?, length(y)?))
    };
    let points = || node.word("points").split_whitespace().map(point).collect::<Result<_>>();
    Ok(Some(match node.tag_name().name() {
        "ellipse" => Figure::Ellipse,
        "capsule" => Figure::Capsule,
        "point" => Figure::Point,
        "text" => Figure::Text,
        "polygon" => Figure::Polygon(points()?),
        "polyline" => Figure::Polyline(points()?),
        other => return Err(unsupported(format_args!("the shape <{other}> is not known"))),
    }))
}

impl TiledObject {
    /// Tiled turns an object about its position.
    pub(super) fn place(self, id: &str, budget: &Budget) -> Result<Object> {
        let points: &[Vec2] = match &self.figure {
            Figure::Polygon(points) | Figure::Polyline(points) => points,
            _ => &[],
        };
        budget.copied_bytes.spend(2 * size_of_val(points))?;
        let corner = self.tile.as_ref().map_or(Vec2::ZERO, |tile| tile.object_corner(self.size));
        let bounds = Bounds::around(points.iter().copied()).unwrap_or(Bounds { min: corner, max: corner + self.size });
        let outline = match self.figure {
            Figure::Polygon(_) => Some(Outline::Polygon(points.into())),
            Figure::Polyline(_) => Some(Outline::Chain(points.into())),
            Figure::Point => None,
            _ if self.size == Vec2::ZERO => None,
            Figure::Ellipse => Some(Outline::ellipse(self.size)),
            Figure::Capsule => Some(Outline::capsule(self.size)),
            Figure::Rect | Figure::Text => Some(Outline::rect(self.size)),
        };
        let mut pieces =
            self.tile.as_ref().map_or(Ok(Vec::new()), |tile| tile.pieces(self.size, -self.size / 2, budget))?;
        let is_picture = pieces.is_empty() && (self.tile.is_some() || matches!(self.figure, Figure::Text));
        if pieces.is_empty() {
            let centered = outline.map(|outline| outline.moved(|point| point + corner - bounds.center()));
            pieces.extend(centered.map(|outline| Piece { label: None, outline }));
        }
        let in_layer = |point: Vec2| self.position + point.rotate(self.angle);
        Ok(Object {
            id: id.into(),
            is_picture,
            is_point: matches!(self.figure, Figure::Point),
            position: self.position,
            center: in_layer(bounds.center()),
            size: bounds.size(),
            angle: self.angle,
            points: points.iter().copied().map(in_layer).collect(),
            pieces,
            label: self.label,
        })
    }
}
