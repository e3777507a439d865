//! Reads GDScript for calls that would desync. It needs nothing from Godot, so the fuzzer includes it by path.
//!
//! The *rules* are the callbacks of a tick, and every function that they call or signal by name, in any of the scripts. So a
//! `_process` may use `sin` freely. Types are not followed, so it can both miss a call and blame the wrong function.

mod hazards;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use hazards::Context;
use words::{Block, Word, blocks};

/// A line that holds this is not checked.
pub const EXCUSE: &str = "tickback: ignore";

/// Tickback's signals that are emitted in a tick.
pub const RULE_SIGNALS: [&str; 5] = ["body_entered", "body_exited", "hit", "broken", "projectile_hit"];

/// The names of the methods that are connected to each signal.
pub type Handlers = BTreeMap<String, BTreeSet<String>>;

pub struct Script {
    pub path: String,
    pub source: String,
    /// Its variables that are state. Their first values are rules too.
    pub state: Vec<String>,
    /// Whether it is on a body, whose `rotation` is not exact.
    pub is_on_body: bool,
}

impl Script {
    fn turns_a_plain_node(&self) -> bool {
        self.state.iter().any(|name| name.ends_with(":rotation") || name == "rotation" && !self.is_on_body)
    }
}

/// One line for each finding, such as `res://player.gd:12: randf differs between machines; use Tickback.randf`.
///
/// `connected` has the connections that were made in the editor.
pub fn lint(scripts: &[&Script], connected: &Handlers) -> Vec<String> {
    let all: Vec<Vec<Block>> = scripts.iter().map(|script| blocks(&script.source)).collect();
    let (mut unread, mut queue) = (Unread::default(), Vec::new());
    for (script, blocks) in all.iter().enumerate() {
        let state: BTreeSet<_> = scripts[script].state.iter().map(String::as_str).collect();
        for Block { name, is_function, words } in blocks {
            if *is_function {
                unread.functions.entry(name).or_default().push(Passage { script, words, is_handler: false });
            } else if state.contains(name) {
                queue.push(Passage { script, words, is_handler: false });
            }
            for (signal, words) in connections(words) {
                unread.handlers.entry(signal).or_default().push(Passage { script, words, is_handler: true });
            }
        }
    }
    let own: BTreeSet<_> =
        unread.functions.iter().flat_map(|(&name, all)| all.iter().map(move |one| (one.script, name))).collect();
    let starts = unread.function("_start");
    let first_words: BTreeSet<_> = starts.iter().map(|start| start.words.as_ptr()).collect();
    queue.extend(starts.into_iter().chain(unread.function("_tick")));
    queue.extend(RULE_SIGNALS.into_iter().flat_map(|signal| unread.signal(signal, connected)));

    let has_turning_child = scripts.iter().any(|script| script.turns_a_plain_node());
    let excused: Vec<BTreeSet<usize>> = scripts.iter().copied().map(excused_lines).collect();
    let mut findings = BTreeSet::new();
    while let Some(Passage { script, words, is_handler }) = queue.pop() {
        let may_connect = first_words.contains(&words.as_ptr()) || words.iter().any(|word| word.text == "spawn");
        let context = Context { is_on_body: scripts[script].is_on_body, has_turning_child, may_connect };
        for word in words.iter().filter(|word| word.owner != Some("Tickback")) {
            // A function of the script's own hides Godot's.
            let is_own = word.owner.is_none() && own.contains(&(script, word.text));
            if let Some(advice) = hazards::advice(word, context)
                && !is_own
                && !excused[script].contains(&word.line)
            {
                findings.insert((&scripts[script].path, word.line, advice));
            }
            if let (Some(signal), "emit") = (word.owner, word.text) {
                queue.extend(unread.signal(signal, connected));
            } else if word.is_call || is_handler {
                queue.extend(unread.function(word.text));
            }
        }
    }
    findings.into_iter().map(|(path, line, advice)| format!("{path}:{line}: {advice}")).collect()
}

/// A function's words, or the arguments of a `connect`, which may name a function without calling it.
struct Passage<'a> {
    script: usize,
    words: &'a [Word<'a>],
    is_handler: bool,
}

/// By name. Each is handed out once.
#[derive(Default)]
struct Unread<'a> {
    functions: BTreeMap<&'a str, Vec<Passage<'a>>>,
    handlers: BTreeMap<&'a str, Vec<Passage<'a>>>,
}

impl<'a> Unread<'a> {
    fn function(&mut self, name: &str) -> Vec<Passage<'a>> {
        self.functions.remove(name).unwrap_or_default()
    }

    fn signal(&mut self, name: &str, connected: &Handlers) -> Vec<Passage<'a>> {
        let handlers = self.handlers.remove(name).unwrap_or_default();
        connected.get(name).into_iter().flatten().flat_map(|method| self.function(method)).chain(handlers).collect()
    }
}

/// Each `signal.connect(...)`, with the words in its brackets. One within another is part of that.
fn connections<'a>(mut words: &'a [Word<'a>]) -> impl Iterator<Item = (&'a str, &'a [Word<'a>])> {
    std::iter::from_fn(move || {
        let start = words.iter().position(|word| word.text == "connect" && word.is_call)?;
        let (call, rest) = (&words[start], &words[start + 1..]);
        let arguments;
        (arguments, words) = rest.split_at(rest.iter().take_while(|word| word.depth > call.depth).count());
        Some((call.owner.unwrap_or_default(), arguments))
    })
}

fn excused_lines(script: &Script) -> BTreeSet<usize> {
    (1..).zip(script.source.lines()).filter(|(_, line)| line.contains(EXCUSE)).map(|(number, _)| number).collect()
}
