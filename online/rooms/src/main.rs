//! The room service's command line.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use clap::{Parser, value_parser};
use tickback_rooms::{Config, Limits, OutsideTurn};
use tickback_rooms_protocol::DEFAULT_PORT;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Files that are open beside the players' connections, with some to spare.
const OTHER_FILES: u64 = 128;

/// The room service for Tickback games: room codes, quick match, STUN and a relay.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Where to listen, on both TCP and UDP. 0.0.0.0:7780 serves everyone, and [::]:7780 does so on IPv6 too
    #[arg(long, value_name = "IP:PORT", value_parser = address, default_value_t = (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into())]
    bind: SocketAddr,
    /// The certificate chain in PEM, for wss://. It is read again when it changes
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The certificate's private key in PEM
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Believe the last entry of X-Forwarded-For, on connections from loopback and private addresses
    #[arg(long)]
    behind_proxy: bool,
    /// Where players reach the UDP port [default: the host in their URL]
    #[arg(long, value_name = "HOST", value_parser = host, conflicts_with = "turn")]
    public_host: Option<String>,
    /// The UDP port as players reach it [default: the one that is bound]
    #[arg(long, value_name = "PORT", value_parser = value_parser!(u16).range(1..), conflicts_with = "turn")]
    public_port: Option<u16>,
    /// Send players to this STUN and TURN server, in place of the built-in one
    #[arg(long, value_name = "HOST:PORT", value_parser = host_and_port, requires = "turn_secret_file")]
    turn: Option<(String, u16)>,
    /// A file with that server's shared secret, which coturn calls static-auth-secret
    #[arg(long, value_name = "FILE", requires = "turn")]
    turn_secret_file: Option<PathBuf>,
    /// The most rooms in all
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), default_value_t = Limits::default().rooms)]
    max_rooms: u32,
    /// The most connections in all
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), default_value_t = Limits::default().connections)]
    max_connections: u32,
    /// The most rooms opened from one address
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), default_value_t = Limits::default().rooms_per_address)]
    rooms_per_address: u32,
    /// The most connections from one address
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), default_value_t = Limits::default().connections_per_address)]
    connections_per_address: u32,
    /// The most bytes a second relayed from one address
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), default_value_t = Limits::default().relay_bytes_per_second)]
    relay_bytes_per_second: u32,
    /// Log each arrival, departure and refusal, with room codes, names and addresses
    #[arg(long)]
    verbose: bool,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.trim().parse().map_err(|_| "expected an IP address and a port, such as 0.0.0.0:7780 to serve everyone")
}

fn host(text: &str) -> Result<String, String> {
    let bare = text.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(text);
    let is_name =
        (1..=253).contains(&text.len()) && text.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
    if is_name || bare.parse::<Ipv6Addr>().is_ok() {
        Ok(bare.into())
    } else {
        Err("a host is a name or an IP address, with no scheme or port".into())
    }
}

fn host_and_port(text: &str) -> Result<(String, u16), String> {
    let parts = text.rsplit_once(':').filter(|(name, _)| name.starts_with('[') || !name.contains(':'));
    let parsed = parts.and_then(|(name, port)| Some((host(name).ok()?, port.parse().ok().filter(|&it| it != 0)?)));
    parsed.ok_or_else(|| "expected a host and a port, such as turn.example.com:3478 or [2001:db8::1]:3478".into())
}

fn read_secret(path: &Path) -> Result<Vec<u8>, String> {
    let text = fs::read_to_string(path);
    let text = text.map_err(|error| format!("cannot read the TURN secret {}: {error}", path.display()))?;
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Err(format!("the TURN secret {} is empty", path.display())),
        secret => Ok(secret.into()),
    }
}

fn run(arguments: Arguments) -> Result<(), String> {
    // The STUN parser would log each malformed datagram, so only this crate is heard.
    let level = if arguments.verbose { Level::DEBUG } else { Level::INFO };
    let log = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    tracing_subscriber::registry().with(log).with(Targets::new().with_target("tickback_rooms", level)).init();

    let wanted = u64::from(arguments.max_connections) + OTHER_FILES;
    match rlimit::increase_nofile_limit(wanted) {
        Ok(allowed) if allowed >= wanted => {}
        Ok(allowed) => tracing::warn!("the system allows {allowed} open files, and --max-connections needs {wanted}"),
        Err(error) => tracing::warn!("cannot raise the limit on open files: {error}"),
    }

    let scheme = if arguments.cert.is_some() { "wss" } else { "ws" };
    let mut config = Config::new(arguments.bind);
    (config.cert, config.key) = (arguments.cert, arguments.key);
    (config.public_host, config.public_port) = (arguments.public_host, arguments.public_port);
    config.behind_proxy = arguments.behind_proxy;
    if let Some(((host, port), path)) = arguments.turn.zip(arguments.turn_secret_file) {
        config.turn = Some(OutsideTurn { host, port, secret: read_secret(&path)? });
    }
    config.limits.rooms = arguments.max_rooms;
    config.limits.connections = arguments.max_connections;
    config.limits.rooms_per_address = arguments.rooms_per_address;
    config.limits.connections_per_address = arguments.connections_per_address;
    config.limits.relay_bytes_per_second = arguments.relay_bytes_per_second;

    let service = tickback_rooms::spawn(config).map_err(|error| error.to_string())?;
    println!("listening on {scheme}://{}", service.address());
    service.wait();
    Ok(())
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}
