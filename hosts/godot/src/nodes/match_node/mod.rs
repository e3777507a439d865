//! `TickbackMatch`: its properties, signals and methods. `running` has what it does on each picture, and `fog` what it
//! shows of the grid.

mod fog;
mod running;

use std::rc::Rc;
use std::time::Instant;

use godot::classes::FileAccess;
use godot::classes::notify::CanvasItemNotification;
use godot::prelude::*;

use super::overlay::{self, Overlay};
use crate::pad::Actions;
use crate::units::{Units, radians};
use running::{attempt, begin};
use tickback_hosting::{Fallible, Fault};
use tickback_hosting::{Progress, Request};

type Driver = tickback_hosting::Driver<crate::state::State>;

/// Plays all that is below it as one match: offline, by room code, under a server or from a replay.
///
/// Each script below it that has a `_tick(delta)` is called on every tick, in the order of the tree. The variables that it names
/// in `const STATE = [...]` are saved, rolled back and compared between machines. Rules reach the match through [Tickback].
#[derive(GodotClass)]
#[class(init, tool, base = Node2D)]
pub struct TickbackMatch {
    /// How many players the match has room for. Any seat may be empty.
    #[export(range = (1.0, 64.0))]
    #[init(val = 2)]
    seats: u32,
    /// Calls [method play_offline] when the scene starts.
    #[export]
    autoplay: bool,
    /// The players at this keyboard in an offline match. The second uses the actions `jump_2` and so on, in place of `jump`.
    #[export(range = (1.0, 4.0))]
    #[init(val = 1)]
    local_players: u32,
    /// The actions of the input map that the rules can read, up to 24. If empty, all that the project has added.
    #[export]
    actions: PackedStringArray,
    /// Sends the mouse's position too. Each move of it is then a rollback on the other machines.
    #[export]
    send_pointer: bool,
    /// The host's choices, such as a level. Every machine gets them in [signal loading] and from [method Tickback.get_setup].
    #[export]
    setup: VarDictionary,
    /// Where to record each match, such as `user://last.replay`. An older replay there is kept under a numbered name.
    #[export]
    record_path: GString,

    /// The pull on rigid bodies, in pixels a second squared.
    #[export_group(name = "Physics")]
    #[export]
    #[init(val = Vector2::new(0.0, 980.0))]
    gravity: Vector2,
    /// The scale of the physics. Choose it so that a player is one or two metres tall.
    #[export(range = (1.0, 1024.0, 1.0, suffix = "px"))]
    #[init(val = 64.0)]
    pixels_per_meter: f64,
    /// Ticks a second.
    #[export(range = (20.0, 240.0, suffix = "Hz"))]
    #[init(val = 60)]
    tick_rate: u32,

    /// The address of your room service.
    #[export_group(name = "Online")]
    #[export]
    #[init(val = "ws://127.0.0.1:7780".into())]
    rooms_url: GString,
    /// Change it whenever the rules change. Machines with another version do not play together.
    #[export]
    version: GString,
    /// What the others in a room see this player as.
    #[export]
    player_name: GString,
    /// Ticks between a press and its effect, in a room. Each makes rollbacks one tick shallower.
    #[export(range = (0.0, 16.0))]
    #[init(val = 2)]
    input_delay: u32,
    /// The time in which half of a correction fades from the picture. Zero snaps.
    #[export(range = (0.0, 1.0, 0.01, suffix = "s"))]
    #[init(val = 0.2)]
    smoothing: f64,
    /// How many players a server waits for before it begins. The rest can join later.
    #[export(range = (0.0, 64.0))]
    #[init(val = 2)]
    server_waits_for: u32,

    /// In an offline match, rolls back on every tick and stops at the first thing that comes out differently.
    #[export_group(name = "Debug")]
    #[export]
    sync_test: bool,
    /// Shows the round trip, the loss, the traffic and the rollbacks.
    #[export]
    show_overlay: bool,
    /// Delays and loses what this machine sends. Offline, the second player plays from the far end of such a link.
    #[export]
    simulate_bad_link: bool,
    /// The round trip between two machines that both simulate it.
    #[export(range = (0.0, 1000.0, 1.0, suffix = "ms"))]
    #[init(val = 100.0)]
    link_round_trip: f64,
    /// The share of datagrams that the simulated link loses.
    #[export(range = (0.0, 50.0, 0.1, suffix = "%"))]
    #[init(val = 5.0)]
    link_loss: f64,
    /// The seed of the match's random numbers, or zero for a new one each time.
    #[export]
    fixed_seed: i64,

