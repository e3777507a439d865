//! One player, at a loopback address of its own.

use std::future::pending;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};
use tickback_rooms_protocol::{Build, Hello, Intent, RoomCode, ToPlayer, ToService, VERSION, Welcome, decode, encode};
use tokio::net::{TcpSocket, TcpStream, UdpSocket};
use tokio::time::{interval_at, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::turn_client::TurnClient;
use crate::{PAYLOAD_BYTES, RATE, Result, SECONDS};

/// As `tickback-online` pings an idle connection.
const PING_INTERVAL: Duration = Duration::from_secs(2);
const PAYLOAD: [u8; PAYLOAD_BYTES] = [7; PAYLOAD_BYTES];

pub(crate) enum Carrier {
    /// The match is direct, so the service sees none of it.
    Direct,
    WebSocket,
    Turn {
        socket: UdpSocket,
        client: Box<TurnClient>,
        peer: Option<SocketAddr>,
    },
}

pub(crate) struct Player {
    socket: WebSocketStream<TcpStream>,
    number: u32,
    welcome: Welcome,
    pub(crate) carrier: Carrier,
    pub(crate) received: u32,
}

impl Player {
    pub(crate) async fn enter(service: SocketAddr, number: u32, intent: Intent) -> Result<Self> {
        let tcp = TcpSocket::new_v4()?;
        tcp.bind((Ipv4Addr::from_bits(0x7f01_0001 + number), 0).into())?;
        let stream = tcp.connect(service).await?;
        stream.set_nodelay(true)?;
        let config = WebSocketConfig::default().read_buffer_size(2048);
        let (mut socket, _) = client_async_with_config(format!("ws://{service}"), stream, Some(config)).await?;
        let build = Build { game: "load".into(), version: "1".into() };
        let ticket = u128::from(number).to_le_bytes();
        let hello = Hello { version: VERSION, build, name: format!("player {number}"), ticket, intent };
        socket.send(Message::binary(encode(&hello))).await?;
        let welcome = match decode(&socket.next().await.ok_or("the service did not answer")??.into_data()) {
            Some(ToPlayer::Welcome(welcome)) => welcome,
            other => return Err(format!("player {number} got {other:?}").into()),
        };
        socket.send(Message::binary(encode(&ToService::Ready(true)))).await?;
        Ok(Self { socket, number, welcome, carrier: Carrier::Direct, received: 0 })
    }

    pub(crate) fn code(&self) -> RoomCode {
        self.welcome.code
    }

    pub(crate) async fn allocate(&mut self) -> Result<SocketAddr> {
        let (local, service) = (self.socket.get_ref().local_addr()?, self.socket.get_ref().peer_addr()?);
        let socket = UdpSocket::bind((local.ip(), 0)).await?;
        socket.connect(service).await?;
        let mut client = Box::new(TurnClient::new(socket.local_addr()?, service, &self.welcome.relay));
        exchange(&socket, &mut client, |it| it.relayed.is_some()).await?;
        let relayed = client.relayed.ok_or("no allocation")?;
        self.carrier = Carrier::Turn { socket, client, peer: None };
        Ok(relayed)
    }

    pub(crate) async fn bind_channel(&mut self, to: SocketAddr) -> Result<()> {
        let Carrier::Turn { socket, client, peer } = &mut self.carrier else { return Err("no allocation".into()) };
        client.bind_channel(*peer.insert(to));
        exchange(socket, client, |it| it.has_channel).await
    }

    /// Sends for the length of the test, and listens a little longer. It fails if the service drops it.
    pub(crate) async fn play(mut self, first_send: Instant) -> Result<Self> {
        let mut ticks = interval_at(first_send.into(), Duration::from_secs(1) / RATE);
        let mut pings = interval_at((first_send + PING_INTERVAL * (self.number % 1000) / 1000).into(), PING_INTERVAL);
        let mut end = std::pin::pin!(sleep_until((first_send + Duration::from_secs(u64::from(SECONDS) + 1)).into()));
        let mut to_send = if let Carrier::Direct = self.carrier { 0 } else { RATE * SECONDS };
        loop {
            tokio::select! {
                _ = ticks.tick(), if to_send > 0 => {
                    to_send -= 1;
                    self.send().await?;
                }
                _ = pings.tick(), if !matches!(self.carrier, Carrier::WebSocket) => {
                    self.socket.send(Message::binary(encode(&ToService::Ping))).await?;
                }
                message = self.socket.next() => {
                    let bytes = message.ok_or("the service closed a connection")??.into_data();
                    let is_datagram = matches!(decode(&bytes), Some(ToPlayer::Datagram(_, it)) if it == PAYLOAD);
                    self.received += u32::from(is_datagram);
                }
                data = receive_by_turn(&mut self.carrier) => self.received += u32::from(data? == PAYLOAD),
                () = &mut end => return Ok(self),
            }
        }
    }

    async fn send(&mut self) -> Result<()> {
        if let Carrier::Turn { socket, client, peer: Some(peer) } = &mut self.carrier {
            socket.send(&client.wrap(*peer, &PAYLOAD)).await?;
        } else {
            let datagram = ToService::Datagram(1 - self.welcome.you, &PAYLOAD);
            self.socket.send(Message::binary(encode(&datagram))).await?;
        }
        Ok(())
    }
}

async fn receive_by_turn(carrier: &mut Carrier) -> Result<Vec<u8>> {
    let Carrier::Turn { socket, client, .. } = carrier else { return pending().await };
    let mut buffer = [0; 512];
    let length = socket.recv(&mut buffer).await?;
    Ok(client.receive(&buffer[..length]).map(|(_, data)| data).unwrap_or_default())
}

async fn exchange(socket: &UdpSocket, client: &mut TurnClient, is_done: fn(&TurnClient) -> bool) -> Result<()> {
    let mut buffer = [0; 512];
    while !is_done(client) {
        // The client paces its requests.
        client.now += Duration::from_millis(100);
        socket.send(&client.poll().ok_or("the TURN client has given up")?).await?;
        let length = timeout(Duration::from_secs(5), socket.recv(&mut buffer)).await??;
        client.receive(&buffer[..length]);
    }
    Ok(())
}
