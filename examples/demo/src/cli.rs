//! The command line.

use std::net::{IpAddr, SocketAddr};
use std::ops::Deref;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, value_parser};
use tickback_net::{ClientSettings, Key, LinkConditions, SessionSettings};

use crate::assets::AssetsArg;
use crate::games::{Example, GameName};
use crate::level::LevelArgs;
use crate::replay::{RecordArg, ReplayArgs};
use crate::rooms::RoomArgs;
use crate::samples::SamplesArgs;

/// Plays Tickback's example games. With no command, four bots play 10 s of sumo over a bad link.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 in sync, 1 on a desync or failed check, 2 if the command cannot start."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Bots play over UDP sockets on 127.0.0.1, in real time, with no window
    #[command(allow_negative_numbers = true)]
    Match(MatchArgs),
    /// Play in a window, against bots or other processes
    #[command(allow_negative_numbers = true)]
    Play(PlayArgs),
    /// Run a dedicated server, which `play --join` reaches
    #[command(allow_negative_numbers = true)]
    Serve(ServeArgs),
    /// Roll back on every frame of a bot match, and compare the states
    #[command(allow_negative_numbers = true)]
    Synctest(SynctestArgs),
    /// Inspect, verify, compare or watch recordings
    #[command(arg_required_else_help = false)]
    Replay(ReplayArgs),
    /// Open small scenes, one for each feature, in which you can drag, pause, step and go back in time
    Samples(SamplesArgs),
    /// Inspect a map from Tiled or LDtk, or run around in it
    #[command(arg_required_else_help = false)]
    Level(LevelArgs),
}

pub(crate) const DEFAULT_PORT: u16 = 7777;
/// A day at 60 Hz.
const MAX_FRAMES: i64 = 5_184_000;

#[derive(Args)]
pub(crate) struct MatchArgs {
    /// The game to play
    #[arg(long, ignore_case = true, default_value = "sumo")]
    pub(crate) game: GameName,
    /// How long to play, at 60 frames a second
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    pub(crate) frames: u32,
    /// Seeds the game and the simulated link
    #[arg(long, default_value_t = 1)]
    pub(crate) seed: u64,
    /// Make a player, counted from 0, vanish without a word; a bot takes the seat. May be given more than once
    #[arg(long, value_name = "PLAYER@FRAME", value_parser = parse_drop)]
    pub(crate) drop: Vec<Vanishing>,
    /// Start a dropped player's program again after this long, to take its seat back
    #[arg(long, value_name = "MS", requires = "drop", value_parser = value_parser!(u64).range(..=3_600_000))]
    pub(crate) rejoin_after_ms: Option<u64>,
    /// Print the report as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) record: RecordArg,
    #[command(flatten)]
    pub(crate) assets: AssetsArg,
    #[command(flatten)]
    pub(crate) picks: Picks,
    #[command(flatten)]
    pub(crate) link: Link,
    #[command(flatten)]
    pub(crate) rooms: RoomArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Mode {
    /// Predict the others' inputs, and simulate again when wrong
    Rollback,
    /// Wait for every input, and never predict
    Lockstep,
    /// A server applies the inputs, and each client predicts
    Server,
    /// Roll back with stock GGRS sessions and the adapter alone; only in `match`
    Ggrs,
}

#[derive(Clone, Copy)]
pub(crate) struct Vanishing {
    pub(crate) player: usize,
    pub(crate) frame: u32,
}

fn parse_drop(text: &str) -> Result<Vanishing, &'static str> {
    let parse = |(player, frame): (&str, &str)| {
        Some(Vanishing { player: player.trim().parse().ok()?, frame: frame.trim().parse().ok()? })
    };
    text.split_once('@').and_then(parse).ok_or("expected a player and a frame, such as 2@300")
}

#[derive(Args)]
pub(crate) struct SynctestArgs {
    /// The game to test
    #[arg(long, ignore_case = true, default_value = "sumo")]
    pub(crate) game: GameName,
    /// How many frames to test
    #[arg(long, default_value_t = 3600, value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    pub(crate) frames: u32,
    /// How many frames each rollback goes back
    #[arg(long, default_value_t = 8)]
    pub(crate) depth: u32,
    /// Seeds the game
    #[arg(long, default_value_t = 1)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) assets: AssetsArg,
    #[command(flatten)]
    pub(crate) picks: Picks,
}