    driver: Rc<Driver>,
    last_update: Option<Instant>,
    overlay: Option<Overlay>,
    base: Base<Node2D>,
}

#[godot_api]
impl TickbackMatch {
    /// No match has been started, or it was left.
    #[constant]
    const STATUS_IDLE: i32 = Progress::Idle as i32;
    /// It is connecting, waiting for players or catching up.
    #[constant]
    const STATUS_WAITING: i32 = Progress::Waiting as i32;
    /// The match is under way.
    #[constant]
    const STATUS_PLAYING: i32 = Progress::Playing as i32;
    /// A rule called [method Tickback.finish], and every machine agrees.
    #[constant]
    const STATUS_FINISHED: i32 = Progress::Finished as i32;
    /// It stopped, and [signal failed] said why.
    #[constant]
    const STATUS_FAILED: i32 = Progress::Failed as i32;

    /// The room's code has arrived, or someone has come or gone.
    #[signal]
    fn room_changed();
    /// The host's [member setup] is known. Add the level below the match now, if that depends on it.
    #[signal]
    fn loading(setup: VarDictionary);
    /// Play has begun on this machine.
    #[signal]
    fn started();
    /// The match is over, and the scene shows its last frame.
    #[signal]
    fn finished();
    /// The match could not start or has stopped. The message is a sentence for the player.
    #[signal]
    fn failed(message: GString);
    /// Two machines, or two runs in a sync test, differ. The message names the frame, the node and the variable.
    #[signal]
    fn desynced(message: GString);
    /// Something in the scene is likely to cause a desync. The message is in the debugger too.
    #[signal]
    fn warned(message: GString);
    /// A player has taken a seat.
    #[signal]
    fn seat_taken(seat: u32);
    /// A player has left a seat.
    #[signal]
    fn seat_emptied(seat: u32);
    /// A rule has called [method Tickback.emit]. Start sounds and sparks here. It is not repeated after a rollback.
    #[signal]
    fn event_predicted(event: StringName, data: Variant, id: i64);
    /// The event with this id really happened. Show scores and results here.
    #[signal]
    fn event_confirmed(event: StringName, data: Variant, id: i64);
    /// The event with this id was a wrong guess.
    #[signal]
    fn event_cancelled(event: StringName, data: Variant, id: i64);
    /// A projectile hit something. This is emitted in the tick. See [method Tickback.fire].
    #[signal]
    fn projectile_hit(hit: VarDictionary);

    /// Plays on this machine alone, with [member local_players] at the keyboard.
    #[func(gd_self)]
    fn play_offline(this: Gd<Self>) {
        begin(this, Ok(Request::Offline));
    }

    /// Opens a room. The match begins when every seat is taken, or on [method start_now].
    #[func(gd_self)]
    fn host(this: Gd<Self>) {
        begin(this, Ok(Request::Host));
    }

    /// Takes a seat in a room, before its match or during it. Letter case and spaces in the code do not matter.
    #[func(gd_self)]
    fn join(this: Gd<Self>, code: String) {
        begin(this, Ok(Request::Join(code)));
    }

    /// Enters a room as a spectator.
    #[func(gd_self)]
    fn watch(this: Gd<Self>, code: String) {
        begin(this, Ok(Request::Watch(code)));
    }

    /// As the host of a room, begins with those who are there. Others can still join.
    #[func(gd_self)]
    fn start_now(this: Gd<Self>) {
        attempt(&this, "start_now", Driver::start_room);
    }

    /// Whether this machine is the host of a room that is waiting for players.
    #[func]
    fn can_start_now(&self) -> bool {
        self.driver.summary.borrow().company.can_start
    }

