//! A page's links to other pages.

use std::collections::BTreeMap;

use js_sys::Array;
use tickback_rooms_protocol::MemberId;
use web_sys::{RtcConfiguration, RtcIceServer, RtcIceTransportPolicy};

use super::events::describe;
use super::link::Link;
use crate::Path;
use crate::platform::{LinkId, Links, RelayServer};

pub(crate) struct PlatformLinks {
    relay: RelayServer,
    relay_only: bool,
    links: BTreeMap<LinkId, Link>,
}

impl PlatformLinks {
    fn configuration(&self) -> RtcConfiguration {
        let RelayServer { host, port, username, password } = &self.relay;
        let address = if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
        // Given only a TURN server, a browser may relay where there is a direct path.
        let urls = Array::of2(&format!("stun:{address}").into(), &format!("turn:{address}?transport=udp").into());
        let server = RtcIceServer::new();
        server.set_urls(&urls);
        server.set_username(username);
        server.set_credential(password);

        let configuration = RtcConfiguration::new();
        configuration.set_ice_servers(&Array::of1(&server));
        if self.relay_only {
            configuration.set_ice_transport_policy(RtcIceTransportPolicy::Relay);
        }
        configuration
    }
}

impl Links for PlatformLinks {
    const KIND: u8 = 1;

    fn new(relay: RelayServer, relay_only: bool) -> Self {
        Self { relay, relay_only, links: BTreeMap::new() }
    }

    fn set_relay(&mut self, relay: RelayServer) {
        self.relay = relay;
    }

    fn open(&mut self, link: LinkId, is_caller: bool) {
        match Link::open(&self.configuration(), is_caller) {
            Ok(opened) => drop(self.links.insert(link, opened)),
            Err(error) => tracing::debug!(error = describe(&error), "the browser gives no peer connection"),
        }
    }

    fn close(&mut self, link: LinkId) {
        self.links.remove(&link);
    }

    fn receive_signal(&mut self, link: LinkId, signal: &[u8]) {
        if let Some(link) = self.links.get_mut(&link) {
            link.receive_signal(signal);
        }
    }

    fn poll_signal(&mut self) -> Option<(LinkId, Vec<u8>)> {
        self.links.iter_mut().find_map(|(&id, link)| Some((id, link.poll_signal()?)))
    }

    fn update(&mut self) {
        self.links.values_mut().for_each(Link::update);
    }

    fn send(&mut self, link: LinkId, frame: &[u8]) {
        if let Some(link) = self.links.get(&link) {
            link.send(frame);
        }
    }

    fn receive(&mut self) -> Option<(MemberId, Vec<u8>)> {
        self.links.iter().find_map(|(id, link)| Some((id.member, link.receive()?)))
    }

    fn path(&self, link: LinkId) -> Option<Path> {
        self.links.get(&link)?.path()
    }
}
