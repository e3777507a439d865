//! A match that runs by the clock: in a room, offline or from a replay.

use std::io::{self, Write};
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tickback::script::Value;
use tickback::view::Feel;
use tickback::{EventStatus, Game};
use tickback_hosting::{
    Driver, Elapsed, Fallible, Fault, Mode, News, Options, Output, Progress, Request, Setup, Summary,
};
use tickback_net::LinkConditions;
use tickback_online::{Member, OnlineSettings, Path};
use wasm_bindgen::prelude::*;

use crate::or_throw;
use crate::physics::{Physics, Source};
use crate::simulation::{labels, pose};
use crate::state::{Event, PAD_BYTES, Pad, Rules, Script, State};
use crate::values::{Given, id_number, list, number, point};

/// The latest match's replay.
#[derive(Clone, Default)]
struct Recording(Arc<Mutex<Vec<u8>>>);

impl Recording {
    fn bytes(&self) -> std::sync::MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Recording {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[wasm_bindgen]
pub struct LiveMatch {
    driver: Rc<Driver<State>>,
    rules: Rules,
    recording: Recording,
}

impl LiveMatch {
    /// `lib/match.ts` fills in every option.
    fn options(&self, bytes: &[u8]) -> Fallible<Options> {
        let value = Value::from_bytes(bytes)?;
        let (given, identity) = (Given(&value), self.rules.identity());
        let (game, version) = (identity.need("name", Given::text)?, identity.need("version", Given::text)?);
        let mut online = OnlineSettings::for_game(given.need("rooms", Given::text)?, game, version);
        (online.name, online.relay_only) =
            (given.need("name", Given::text)?.into(), given.need("relayOnly", Given::flag)?);
        let time = |value: Given| Ok(Duration::try_from_secs_f64(value.float()? / 1000.0)?);
        let link = |link: Given| {
            Ok(LinkConditions::new().round_trip(link.need("roundTripMs", time)?).loss(link.need("loss", Given::float)?))
        };
        let recording = self.recording.clone();
        let open = move || {
            recording.bytes().clear();
            Ok(Box::new(recording.clone()) as Output)
        };
        Ok(Options {
            setup: Setup::pack(
                given.need("seats", Given::whole)?,
                given.need("setup", |setup| Ok(setup.at(0).0.clone()))?,
            ),
            seed: given.need("seed", Given::whole)?,
            local_players: given.need("players", Given::whole)?,
            server_waits_for: 0,
            input_delay: given.need("inputDelay", Given::whole)?,
            feel: Feel::new().half_life(given.need("smoothingMs", time)?),
            bad_link: given.field("badLink").map(|_| given.need("badLink", link)).transpose()?,
            is_sync_test: given.need("syncTest", Given::flag)?,
            open_recording: given.need("record", Given::flag)?.then(|| Rc::new(open) as _),
            online,
        })
    }

    fn with_mode<R>(&self, act: impl FnOnce(&mut dyn Mode<State>) -> Fallible<R>) -> Result<R, JsError> {
        or_throw(|| self.driver.with_mode(act))
    }
}

#[wasm_bindgen]
impl LiveMatch {
    #[wasm_bindgen(constructor)]
    pub fn new(script: Script, identity: &[u8]) -> Result<Self, JsError> {
        or_throw(|| {
            Ok(Self { driver: Rc::default(), rules: Rules::new(script, identity)?, recording: Recording::default() })
        })
    }

    /// `detail` is a room's code or a replay.
    pub fn begin(&self, way: &str, detail: Vec<u8>, options: &[u8]) -> Result<(), JsError> {
        or_throw(|| {
            let request = match way {
                "host" => Request::Host,
                "join" => Request::Join(String::from_utf8(detail)?),
                "watch" => Request::Watch(String::from_utf8(detail)?),
                "replay" => Request::Replay(detail),
                _ => Request::Offline,
            };
            self.driver.begin(Ok((request, self.options(options)?)))
        })
    }

    /// Gives the summary and the news. `pads` has one for each player at this machine.
    pub fn update(&self, real_ms: f64, scaled_ms: f64, pads: &[u8]) -> Result<Vec<u8>, JsError> {
        let [real, scaled] =
            [real_ms, scaled_ms].map(|ms| Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default());
        let sample =
            |_: &Rules, player: usize| Pad(pads.as_chunks::<PAD_BYTES>().0.get(player).copied().unwrap_or_default());
        let news = self.driver.update(Elapsed { real, scaled }, &sample, |_| Ok(self.rules.afresh()));
        let news = Value::List(news.into_iter().filter_map(write_news).collect());
        Ok(Value::List(vec![write_summary(&self.driver.summary.borrow()), news]).to_bytes()?)
    }

    pub fn start(&self) -> Result<(), JsError> {
        or_throw(|| self.driver.start_room())
    }

    pub fn rematch(&self, options: &[u8]) -> Result<(), JsError> {
        or_throw(|| self.driver.rematch(self.options(options)?))
    }

    pub fn leave(&self) -> Result<(), JsError> {
        or_throw(|| self.driver.leave())
    }

    pub fn seek(&self, frame: u32) -> Result<(), JsError> {
        or_throw(|| self.driver.seek(frame))
    }

    pub fn send_command(&self, seat: usize, command: &[u8]) -> Result<(), JsError> {
        if command.len() > State::COMMAND_BYTES {
            return Err(JsError::new(&format!(
                "the command takes {} bytes, and may take {}",
                command.len(),
                State::COMMAND_BYTES
            )));
        }
        self.with_mode(|mode| mode.send_command(seat, &Value::from_bytes(command)?))
    }

    pub fn physics(&self) -> Physics {
        Source::Match(self.driver.clone()).into()
    }

    /// Whether there is a frame to read.
    pub fn has_frame(&self) -> bool {
        self.driver.with_mode(|_| Ok(())).is_ok()
    }

    pub fn state(&self, is_confirmed: bool) -> Result<Vec<u8>, JsError> {
        self.with_mode(|mode| Ok(if is_confirmed { mode.confirmed() } else { mode.sim().game() }.state.to_bytes()?))
    }

    pub fn checksum(&self) -> Result<String, JsError> {
        self.with_mode(|mode| Ok(format!("{:016x}", mode.checksum())))
    }

    pub fn poses(&self) -> Result<Vec<f64>, JsError> {
        self.with_mode(|mode| {
            Ok(mode
                .view()
                .bodies()
                .flat_map(|body| pose(mode.sim().game(), body.id, body.tag, body.position, body.angle, body.velocity))
                .collect())
        })
    }

    pub fn labels(&self) -> Result<Vec<u8>, JsError> {
        self.with_mode(|mode| labels(mode.sim().game()))
    }

    pub fn projectiles(&self) -> Result<Vec<u8>, JsError> {
        self.with_mode(|mode| {
            let shots = list(mode.view().projectiles(), |shot| {
                Value::map([
                    ("id", id_number(shot.id.to_bits()).into()),
                    ("position", point(shot.position)),
                    ("velocity", point(shot.velocity)),
                    ("radius", number(shot.radius)),
                    ("kind", i64::from(shot.kind).into()),
                    ("data", i64::from(shot.word).into()),
                ])
            });
            Ok(shots.to_bytes()?)
        })
    }

    pub fn stats(&self) -> Result<Vec<u8>, JsError> {
        self.with_mode(|mode| {
            let stats = mode.monitor().map_or(Value::Null, |monitor| {
                Value::map([
                    ("roundTripMs", (monitor.round_trip().as_secs_f64() * 1000.0).into()),
                    ("loss", monitor.loss().into()),
                    ("upBytesPerSecond", monitor.up_bytes_per_s().into()),
                    ("downBytesPerSecond", monitor.down_bytes_per_s().into()),
                    (
                        "rollbackFrames",
                        i64::from(monitor.readings().map(|reading| reading.rollback).max().unwrap_or(0)).into(),
                    ),
                ])
            });
            Ok(stats.to_bytes()?)
        })
    }

    pub fn replay(&self) -> Result<Vec<u8>, JsError> {
        let bytes = Some(self.recording.bytes().clone()).filter(|bytes| !bytes.is_empty());
        or_throw(|| bytes.ok_or_else(|| Fault::new("nothing has been recorded; start the match with record: true")))
    }
}

fn write_summary(summary: &Summary) -> Value {
    let status = match summary.progress {
        Progress::Idle => "left",
        Progress::Waiting if summary.company.code.is_empty() => "connecting",
        Progress::Waiting if summary.is_meeting => "waiting",
        Progress::Waiting => "joining",
        Progress::Playing if summary.is_catching_up => "joining",
        Progress::Playing => "playing",
        Progress::Finished => "finished",
        Progress::Failed => "failed",
    };
    let player = |member: &Member| {
        let path = member
            .path
            .map_or(Value::Null, |path| if path == Path::Direct { "direct".into() } else { "relayed".into() });
        Value::map([
            ("seat", (member.seat.unwrap_or(0) as i64).into()),
            ("name", member.name.as_str().into()),
            ("isLocal", member.is_local.into()),
            ("isConnected", member.is_connected.into()),
            ("path", path),
        ])
    };
    Value::map([
        ("status", status.into()),
        ("frame", i64::from(summary.frame).into()),
        ("code", summary.company.code.as_str().into()),
        ("hasStarted", summary.company.has_started.into()),
        ("canStart", summary.company.can_start.into()),
        ("seats", list(&summary.company.local_seats, |&seat| (seat as i64).into())),
        ("players", list(summary.company.players.iter().flatten(), player)),
    ])
}

/// The rest shows in the summary.
fn write_news(news: News<Event>) -> Option<Value> {
    let parts = match news {
        News::Failed(message) => vec!["failed".into(), message.into()],
        News::Desynced(message) | News::Warned(message) => vec!["warning".into(), message.into()],
        News::Event(report) => {
            let status = match report.status {
                EventStatus::Predicted => "predicted",
                EventStatus::Confirmed => "confirmed",
                _ => "cancelled",
            };
            vec![status.into(), (*report.event.0).clone(), (report.id as i64).into()]
        }
        _ => return None,
    };
    Some(Value::List(parts))
}