    /// Runs a server with no player of its own. To be reached from other machines, give it `0.0.0.0:7000`.
    #[func(gd_self)]
    fn serve(
        this: Gd<Self>,
        #[opt(default = "127.0.0.1:7000")] address: GString,
        #[opt(default = "")] password: GString,
    ) {
        begin(this, Ok(Request::Serve { address: address.to_string(), password: password.to_string() }));
    }

    /// Takes a seat on a server.
    #[func(gd_self)]
    fn connect_to_server(
        this: Gd<Self>,
        #[opt(default = "127.0.0.1:7000")] address: GString,
        #[opt(default = "")] password: GString,
    ) {
        begin(this, Ok(Request::Call { address: address.to_string(), password: password.to_string() }));
    }

    /// Plays a recording. It follows `Engine.time_scale`, and stops while the tree is paused.
    #[func(gd_self)]
    fn play_replay(this: Gd<Self>, path: GString) {
        let read = || Request::Replay(FileAccess::get_file_as_bytes(&path).to_vec());
        begin(this, FileAccess::file_exists(&path).then(read).ok_or_else(|| Fault(format!("there is no file {path}"))));
    }

    /// Goes to a frame of the replay that is being played.
    #[func(gd_self)]
    fn seek(this: Gd<Self>, frame: i64) {
        attempt(&this, "seek", |driver| driver.seek(frame.clamp(0, u32::MAX.into()) as u32));
    }

    /// Plays again, offline or in the same room. In a room, every player must call it once the match has finished.
    #[func(gd_self)]
    fn rematch(this: Gd<Self>) {
        let options = this.bind().options();
        attempt(&this, "rematch", |driver| driver.rematch(options?));
    }

    /// Leaves the match or the room, and puts the scene back as it was before.
    #[func(gd_self)]
    fn leave(this: Gd<Self>) {
        attempt(&this, "leave", Driver::leave);
    }

    /// Sends a rare order, such as a pick or a line of chat, of up to 1,024 bytes. The rules read it once, from
    /// [method TickbackInput.get_command]. The seat is by default the first at this machine.
    #[func(gd_self)]
    fn send_command(this: Gd<Self>, command: Variant, #[opt(default = -1)] seat: i64) {
        attempt(&this, "send_command", |driver| {
            let first = driver.summary.borrow().company.local_seats.first().copied();
            let seat = usize::try_from(seat).ok().or(first).unwrap_or(0);
            driver.with_mode(|mode| mode.send_command(seat, &mode.sim().assets().0.converter.read(&command)?))
        });
    }

    /// One of the `STATUS_` constants.
    #[func]
    fn get_status(&self) -> i32 {
        self.driver.summary.borrow().progress as i32
    }

    /// The room's code, or an empty string until the service has answered.
    #[func]
    fn get_room_code(&self) -> String {
        self.driver.summary.borrow().company.code.clone()
    }

    /// The players in the room: each one's name, by seat.
    #[func]
    fn get_players(&self) -> VarDictionary {
        let mut players = VarDictionary::new();
        for (seat, player) in (0_i64..).zip(&self.driver.summary.borrow().company.players) {
            player.iter().for_each(|player| players.set(seat, player.name.as_str()));
        }
        players
    }

    /// The seats that this machine plays. They differ between machines, so they are for drawing and not for rules.
    #[func]
    fn get_local_seats(&self) -> Array<i64> {
        self.driver.summary.borrow().company.local_seats.iter().map(|&seat| seat as i64).collect()
    }

    /// How many ticks the scene now shows the result of. Rules use [method Tickback.get_frame].
    #[func]
    fn get_frame(&self) -> u32 {
        self.driver.summary.borrow().frame
    }

    /// A hash of the newest state that is final. When a match has finished, it is the same on every machine.
    #[func]
    fn get_checksum(&self) -> String {
        self.driver.with_mode(|mode| Ok(format!("{:016x}", mode.checksum()))).unwrap_or_default()
    }

