//! The service as a process of its own, measured through `/proc`.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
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

pub(crate) struct ServiceProcess {
    child: KillOnDrop,
    pub(crate) address: SocketAddr,
}

impl ServiceProcess {
    /// On Unix `cargo run` becomes the program that it has built, so the child's id is the service's.
    pub(crate) fn start() -> Result<Self> {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(["run", "--release", "-p", "tickback-rooms", "--", "--bind", "127.0.0.1:0"]);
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
