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

const SCENERY: &str =
    "background backdrop bg deco decor decoration decorative scenery shadow shading parallax sky air empty no non";
const ONE_WAY: &str = "oneway jumpthrough jumpthru semisolid";
const COLLISION: &str = "collision collider collide collidable solid physic";
const SENSOR: &str = "sensor trigger ladder water lava spike hazard";
const GROUND: &str = "ground wall floor ceiling platform terrain slope obstacle bound";
/// Passed over in looking for a name's last word.
const FILLER: &str = "layer tile object grid zone area top bottom left right";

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
    let last = words.split_whitespace().rfind(|word| !is_in(FILLER, word))?;
    let tests = [
        (has(SCENERY) || is_in(SCENERY, &folded), Meaning::Scenery),
        (ONE_WAY.split(' ').any(|word| folded.contains(word)), Meaning::OneWay),
        (is_in(SENSOR, last), Meaning::Sensor),
        (has(COLLISION), Meaning::Collision),
        (is_in(GROUND, last), Meaning::Ground),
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
