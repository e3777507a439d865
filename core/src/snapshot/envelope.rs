//! The envelope around all portable bytes: magic, format version, simulation revision, body, CRC-32.

use postcard::ser_flavors::Size;
use serde::Serialize;

use crate::{Error, SIMULATION_REVISION};

pub(crate) const HEADER_BYTES: usize = 10;
pub(crate) const CRC_BYTES: usize = 4;
/// A section that other bytes follow starts with its length.
pub(crate) const LENGTH_BYTES: usize = size_of::<u32>();
static CRC: crc::Crc<u32, crc::Table<16>> = crc::Crc::<u32, crc::Table<16>>::new(&crc::CRC_32_ISO_HDLC);
const UNWRITABLE: Error = Error::Invalid("the state cannot be serialised: postcard needs every length up front");

/// What kind of bytes these are, and the latest version of their layout.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) magic: [u8; 4],
    pub(crate) version: u16,
}

/// Bytes whose envelope is sound.
pub(crate) struct Opened<'a> {
    /// The simulation revision that wrote them.
    pub(crate) revision: u32,
    pub(crate) body: &'a [u8],
}

/// The length that [`seal`] writes.
pub(crate) fn sealed_len(body: &impl Serialize) -> Result<usize, Error> {
    let len: usize = postcard::serialize_with_flavor(body, Size::default()).map_err(|_| UNWRITABLE)?;
    Ok(HEADER_BYTES + len + CRC_BYTES)
}

/// Writes `body` as postcard inside an envelope, and returns the length.
pub(crate) fn seal(format: Format, body: &impl Serialize, out: &mut [u8]) -> Result<usize, Error> {
    let available = out.len();
    let written = out
        .get_mut(HEADER_BYTES..available.saturating_sub(CRC_BYTES))
        .and_then(|room| postcard::to_slice(body, room).ok());
    let Some(end) = written.map(|body| HEADER_BYTES + body.len()) else {
        return Err(Error::TooSmall { what: "the buffer for portable bytes", needed: sealed_len(body)?, available });
    };
    seal_in_place(format, &mut out[..end + CRC_BYTES]);
    Ok(end + CRC_BYTES)
}

/// Fills in the envelope around a body that is already written: the first [`HEADER_BYTES`] and the last [`CRC_BYTES`].
pub(crate) fn seal_in_place(format: Format, bytes: &mut [u8]) {
    let (covered, stored) = bytes.split_at_mut(bytes.len() - CRC_BYTES);
    covered[..4].copy_from_slice(&format.magic);
    covered[4..6].copy_from_slice(&format.version.to_le_bytes());
    covered[6..HEADER_BYTES].copy_from_slice(&SIMULATION_REVISION.to_le_bytes());
    stored.copy_from_slice(&crc(covered));
}

/// As [`seal`], into a new vector.
#[cfg(feature = "alloc")]
pub(crate) fn seal_to_vec(format: Format, body: &impl Serialize) -> Result<alloc::vec::Vec<u8>, Error> {
    let mut out = alloc::vec![0; sealed_len(body)?];
    seal(format, body, &mut out)?;
    Ok(out)
}

pub(crate) fn crc(covered: &[u8]) -> [u8; CRC_BYTES] {
    CRC.checksum(covered).to_le_bytes()
}

/// Whether `bytes` end in the CRC of the rest.
pub(crate) fn is_sealed(bytes: &[u8]) -> bool {
    bytes.split_last_chunk().is_some_and(|(covered, stored)| crc(covered) == *stored)
}

/// A section that starts with its length, and what follows it.
pub(crate) fn split_section(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (len, rest) = bytes.split_first_chunk::<LENGTH_BYTES>()?;
    rest.split_at_checked(u32::from_le_bytes(*len) as usize)
}

/// The format version of bytes that are long enough to hold a header.
pub(crate) fn version(bytes: &[u8]) -> u16 {
    u16::from_le_bytes([bytes[4], bytes[5]])
}

/// Checks the envelope and returns what is inside.
pub(crate) fn open(format: Format, bytes: &[u8]) -> Result<Opened<'_>, Error> {
    const SHORT: Error = Error::Damaged("they are too short to hold a header");
    let (covered, _) = bytes.split_last_chunk::<CRC_BYTES>().ok_or(SHORT)?;
    let (&[m0, m1, m2, m3, _, _, r0, r1, r2, r3], body) = covered.split_first_chunk::<HEADER_BYTES>().ok_or(SHORT)?;
    if [m0, m1, m2, m3] != format.magic {
        return Err(Error::Damaged("they do not start like what this call reads"));
    }
    if !is_sealed(bytes) {
        return Err(Error::Damaged("the CRC does not match, so they were cut short or altered"));
    }
    match version(bytes) {
        0 => Err(Error::Damaged("the format version is zero")),
        found if found > format.version => Err(Error::NewerFormat { found, supported: format.version }),
        _ => Ok(Opened { revision: u32::from_le_bytes([r0, r1, r2, r3]), body }),
    }
}
