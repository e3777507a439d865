//! The network between the routers: a switch that delays every packet, and records it. It needs no `netem`, which
//! many kernels lack.
//!
//! Usage: internet DELAY_MS CAPTURE_FILE DEVICE=NETWORK...
//!
//! It makes each TUN device, and gives it the packets for that IPv4 /24 network. Those for any other are dropped.
//! A line of the capture is the Unix time in milliseconds, and a packet in hexadecimal.

use std::error::Error;
use std::ffi::{c_int, c_ulong};
use std::fs::File;
use std::io::{self, LineWriter, Read, Write};
use std::net::Ipv4Addr;
use std::os::fd::AsRawFd;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

// From linux/if_tun.h.
const TUNSETIFF: c_ulong = 0x4004_54ca;
const IFF_TUN: u16 = 0x0001;
const IFF_NO_PI: u16 = 0x1000;

unsafe extern "C" {
    fn ioctl(file: c_int, request: c_ulong, ...) -> c_int;
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [delay_ms, capture, devices @ ..] = &arguments[..] else {
        return Err("usage: internet DELAY_MS CAPTURE_FILE DEVICE=NETWORK...".into());
    };
    let delay = Duration::from_millis(delay_ms.parse()?);
    let mut capture = LineWriter::new(File::create(capture)?);
    let (sender, packets) = mpsc::channel();
    let mut routes = Vec::new();
    for device in devices {
        let (name, network) = device.split_once('=').ok_or("a device needs its network")?;
        let device = make_device(name).map_err(|error| format!("cannot make a device with /dev/net/tun: {error}"))?;
        routes.push((network.parse::<Ipv4Addr>()?.octets(), device.try_clone()?));
        let sender = sender.clone();
        thread::spawn(move || read_packets(device, &sender));
    }
    println!(r#"{{"loaded":true}}"#);

    // With one delay for all, packets are due in the order of their arrival.
    for (arrival, packet) in packets {
        let hex: String = packet.iter().map(|byte| format!("{byte:02x}")).collect();
        writeln!(capture, "{} {hex}", UNIX_EPOCH.elapsed()?.as_millis())?;
        thread::sleep(delay.saturating_sub(arrival.elapsed()));
        if let Some((_, device)) = routes.iter_mut().find(|(network, _)| packet[16..19] == network[..3]) {
            // A device that is down loses the packet.
            let _ = device.write(&packet);
        }
    }
    Ok(())
}

fn make_device(name: &str) -> io::Result<File> {
    let device = File::options().read(true).write(true).open("/dev/net/tun")?;
    // A `struct ifreq`: 16 bytes of name, and then the flags.
    let mut request = [0; 40];
    (&mut request[..15]).write_all(name.as_bytes())?;
    request[16..18].copy_from_slice(&(IFF_TUN | IFF_NO_PI).to_ne_bytes());
    // SAFETY: the file is open, and the call reads and writes one `ifreq`, which is at most 40 bytes.
    match unsafe { ioctl(device.as_raw_fd(), TUNSETIFF, request.as_mut_ptr()) } {
        0 => Ok(device),
        _ => Err(io::Error::last_os_error()),
    }
}

fn read_packets(mut device: File, packets: &Sender<(Instant, Vec<u8>)>) {
    let mut buffer = [0; 2048];
    while let Ok(len) = device.read(&mut buffer) {
        let is_ipv4 = len >= 20 && buffer[0] >> 4 == 4;
        if is_ipv4 && packets.send((Instant::now(), buffer[..len].to_vec())).is_err() {
            return;
        }
    }
}