#[derive(Args)]
#[command(group = ArgGroup::new("waits").args(["host", "rooms"]).multiple(true))]
pub(crate) struct PlayArgs {
    /// The game to play
    #[arg(ignore_case = true)]
    pub(crate) game: GameName,
    /// Wait for others to join; with --rooms, open a room and show its code
    #[arg(long)]
    pub(crate) host: bool,
    /// How many people the host or a quick match waits for, itself included; bots take the other seats
    #[arg(long, default_value_t = 2, requires = "waits", conflicts_with = "join", value_parser = value_parser!(u8).range(2..))]
    pub(crate) humans: u8,
    /// Join the host or server at NAME[:PORT] or IP[:PORT], or with --rooms the room with this code, and play by its rules
    #[arg(long, value_name = "ADDRESS|CODE", conflicts_with_all = ["host", "Picks", "goal", "seed"])]
    pub(crate) join: Option<String>,
    /// Watch the match of the server or room that --join names
    #[arg(long, requires = "join")]
    pub(crate) spectate: bool,
    /// Listen on IP[:PORT]; 0.0.0.0 lets other machines in [default: 127.0.0.1, and port 7777 for a host]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_bind)]
    pub(crate) bind: Option<Bind>,
    /// Sumo's winning score, brawl's stocks, barrage's lives, or arena's kills in fives; 0 plays for ever
    #[arg(long, value_name = "POINTS", default_value_t = 3)]
    pub(crate) goal: u8,
    /// Seeds the game [default: a new one for each match]
    #[arg(long)]
    pub(crate) seed: Option<u64>,
    #[command(flatten)]
    pub(crate) assets: AssetsArg,
    #[command(flatten)]
    pub(crate) picks: Picks,
    #[command(flatten)]
    pub(crate) link: Link,
    #[command(flatten)]
    pub(crate) rooms: RoomArgs,
    /// Who you are in the room; join again under the same name to get your seat back
    #[arg(long, requires = "rooms")]
    pub(crate) name: Option<String>,
}

#[derive(Args)]
pub(crate) struct ServeArgs {
    /// The game to serve
    #[arg(ignore_case = true)]
    pub(crate) game: GameName,
    /// Listen on IP[:PORT]; 0.0.0.0 lets other machines in [default: 127.0.0.1:7777]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_bind)]
    pub(crate) bind: Option<Bind>,
    /// How many people a match waits for; bots have the other seats until more come
    #[arg(long, default_value_t = 1)]
    pub(crate) humans: u8,
    /// The score that wins, as in `play`; 0 plays for ever
    #[arg(long, value_name = "POINTS", default_value_t = 3)]
    pub(crate) goal: u8,
    /// End each match after this many frames at the latest
    #[arg(long, value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    pub(crate) frames: Option<u32>,
    /// Stop after this many matches [default: never]
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    pub(crate) matches: Option<u32>,
    /// Seeds the game [default: a new one for each match]
    #[arg(long)]
    pub(crate) seed: Option<u64>,
    #[command(flatten)]
    pub(crate) record: RecordArg,
    #[command(flatten)]
    pub(crate) assets: AssetsArg,
    #[command(flatten)]
    pub(crate) picks: Picks,
    #[command(flatten)]
    pub(crate) wire: Wire,
}

/// The choices from which a game makes its setup.
#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub(crate) struct Picks {
    /// How many seats the match has [default: 4]
    #[arg(long)]
    pub(crate) players: Option<u8>,
    /// How many soldiers skirmish starts with, over all seats [default: 50 a seat]
    #[arg(long, value_name = "N")]
    pub(crate) units: Option<u32>,
    /// The side of skirmish's map, from 64 to 512 [default: what suits the armies]
    #[arg(long, value_name = "CELLS")]
    pub(crate) side: Option<u16>,
    /// Start skirmish's armies face to face in the middle
    #[arg(long)]
    pub(crate) pitched: bool,
    /// Play one long bout in which the fallen come back
    #[arg(long)]
    pub(crate) no_rounds: bool,
    /// Leave out the hazards: sumo's crates, brawl's swinging ball, barrage's beams, arena's monsters or skirmish's rocks
    #[arg(long)]
    pub(crate) no_hazards: bool,
    /// Leave out sumo's abilities, brawl's items, barrage's bombs or skirmish's walls
    #[arg(long)]
    pub(crate) no_abilities: bool,
}

