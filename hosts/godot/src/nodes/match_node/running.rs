//! What a match's node does on each picture. Scripts run here, so the node is never borrowed for long.

use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::object::ConnectFlags;
use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use tickback::EventStatus;
use tickback::view::Feel;
use tickback_net::LinkConditions;
use tickback_net::replay::create_file;
use tickback_online::OnlineSettings;

use super::{Driver, TickbackMatch};
use crate::nodes::overlay::Overlay;
use crate::pad::MAX_LOCAL_PLAYERS;
use crate::stage::{Scene, Stage, in_tick, with_turn};
use crate::state::Event;
use crate::support::Support;
use crate::variant::Converter;
use tickback_hosting::{Elapsed, News, Options, Output, Progress, Request, Setup};
use tickback_hosting::{Fallible, Fault};

/// Runs a script's call on the match. In a tick, a refusal stops the match.
pub(super) fn attempt<R: Default>(this: &Gd<TickbackMatch>, call: &str, act: impl FnOnce(&Driver) -> Fallible<R>) -> R {
    let driver = this.bind().driver.clone();
    act(&driver).unwrap_or_else(|fault| {
        if with_turn(|turn| turn.is_some()) {
            return in_tick(call, |_| Err(fault));
        }
        godot_error!("{call}: {fault}");
        R::default()
    })
}

/// Nothing is done before the next picture, so the caller may still connect signals, and the tree may still be busy.
pub(super) fn begin(this: Gd<TickbackMatch>, request: Fallible<Request>) {
    let options = this.bind().options();
    attempt(&this, "starting a match", |driver| {
        let tree = this.get_tree_or_null().filter(|_| !Engine::singleton().is_editor_hint());
        let mut tree = tree.ok_or_else(|| Fault::new("the match must be in the tree of a running game"))?;
        driver.begin(request.and_then(|request| Ok((request, options?))))?;
        if this.clone().bind_mut().last_update.replace(Instant::now()).is_none() {
            let id = this.instance_id();
            let update = Callable::from_linked_fn("TickbackMatch.update", &this, move |_| {
                Gd::try_from_instance_id(id).map(update).is_ok()
            });
            tree.connect_flags("process_frame", &update, ConnectFlags::REFERENCE_COUNTED);
        }
        Ok(())
    });
}

fn converter(this: &Gd<TickbackMatch>) -> Converter {
    Converter { root: this.clone().upcast(), support: Support::new() }
}

fn update(mut this: Gd<TickbackMatch>) {
    let now = Instant::now();
    let (driver, sends_pointer, last) = {
        let mut this = this.bind_mut();
        (this.driver.clone(), this.send_pointer, this.last_update.replace(now))
    };
    if !this.is_inside_tree() {
        return drop(driver.disconnect());
    }
    let scaled = Duration::try_from_secs_f64(this.get_process_delta_time()).ok().filter(|_| this.can_process());
    let elapsed = Elapsed { real: now - last.unwrap_or(now), scaled: scaled.unwrap_or_default() };
    let pointer = if sends_pointer { this.get_local_mouse_position() } else { Vector2::ZERO };
    let news = driver.update(elapsed, &|scene, player| scene.0.rules.actions.sample(player, pointer), |setup| {
        let rules = this.bind().rules()?;
        Stage::new(this.clone().upcast(), rules, setup.clone()).map(Scene)
    });
    if this.is_instance_valid() {
        show_overlay(&mut this, &driver);
    }
    // A handler may leave the match, or free it.
    let signals: Vec<_> =
        news.into_iter().filter_map(|news| this.is_instance_valid().then(|| signal(&this, &driver, news))).collect();
    for (name, arguments) in signals {
        if this.is_instance_valid() {
            this.emit_signal(name, &arguments);
        }
    }
}

