//! What the names that people give to layers, classes and values usually mean.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// Drawn only to be collided with.
    Collision,
    /// Solid, unless the map has a collision layer: it is then the picture of one, or the floor of a top-down game.
    Ground,
    OneWay,
    Sensor,
    Scenery,
}

const SCENERY: &str = "background backdrop bg deco decor decoration decorative scenery shading parallax";
/// Scenery only as the last word: a `sky_block` is a block.
const NOTHING: &str = "sky air empty shadow";
const NEGATION: &str = "no non not";
const ONE_WAY: &str = "oneway jumpthrough jumpthru semisolid";
const COLLISION: &str = "collision collider collide collidable solid physic";
const SENSOR: &str = "sensor trigger ladder water lava spike hazard";
const GROUND: &str = "ground wall floor ceiling platform terrain slope obstacle bound brick block";
/// Passed over in looking for a name's last word.
const FILLER: &str = "layer tile object grid zone area top bottom left right upper lower front north south east west";

/// A name as it is compared: in lower case, with no spaces, hyphens or underscores.
pub(crate) fn fold(name: &str) -> String {
    name.chars()
        .filter(|&letter| !letter.is_whitespace() && !"-_".contains(letter))
        .flat_map(char::to_lowercase)
        .collect()
}

pub(crate) fn meaning(name: &str) -> Option<Meaning> {
    let (words, folded) = (split(name), fold(name));
    let is_in = |list: &str, word: &str| list.split(' ').any(|it| it == word || Some(it) == word.strip_suffix('s'));
    let has = |list| words.split_whitespace().any(|word| is_in(list, word));
    // The last word says what a thing is: a `WallTorch` is no wall.
    let ends_in = |words: &str, list| {
        words.split_whitespace().rfind(|word| !is_in(FILLER, word)).is_some_and(|last| is_in(list, last))
    };
    let mut pairs = words.split_whitespace().zip(words.split_whitespace().skip(1));
    let is_negated = pairs.any(|(first, second)| is_in(NEGATION, first) && is_in(COLLISION, second));
    let before_brackets = split(name.split(['(', '[']).next().unwrap_or(name));
    let tests = [
        (is_negated || ends_in(&words, SCENERY) || ends_in(&words, NOTHING), Meaning::Scenery),
        (has(SCENERY) && !has(COLLISION) || is_in(SCENERY, &folded), Meaning::Scenery),
        (ONE_WAY.split(' ').any(|word| folded.contains(word)), Meaning::OneWay),
        (ends_in(&words, SENSOR) && !has("solid"), Meaning::Sensor),
        (has(COLLISION), Meaning::Collision),
        (ends_in(&words, GROUND) || ends_in(&before_brackets, GROUND), Meaning::Ground),
    ];
    tests.into_iter().find_map(|(holds, meaning)| holds.then_some(meaning))
}

/// The words of `snake_case`, `CamelCase` or plain text, in lower case and parted by spaces.
fn split(name: &str) -> String {
    let (mut words, mut before) = (String::new(), ' ');
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && before.is_ascii_lowercase() {
            words.push(' ');
        }
        words.push(if letter.is_ascii_alphabetic() || !letter.is_ascii() { letter.to_ascii_lowercase() } else { ' ' });
        before = letter;
    }
    words
}
