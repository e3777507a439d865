//! The one HTTP request that opens a connection.

use std::io;
use std::net::{IpAddr, SocketAddr};

use tickback_rooms_protocol::VERSION;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio_tungstenite::tungstenite::handshake::machine::TryParse;
use tokio_tungstenite::tungstenite::handshake::server::{Request, create_response, write_response};

/// A browser sends the site's cookies too.
const MAX_HEAD_BYTES: usize = 16 << 10;

pub(super) trait Stream: AsyncRead + AsyncWrite + Unpin {}

impl<S: AsyncRead + AsyncWrite + Unpin> Stream for S {}

pub(super) struct Upgraded {
    /// What was read past the request.
    pub(super) rest: Vec<u8>,
    pub(super) forwarded_for: Option<IpAddr>,
}

/// Accepts a WebSocket on any path. Any other request gets a line of text, and `None`.
pub(super) async fn upgrade(stream: &mut impl Stream) -> io::Result<Option<Upgraded>> {
    let mut head = Vec::new();
    let (status, text) = loop {
        head.reserve(1024);
        if stream.read_buf(&mut head).await? == 0 {
            return Ok(None);
        }
        let (length, request) = match Request::try_parse(&head) {
            Ok(Some(parsed)) => parsed,
            Ok(None) if head.len() < MAX_HEAD_BYTES => continue,
            Ok(None) => break ("431 Request Header Fields Too Large", "the request's headers are too long".into()),
            Err(error) => break ("400 Bad Request", format!("expected an HTTP/1.1 GET request: {error}")),
        };
        match create_response(&request) {
            Ok(response) => {
                let mut bytes = Vec::new();
                write_response(&mut bytes, &response).map_err(io::Error::other)?;
                stream.write_all(&bytes).await?;
                stream.flush().await?;
                return Ok(Some(Upgraded { rest: head[length..].into(), forwarded_for: forwarded_for(&request) }));
            }
            Err(error) if request.headers().contains_key("Sec-WebSocket-Key") => {
                break ("400 Bad Request", error.to_string());
            }
            Err(_) => break ("200 OK", format!("tickback-rooms {}, protocol {VERSION}", env!("CARGO_PKG_VERSION"))),
        }
    };
    answer(stream, status, &text).await.map(|()| None)
}

pub(super) async fn answer(stream: &mut impl Stream, status: &str, line: &str) -> io::Result<()> {
    let headers = format!("Content-Type: text/plain\r\nContent-Length: {}\r\nConnection: close", line.len() + 1);
    stream.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{line}\n").as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with bytes unread would reset the connection, and the answer could be lost.
    tokio::io::copy(&mut stream.take(MAX_HEAD_BYTES as u64), &mut tokio::io::sink()).await.map(drop)
}

/// The last entry is the one that the nearest proxy added. Those before it are whatever the client claimed.
fn forwarded_for(request: &Request) -> Option<IpAddr> {
    let header = request.headers().get_all("X-Forwarded-For").iter().next_back()?;
    let entry = str::from_utf8(header.as_bytes().rsplit(|&it| it == b',').next()?).ok()?.trim();
    entry.parse().or_else(|_| entry.parse().map(|it: SocketAddr| it.ip())).ok()
}
