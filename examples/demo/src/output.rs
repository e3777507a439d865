//! Printing that survives a closed pipe, on which `println!` panics.

use std::fmt::Arguments;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

/// The first error on standard output. Nothing is printed after it.
static ERROR: OnceLock<io::Error> = OnceLock::new();

/// Prints a line to standard output.
macro_rules! say {
    ($($line:tt)*) => { $crate::output::write_line(format_args!($($line)*)) };
}

/// Prints a line to standard error. If that fails, there is nowhere left to say so.
macro_rules! complain {
    ($($line:tt)*) => { _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($line)*))) };
}

pub(crate) use {complain, say};

pub(crate) fn write_line(line: Arguments) {
    if !has_failed()
        && let Err(error) = writeln!(io::stdout(), "{line}")
    {
        ERROR.get_or_init(|| error);
    }
}

/// Whether what is printed no longer gets anywhere.
pub(crate) fn has_failed() -> bool {
    ERROR.get().is_some()
}

/// Why output was lost, unless it is only that the reader has seen enough, as `head` does.
pub(crate) fn fault() -> Option<&'static io::Error> {
    ERROR.get().filter(|error| error.kind() != ErrorKind::BrokenPipe)
}
