//! Reads GDScript for calls that would desync. It needs nothing from Godot, so the fuzzer includes it by path.
//!
//! The *rules* are the callbacks of a tick, and every function that they mention by name, in any of the scripts. So a
//! `_process` may use `sin` freely. Types are not followed, so it can both miss a call and blame the wrong function.

mod hazards;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use words::{Block, Word, blocks};

/// A line that holds this is not checked.
pub const EXCUSE: &str = "tickback: ignore";

pub struct Script {
    pub path: String,
    pub source: String,
    /// Its variables that are state. Their first values are rules too.
    pub state: Vec<String>,
    /// Whether it is on a body, whose `rotation` is not exact.
    pub is_on_body: bool,
}

/// One line for each finding, such as `res://player.gd:12: randf differs between machines; use Tickback.randf`.
///
/// `callbacks` are the functions that the engine calls in a tick.
pub fn lint(scripts: &[&Script], callbacks: &BTreeSet<String>) -> Vec<String> {
    let all: Vec<Vec<Block>> = scripts.iter().map(|script| blocks(&script.source)).collect();
    let mut functions: BTreeMap<&str, Vec<(usize, &Block)>> = BTreeMap::new();
    let mut queue = Vec::new();
    for (index, blocks) in all.iter().enumerate() {
        let state: BTreeSet<_> = scripts[index].state.iter().map(String::as_str).collect();
        for block in blocks {
            if block.is_function {
                functions.entry(block.name).or_default().push((index, block));
            } else if state.contains(block.name) {
                queue.push((index, block));
            }
        }
    }
    let own: BTreeSet<_> =
        functions.iter().flat_map(|(&name, all)| all.iter().map(move |&(index, _)| (index, name))).collect();
    queue.extend(callbacks.iter().filter_map(|name| functions.remove(name.as_str())).flatten());

    let excused: Vec<BTreeSet<usize>> = scripts.iter().copied().map(excused_lines).collect();
    let mut findings = BTreeSet::new();
    while let Some((index, block)) = queue.pop() {
        for word in block.words.iter().filter(|word| word.owner != Some("Tickback")) {
            // A function of the script's own hides Godot's.
            let is_own = word.owner.is_none() && own.contains(&(index, word.text));
            if let Some(advice) = hazards::advice(word, scripts[index].is_on_body)
                && !is_own
                && !excused[index].contains(&word.line)
            {
                findings.insert((&scripts[index].path, word.line, advice));
            }
            queue.extend(callees(word, &mut functions));
        }
    }
    findings.into_iter().map(|(path, line, advice)| format!("{path}:{line}: {advice}")).collect()
}

/// Takes them out of `functions`, so that each is read once.
fn callees<'a, T>(word: &Word<'a>, functions: &mut BTreeMap<&'a str, Vec<T>>) -> Vec<T> {
    if word.is_call { functions.remove(word.text).unwrap_or_default() } else { Vec::new() }
}

fn excused_lines(script: &Script) -> BTreeSet<usize> {
    (1..).zip(script.source.lines()).filter(|(_, line)| line.contains(EXCUSE)).map(|(number, _)| number).collect()
}
