//! The service's address.

use std::fmt;

use http::Uri;

use crate::OnlineError;

/// A WebSocket URL. It prints in its plain form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ServiceUrl {
    pub(crate) is_secure: bool,
    /// A name or an IP address, without brackets.
    pub(crate) host: String,
    pub(crate) port: u16,
    path: String,
}

impl ServiceUrl {
    /// `http` and `https` mean `ws` and `wss`, as they do to a browser.
    pub(crate) fn parse(text: &str) -> Result<Self, OnlineError> {
        let wrong = |cause| OnlineError::Url { url: text.into(), cause };
        let is_secure = match text.trim().split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase()).as_deref() {
            Some("ws" | "http") => false,
            Some("wss" | "https") => true,
            _ => return Err(wrong("it must start with wss:// if the service has a certificate, or else ws://")),
        };
        let uri: Uri = text.trim().parse().map_err(|_| wrong("it is not a URL"))?;
        let authority = uri.authority().filter(|it| !it.host().is_empty()).ok_or_else(|| wrong("it names no host"))?;
        let port = match authority.as_str().strip_prefix(authority.host()) {
            Some("") if is_secure => 443,
            Some("") => 80,
            Some(_) if !authority.as_str().contains('@') => authority
                .port_u16()
                .filter(|&port| port > 0)
                .ok_or_else(|| wrong("its port must be from 1 to 65535"))?,
            _ => return Err(wrong("it must not have a user name")),
        };
        let host = authority.host().trim_matches(['[', ']']).to_ascii_lowercase();
        let path = uri.query().map_or(uri.path().into(), |query| format!("{}?{query}", uri.path()));
        Ok(Self { is_secure, host, port, path })
    }
}

impl fmt::Display for ServiceUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { host, port, path, .. } = self;
        let scheme = if self.is_secure { "wss" } else { "ws" };
        let (open, close) = if host.contains(':') { ("[", "]") } else { ("", "") };
        write!(f, "{scheme}://{open}{host}{close}:{port}{path}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_people_type_it() {
        for (typed, plain) in [
            (" WSS://Rooms.Example.com\r\n", "wss://rooms.example.com:443/"),
            ("https://example.com/Rooms?a=1", "wss://example.com:443/Rooms?a=1"),
            ("http://192.0.2.7", "ws://192.0.2.7:80/"),
            ("ws://[2001:db8::1]:7780", "ws://[2001:db8::1]:7780/"),
        ] {
            assert_eq!(ServiceUrl::parse(typed).unwrap().to_string(), plain);
        }
    }

    #[test]
    fn a_wrong_address_says_what_is_wrong() {
        for (typed, cause) in [
            ("192.0.2.7:7780", "must start with wss://"),
            ("udp://example.com", "must start with wss://"),
            ("ws://example.com:77800", "port"),
            ("ws://me@example.com", "user name"),
            ("ws://:7780", "no host"),
            ("ws://two words", "not a URL"),
        ] {
            let message = ServiceUrl::parse(typed).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