    /// The overlay's numbers: `round_trip_ms`, `loss_percent`, `up_bytes_per_s`, `down_bytes_per_s`, and the worst
    /// `rollback_frames` and `correction_px` of the last six seconds. It is empty for a server, a replay and a sync test.
    #[func]
    fn get_network_stats(&self) -> VarDictionary {
        let stats = self
            .driver
            .with_mode(|mode| Ok(mode.monitor().map(|monitor| overlay::stats(monitor, self.pixels_per_meter))));
        stats.ok().flatten().unwrap_or_default()
    }

    /// The projectiles to draw in this picture, each with `position`, `velocity`, `angle`, `radius`, `kind` and `data`.
    #[func]
    fn get_projectiles(&self) -> Array<VarDictionary> {
        let describe = |units: Units, shot: tickback::view::DrawnProjectile| {
            vdict! {
                "position" => units.on_screen(shot.position),
                "velocity" => units.on_screen(shot.velocity),
                "angle" => radians(shot.velocity.angle()),
                "radius" => units.pixels(shot.radius),
                "kind" => shot.kind,
                "data" => shot.word,
            }
        };
        let shots = self.driver.with_mode(|mode| {
            let units = mode.sim().assets().0.rules.units;
            Ok(mode.view().projectiles().map(|shot| describe(units, shot)).collect())
        });
        shots.unwrap_or_default()
    }

    /// Rolls back this many frames from the present on a copy of the match, and returns the milliseconds that it took. A
    /// picture at 60 Hz has 16 of them.
    #[func(gd_self)]
    fn measure_rollback(this: Gd<Self>, #[opt(default = 8)] frames: i64) -> f64 {
        attempt(&this, "measure_rollback", |driver| {
            driver.with_mode(|mode| {
                let (pads, start): (Vec<_>, _) =
                    (mode.sim().game().last_pads.iter().copied().map(Some).collect(), Instant::now());
                tickback_hosting::measure_rollback(mode, frames.try_into().unwrap_or(u32::MAX), &pads, || {
                    start.elapsed().as_secs_f64() * 1000.0
                })
            })
        })
    }
}

#[godot_api]
impl INode2D for TickbackMatch {
    fn on_notification(&mut self, what: CanvasItemNotification) {
        match what {
            CanvasItemNotification::READY if self.autoplay && !godot::classes::Engine::singleton().is_editor_hint() => {
                self.base_mut().call_deferred("play_offline", &[]);
            }
            // During a tick it is busy, and then the next picture finds that it has left the tree.
            CanvasItemNotification::EXIT_TREE => drop(self.driver.disconnect()),
            _ => {}
        }
    }

    /// Any property may change its warnings.
    fn on_set(&mut self, _: StringName, _: Variant) -> bool {
        if godot::classes::Engine::singleton().is_editor_hint() {
            self.base_mut().call_deferred("update_configuration_warnings", &[]);
        }
        false
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut warnings = Vec::new();
        if self.local_players > self.seats {
            warnings.push("It has more local players than seats.".to_owned());
        }
        let is_known = |action: &&GString| {
            godot::classes::ProjectSettings::singleton().has_setting(&format!("input/{}", action.strip_edges()))
        };
        let unknown = self.actions.as_slice().iter().filter(|action| !is_known(action));
        warnings.extend(unknown.map(|action| format!("The action \"{action}\" is not in the project's input map.")));
        if self.sync_test || self.simulate_bad_link {
            warnings.push("Sync Test or Simulate Bad Link is on. Switch it off before you ship.".into());
        }
        warnings.iter().map(GString::from).collect()
    }
}

impl TickbackMatch {
    fn rules(&self) -> Fallible<crate::stage::Rules> {
        if !(self.pixels_per_meter >= 0.01 && self.pixels_per_meter <= 100_000.0) {
            return Err(Fault(format!(
                "pixels_per_meter is {}, and must be from 0.01 to 100000",
                self.pixels_per_meter
            )));
        }
        Ok(crate::stage::Rules {
            version: self.version.to_string(),
            units: Units { pixels_per_meter: self.pixels_per_meter },
            gravity: self.gravity,
            tick_rate: self.tick_rate,
            actions: Actions::new(&self.actions)?,
        })
    }
}
