//! The service as a process of its own, measured through `/proc`.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use crate::Result;

/// The unit of the times in `/proc`.
const CLOCK_TICK: Duration = Duration::from_millis(10);

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Builds the service, which running an example does not, and returns its path.
fn build() -> Result<PathBuf> {
    if cfg!(debug_assertions) {
        return Err("run this with --release".into());
    }
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // With the example's features, and without the variables that `cargo run` sets, no dependency is built again.
    cargo.args(["build", "--release", "-p", "tickback-rooms", "--bins", "--example", "load"]);
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    let path = env::current_exe()?.with_file_name("../tickback-rooms");
    if cargo.status()?.success() { Ok(path) } else { Err("the service did not build".into()) }
}

pub(crate) struct ServiceProcess {
    child: KillOnDrop,
    pub(crate) address: SocketAddr,
}

impl ServiceProcess {
    pub(crate) fn start() -> Result<Self> {
        let mut command = Command::new(build()?);
        command.args(["--bind", "127.0.0.1:0"]);
        let mut child = KillOnDrop(command.stdout(Stdio::piped()).spawn()?);
        let mut line = String::new();
        BufReader::new(child.0.stdout.as_mut().ok_or("the service has no output")?).read_line(&mut line)?;
        let address = line.trim().strip_prefix("listening on ws://").ok_or("the service did not start")?.parse()?;
        Ok(Self { child, address })
    }

    fn read(&self, file: &str) -> Result<String> {
        let path = format!("/proc/{}/{file}", self.child.0.id());
        Ok(fs::read_to_string(&path).map_err(|error| format!("cannot read {path}: {error}"))?)
    }

    pub(crate) fn peak_resident_mb(&self) -> Result<f64> {
        let status = self.read("status")?;
        let kibibytes = status.split_whitespace().skip_while(|&it| it != "VmHWM:").nth(1).ok_or("no VmHWM")?;
        Ok(kibibytes.parse::<f64>()? * 1024.0 / 1e6)
    }

    /// In the program and in the kernel: the 14th and 15th fields, where the 2nd ends with a bracket.
    pub(crate) fn cpu_time(&self) -> Result<Duration> {
        let stat = self.read("stat")?;
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        fields.skip(11).take(2).map(|it| Ok(CLOCK_TICK * it.parse::<u32>()?)).sum()
    }
}