/// What is done to datagrams: their key, and trouble on top of what the real network gives.
#[derive(Args)]
#[command(next_help_heading = "Link")]
pub(crate) struct Wire {
    /// Simulated round trip
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=1000))]
    pub(crate) rtt_ms: u64,
    /// Simulated jitter on each datagram
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=500))]
    pub(crate) jitter_ms: u64,
    /// Simulated loss of datagrams, in each direction
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = parse_percent)]
    pub(crate) loss: f64,
    /// Simulated damage: the share of datagrams with a flipped bit
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = parse_percent)]
    pub(crate) corrupt: f64,
    /// The secret that the players share; nobody can connect without it
    #[arg(long, value_name = "TEXT", value_parser = |text: &str| anyhow::Ok(Key::from_phrase(text)))]
    key: Option<Key>,
}

/// How the players talk.
#[derive(Args)]
#[command(next_help_heading = "Link")]
pub(crate) struct Link {
    #[command(flatten)]
    wire: Wire,
    /// How the players keep in step [default: the game's own choice]
    #[arg(long, ignore_case = true)]
    mode: Option<Mode>,
    /// How long local input is held back; more means shorter rollbacks [default: 2; 6 in lockstep, 0 with a server]
    #[arg(long, value_name = "FRAMES")]
    input_delay: Option<u32>,
}

impl Deref for Link {
    type Target = Wire;

    fn deref(&self) -> &Wire {
        &self.wire
    }
}

impl Link {
    pub(crate) fn mode<G: Example>(&self) -> Mode {
        self.mode.unwrap_or(G::MODE)
    }

    pub(crate) fn input_delay(&self, mode: Mode) -> u32 {
        self.input_delay.unwrap_or(match mode {
            Mode::Rollback | Mode::Ggrs => 2,
            Mode::Lockstep => 6,
            Mode::Server => 0,
        })
    }

    pub(crate) fn settings<G: Example>(&self) -> SessionSettings {
        let (preset, mode) = match self.mode::<G>() {
            Mode::Lockstep => (SessionSettings::lockstep(), Mode::Lockstep),
            _ => (SessionSettings::new(), Mode::Rollback),
        };
        preset.input_delay(self.input_delay(mode)).key(self.key())
    }

    pub(crate) fn client_settings(&self) -> ClientSettings {
        ClientSettings::new().input_delay(self.input_delay(Mode::Server)).key(self.key())
    }
}

impl Wire {
    pub(crate) fn has_key(&self) -> bool {
        self.key.is_some()
    }

    pub(crate) fn key(&self) -> Key {
        self.key.unwrap_or_default()
    }

    pub(crate) fn conditions(&self) -> LinkConditions {
        LinkConditions::new()
            .round_trip(Duration::from_millis(self.rtt_ms))
            .jitter(Duration::from_millis(self.jitter_ms))
            .loss(self.loss / 100.0)
            .corruption(self.corrupt / 100.0)
    }
}

/// Where to listen. The port is the command's to choose if none was given.
#[derive(Clone, Copy)]
pub(crate) struct Bind {
    pub(crate) ip: IpAddr,
    pub(crate) port: Option<u16>,
}

fn parse_bind(text: &str) -> Result<Bind, &'static str> {
    let text = text.trim();
    let with_port = text.parse().map(|address: SocketAddr| Bind { ip: address.ip(), port: Some(address.port()) });
    let without = || text.trim_matches(['[', ']']).parse().map(|ip| Bind { ip, port: None });
    with_port.or_else(|_| without()).map_err(|_| "expected an IP address, such as 0.0.0.0, 0.0.0.0:7777 or [::]:7777")
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("expected a percentage from 0 to 100")
}

/// Reads the process's arguments. Asked for help or the version, it prints that and exits.
pub(crate) fn parse() -> Result<Option<Command>> {
    parse_from(std::env::args_os())
}

pub(crate) fn parse_from(args: impl IntoIterator<Item: Into<std::ffi::OsString> + Clone>) -> Result<Option<Command>> {
    match Cli::try_parse_from(args) {
        Ok(cli) => Ok(cli.command),
        Err(error) if error.use_stderr() => Err(anyhow!(one_line(&error.to_string()))),
        Err(help) => help.exit(),
    }
}

/// The cause and any tip from one of clap's messages, without the usage that follows them.
fn one_line(message: &str) -> String {
    let lines = message.trim_start_matches("error: ").lines().map(str::trim).filter(|line| !line.is_empty());
    let cause = lines.take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more information"));
    cause.collect::<Vec<_>>().join(" ").replace(" tip:", "; tip:")
}

/// What runs when no command is given.
pub(crate) fn showcase() -> Command {
    let args = "tickback-demo match --players 4 --frames 600 --rtt-ms 100 --jitter-ms 20 --loss 5";
    Cli::parse_from(args.split(' ')).command.expect("the arguments name a command")
}
