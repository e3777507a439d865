//! Splits GDScript into its functions and variables, and those into words, leaving out comments and strings.

/// An identifier, a keyword, or the operator `**`.
pub struct Word<'a> {
    pub text: &'a str,
    pub line: usize,
    /// After a dot, the word before that; it is empty if something else stood there.
    pub owner: Option<&'a str>,
    pub is_call: bool,
    /// How many brackets are open around it.
    pub depth: usize,
}

/// A function, or a variable with its first value.
pub struct Block<'a> {
    pub name: &'a str,
    pub is_function: bool,
    pub words: Vec<Word<'a>>,
}

struct Token<'a> {
    text: &'a str,
    line: usize,
    depth: usize,
    /// For the first token of a statement, its column.
    indent: Option<usize>,
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The length of the string that `rest` starts with.
fn string_len(rest: &str) -> usize {
    let triple = ["\"\"\"", "'''"].into_iter().find(|quotes| rest.starts_with(quotes));
    let quotes = triple.unwrap_or(&rest[..1]).as_bytes();
    let mut at = quotes.len();
    while let Some(tail @ [next, ..]) = rest.as_bytes().get(at..) {
        if tail.starts_with(quotes) {
            return at + quotes.len();
        }
        at += if *next == b'\\' { 2 } else { 1 };
    }
    rest.len()
}

fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start_matches('\u{feff}'));
    let (mut line, mut indent, mut brackets) = (1, Some(0), 0_usize);
    while let Some(first) = rest.chars().next() {
        let len = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => string_len(rest),
            // A line that is continued.
            '\\' => rest.len() - rest[1..].trim_start().len(),
            '*' if rest.starts_with("**") => 2,
            // A node path, which may hold any word.
            '$' => rest[1..].find(|next| !is_word(next) && next != '/').map_or(rest.len(), |len| len + 1),
            _ if is_word(first) => rest.find(|next| !is_word(next)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let text;
        (text, rest) = rest.split_at(len);
        match first {
            '\n' => indent = (brackets == 0).then_some(0),
            '#' | '\\' => {}
            _ if first.is_whitespace() => indent = indent.map(|column| column + 1),
            _ => tokens.push(Token { text, line, depth: brackets, indent: indent.take() }),
        }
        brackets = (brackets + usize::from("([{".contains(first))).saturating_sub(usize::from(")]}".contains(first)));
        line += text.matches('\n').count();
    }
    tokens
}

pub fn blocks(source: &str) -> Vec<Block<'_>> {
    let tokens = tokens(source);
    let text = |index: Option<usize>| index.and_then(|index| tokens.get(index)).map_or("", |token| token.text);
    let mut blocks: Vec<Block> = Vec::new();
    // The column of the present statement, and that of the open block's first.
    let (mut column, mut open) = (0, None);
    for (index, token) in tokens.iter().enumerate() {
        if let Some(indent) = token.indent {
            column = indent;
            open = open.filter(|&start| indent > start);
        }
        let (before, after) = (text(index.checked_sub(1)), text(Some(index + 1)));
        if open.is_none() && matches!(token.text, "func" | "var") {
            blocks.push(Block { name: after, is_function: token.text == "func", words: Vec::new() });
            open = Some(column);
        } else if let (Some(_), Some(block)) = (open, blocks.last_mut())
            && (token.text.starts_with(is_word) || token.text == "**")
            && !matches!(before, "func" | "var")
        {
            let owner = (before == ".").then(|| text(index.checked_sub(2)));
            let owner =
                owner.filter(|&owner| owner != "self").map(|owner| if owner.starts_with(is_word) { owner } else { "" });
            block.words.push(Word {
                text: token.text,
                line: token.line,
                owner,
                depth: token.depth,
                is_call: after == "(",
            });
        }
    }
    blocks
}
