//! The certificate and its key, read again when they are renewed.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};

/// Each file's time of change and length.
type Stamps = [Option<(SystemTime, u64)>; 2];

pub(super) struct Tls {
    cert: PathBuf,
    key: PathBuf,
    stamps: Stamps,
    pub(super) acceptor: TlsAcceptor,
}

impl Tls {
    pub(super) fn load(cert: PathBuf, key: PathBuf) -> io::Result<Self> {
        Ok(Self { stamps: stamps(&cert, &key), acceptor: acceptor(&cert, &key)?, cert, key })
    }

    /// A renewal writes one file and then the other, so a pair that does not work is not yet an error.
    pub(super) fn reload_if_changed(&mut self) {
        let stamps = stamps(&self.cert, &self.key);
        if std::mem::replace(&mut self.stamps, stamps) != stamps {
            match acceptor(&self.cert, &self.key) {
                Ok(acceptor) => {
                    tracing::info!("loaded the new certificate");
                    self.acceptor = acceptor;
                }
                Err(error) => tracing::warn!("keeping the old certificate: {error}"),
            }
        }
    }
}

fn stamps(cert: &Path, key: &Path) -> Stamps {
    [cert, key].map(|path| fs::metadata(path).and_then(|it| Ok((it.modified()?, it.len()))).ok())
}

fn acceptor(cert: &Path, key: &Path) -> io::Result<TlsAcceptor> {
    let chain = CertificateDer::pem_file_iter(cert).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = chain.and_then(|it| if it.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(it) });
    let chain = chain.map_err(|error| unreadable("certificate", cert, error))?;
    let private = PrivateKeyDer::from_pem_file(key).map_err(|error| unreadable("private key", key, error))?;
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds with only a C compiler")]
    let provider = crypto::ring::default_provider();
    let config = ServerConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, private))
        .map_err(|error| invalid(format_args!("cannot use {} with {}: {error}", cert.display(), key.display())))?;
    Ok(Arc::new(config).into())
}

fn unreadable(what: &str, path: &Path, error: pem::Error) -> io::Error {
    let path = path.display();
    match error {
        pem::Error::Io(error) => io::Error::new(error.kind(), format!("cannot read the {what} {path}: {error}")),
        pem::Error::NoItemsFound => invalid(format_args!("{path} has no {what} in PEM form")),
        error => invalid(format_args!("the {what} {path} is not valid PEM: {error}")),
    }
}

fn invalid(message: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}
