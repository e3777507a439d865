//! Opens and closes the window.

use std::{panic, process};

use anyhow::{Result, anyhow};
use macroquad::prelude::*;

use super::canvas::{BACKGROUND, load_font};
use crate::{Verdict, conclude};

/// Runs `body` in a window, and exits the process when it ends: on some systems the event loop never returns.
pub(crate) fn open(window_title: String, body: impl Future<Output = Result<Verdict>> + 'static) -> Result<Verdict> {
    // A panic is the only way in which macroquad reports that there is no display, or no OpenGL on it.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| {
        let cause = panic.payload_as_str().unwrap_or("unknown cause").replace('\n', " ");
        let error =
            anyhow!("a window needs a display with OpenGL, and none can be opened ({cause}); `match` needs none");
        process::exit(conclude(Err(error)).into());
    }));
    let conf = Conf {
        window_title,
        window_width: 1200,
        window_height: 720,
        high_dpi: true,
        sample_count: 4,
        ..Conf::default()
    };
    macroquad::Window::from_config(conf, async move {
        panic::set_hook(usual_hook);
        prevent_quit();
        load_font();
        process::exit(conclude(body.await).into());
    });
    Ok(Verdict::Passed)
}

/// Shows what has been drawn and starts a blank picture. Gives false once the player wants to leave.
pub(crate) async fn next_picture() -> bool {
    next_frame().await;
    clear_background(BACKGROUND);
    !is_quit_requested() && !is_key_pressed(KeyCode::Escape)
}