fn show_overlay(this: &mut Gd<TickbackMatch>, driver: &Driver) {
    let (is_shown, scale) = (this.bind().show_overlay, this.bind().pixels_per_meter);
    let mut overlay = this.bind_mut().overlay.take();
    let shown = driver.with_mode(|mode| {
        if is_shown {
            overlay.get_or_insert_with(|| Overlay::new(this.upcast_mut())).show(
                mode.sim().frame(),
                mode.monitor(),
                scale,
            );
        }
        Ok(is_shown)
    });
    this.bind_mut().overlay = overlay.filter(|_| shown.unwrap_or(false));
}

fn signal(this: &Gd<TickbackMatch>, driver: &Driver, news: News<Event>) -> (&'static str, Vec<Variant>) {
    match news {
        News::RoomChanged => ("room_changed", Vec::new()),
        News::Loading(setup) => ("loading", vec![converter(this).write(&setup)]),
        News::Started => ("started", Vec::new()),
        News::Finished => ("finished", Vec::new()),
        News::Failed(message) => {
            godot_error!("Tickback: {message}");
            ("failed", vec![message.to_variant()])
        }
        News::Desynced(message) => {
            // A failure follows with the same words, unless a server repairs it.
            if driver.summary.borrow().progress != Progress::Failed {
                godot_warn!("Tickback: desync at {message}");
            }
            ("desynced", vec![message.to_variant()])
        }
        News::Warned(message) => {
            godot_warn!("Tickback: {message}");
            ("warned", vec![message.to_variant()])
        }
        News::SeatTaken(seat) => ("seat_taken", vec![(seat as i64).to_variant()]),
        News::SeatEmptied(seat) => ("seat_emptied", vec![(seat as i64).to_variant()]),
        News::Event(report) => {
            let name = match report.status {
                EventStatus::Predicted => "event_predicted",
                EventStatus::Confirmed => "event_confirmed",
                _ => "event_cancelled",
            };
            let data = driver.assets().map(|scene| scene.0.converter.write(&report.event.data)).unwrap_or_default();
            (name, vec![StringName::from(&*report.event.name).to_variant(), data, (report.id as i64).to_variant()])
        }
    }
}

impl TickbackMatch {
    pub(super) fn options(&self) -> Fallible<Options> {
        let (seats, local_players) = (self.seats as usize, self.local_players as usize);
        if !(1..=tickback::MAX_SEATS).contains(&seats) {
            return Err(Fault(format!("seats is {seats}, and must be from 1 to {}", tickback::MAX_SEATS)));
        } else if !(1..=MAX_LOCAL_PLAYERS.min(seats)).contains(&local_players) {
            return Err(Fault(format!(
                "local_players is {local_players}, and must be from 1 to {}",
                MAX_LOCAL_PLAYERS.min(seats)
            )));
        }
        let seconds = |name: &str, seconds: f64| {
            Duration::try_from_secs_f64(seconds).map_err(|error| Fault::from(error).at(name))
        };
        let project = ProjectSettings::singleton();
        let game = project.get_setting("application/config/name").to_string();
        let mut online = OnlineSettings::for_game(self.rooms_url.to_string().trim(), &game, &self.version.to_string());
        online.name = self.player_name.to_string();
        let link = LinkConditions::new()
            .round_trip(seconds("link_round_trip", self.link_round_trip / 1000.0)?)
            .loss(self.link_loss / 100.0);
        let setup = converter(&self.to_gd()).read(&self.setup.to_variant()).map_err(|fault| fault.at("setup"))?;
        let path = project.globalize_path(&self.record_path.strip_edges()).to_string();
        let is_recorded = !path.is_empty();
        let open = move || Ok(Box::new(create_file(&path).map_err(|error| Fault::from(error).at(&path))?.0) as Output);
        let fresh_seed = || std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
        Ok(Options {
            setup: Setup::pack(seats, setup),
            seed: if self.fixed_seed == 0 { fresh_seed() } else { self.fixed_seed as u64 },
            local_players,
            server_waits_for: self.server_waits_for as usize,
            input_delay: self.input_delay,
            feel: Feel::new().half_life(seconds("smoothing", self.smoothing)?),
            bad_link: self.simulate_bad_link.then_some(link),
            is_sync_test: self.sync_test,
            open_recording: is_recorded.then(|| Rc::new(open) as _),
            online,
        })
    }
}
