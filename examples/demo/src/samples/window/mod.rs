//! The gallery's window, which shows either the list or one sample.

mod list;
mod picture;
mod player;
mod widgets;

use anyhow::Result;

use super::catalogue::{self, Sample};
use crate::Verdict;
use crate::play::window;
pub(crate) use picture::draw_shape;
use player::{Player, Request};

pub(super) fn open(chosen: Option<&'static Sample>) -> Result<Verdict> {
    let samples = catalogue::all();
    let mut selected = samples.iter().position(|sample| Some(sample.name) == chosen.map(|it| it.name)).unwrap_or(0);
    let mut player = chosen.map(Player::new).transpose()?;
    window::open("Tickback samples".into(), async move {
        while window::next_picture().await {
            let request = match &mut player {
                Some(player) => player.show()?,
                None => list::show(&mut selected).then_some(Request::Open(0)),
            };
            match request {
                Some(Request::Open(offset)) => {
                    selected = (selected as isize + offset).rem_euclid(samples.len() as isize) as usize;
                    player = Some(Player::new(samples[selected])?);
                }
                Some(Request::List) => player = None,
                None => {}
            }
        }
        Ok(Verdict::Passed)
    })
}
