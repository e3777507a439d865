//! A sender and a receiver, joined by a seeded bad link whose time is counted in ticks.

use tickback::stream::{Budget, MAX_DATAGRAM_BYTES, Receiver, Scene, Schema, Sender};
use tickback::{Fx, Rng};

pub(crate) const MATCH: u32 = 7;
/// Charged to each datagram, for the headers of IP, UDP and a transport.
pub(crate) const OVERHEAD: u32 = 50;
pub(crate) const AMPLE: Budget = Budget::per_update(1 << 20).overhead(OVERHEAD);

/// Each way. Chances are in hundredths.
#[derive(Clone, Copy, Default)]
pub(crate) struct Weather {
    pub(crate) delay: u32,
    pub(crate) jitter: u32,
    pub(crate) loss: u32,
    pub(crate) duplication: u32,
}

pub(crate) const CALM: Weather = Weather { delay: 0, jitter: 0, loss: 0, duplication: 0 };
pub(crate) const STORM: Weather = Weather { delay: 2, jitter: 9, loss: 30, duplication: 20 };

#[derive(Default)]
struct Pipe(Vec<(u32, Vec<u8>)>);

impl Pipe {
    fn push(&mut self, bytes: &[u8], now: u32, weather: Weather, rng: &mut Rng) {
        for _ in 0..1 + u32::from(rng.below(100) < weather.duplication) {
            if rng.below(100) >= weather.loss {
                self.0.push((now + weather.delay + rng.below(weather.jitter + 1), bytes.to_vec()));
            }
        }
    }

    fn arrivals(&mut self, now: u32) -> Vec<Vec<u8>> {
        self.0.extract_if(.., |(due, _)| *due <= now).map(|(_, bytes)| bytes).collect()
    }
}

pub(crate) struct Link {
    pub(crate) scene: Scene<'static>,
    pub(crate) sender: Sender<'static>,
    pub(crate) receiver: Receiver<'static>,
    pub(crate) weather: Weather,
    /// All that the sender has sent, with the overhead.
    pub(crate) bytes: usize,
    /// What the viewer has been handed: each announcement's tick and bytes.
    pub(crate) announcements: Vec<(u32, Vec<u8>)>,
    pub(crate) now: u32,
    down: Pipe,
    up: Pipe,
    rng: Rng,
}

impl Link {
    pub(crate) fn new(schema: Schema, budget: Budget, weather: Weather) -> Self {
        let scene = Scene::new(schema, MATCH).unwrap();
        let (sender, receiver) = (Sender::new(&scene, budget).unwrap(), Receiver::new(schema, MATCH).unwrap());
        let (down, up, rng) = (Pipe::default(), Pipe::default(), Rng::new(11));
        Self { scene, sender, receiver, weather, bytes: 0, announcements: Vec::new(), now: 0, down, up, rng }
    }

    /// Sends an update, and returns its datagrams.
    pub(crate) fn send(&mut self) -> Vec<Vec<u8>> {
        self.deliver();
        let mut sent = Vec::new();
        self.sender.send(&self.scene, |datagram| sent.push(datagram.to_vec())).unwrap();
        for datagram in &sent {
            assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
            self.bytes += datagram.len() + OVERHEAD as usize;
            self.down.push(datagram, self.now, self.weather, &mut self.rng);
        }
        sent
    }

    pub(crate) fn tick(&mut self) {
        self.deliver();
        self.now += 1;
    }

    /// An update and a tick. Returns the bytes sent beyond those of empty datagrams.
    pub(crate) fn update(&mut self) -> usize {
        let sent = self.send();
        self.tick();
        sent.iter().map(|datagram| datagram.len() - 23).sum()
    }

    /// The seconds by which the viewer's newest datagram trails `tick`.
    pub(crate) fn lag(&self, tick: u32) -> Fx {
        Fx::from_ratio((tick - self.receiver.header().map_or(0, |header| header.frame)) as i32, 60)
    }

    fn deliver(&mut self) {
        let arrivals = self.down.arrivals(self.now);
        for datagram in &arrivals {
            self.receiver
                .receive(datagram, |announcement| {
                    self.announcements.push((announcement.frame, announcement.bytes.to_vec()))
                })
                .unwrap();
        }
        if !arrivals.is_empty() {
            self.up.push(&self.receiver.ack(), self.now, self.weather, &mut self.rng);
        }
        self.up.arrivals(self.now).iter().for_each(|ack| self.sender.acknowledge(ack).unwrap());
    }
}
