//! `IP_PKTINFO`: reads the local address to which a datagram came, and sets the one from which it leaves.
//!
//! Both travel as control messages of the call that moves the datagram, so they cost no system call of their own. Each
//! system's `PacketInfo` has `enable`, `send` and `receive`.

#[cfg_attr(any(target_os = "linux", target_os = "android", target_vendor = "apple"), path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(
    not(any(target_os = "linux", target_os = "android", target_vendor = "apple", windows)),
    path = "unsupported.rs"
)]
mod system;

pub(super) use system::PacketInfo;
