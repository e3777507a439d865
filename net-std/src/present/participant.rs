//! What a peer's session and a server's client have in common.

use std::io::Write;
use std::time::Duration;

use tickback::{EventReport, Inputs, Simulate, Timeline};

use crate::replay::{Header, RecentLink, Recorder, ReplayError, Save, SharedWriter};
use crate::{Client, Download, NetError, Notice, Player, Refusal, Session, Stats, Status, Transport};

pub(crate) type InputOf<S> = <S as Simulate<'static>>::Input;
type Ask<'a, S> = dyn FnMut(usize, &S) -> InputOf<S> + 'a;
pub(crate) type ReportOf<S> = EventReport<<S as Simulate<'static>>::Event>;

mod sealed {
    use crate::replay::{RecentLink, Recorder, SharedWriter};

    pub trait Sealed {
        fn recorder(&self) -> Option<&Recorder<SharedWriter>>;

        fn add_recent(&mut self, link: RecentLink);
    }
}

/// Declares each method, and forwards it to the one of the same name on both types.
macro_rules! participant {
    (
        $(#[$about:meta])*
        reading { $(fn $read:ident($($key:ident: $key_type:ty),*) -> $answer:ty;)* }
        acting { $(fn $act:ident($($arg:ident: $arg_type:ty),*) $(-> $outcome:ty)?;)* }
    ) => {
        $(#[$about])*
        pub trait Participant: sealed::Sealed {
            /// What it simulates.
            type Sim: Simulate<'static>;

            $(
                #[doc = concat!("As [`Session::", stringify!($read), "`] and [`Client::", stringify!($read), "`].")]
                fn $read(&self, $($key: $key_type),*) -> $answer;
            )*
            $(
                #[doc = concat!("As [`Session::", stringify!($act), "`] and [`Client::", stringify!($act), "`].")]
                fn $act(&mut self, $($arg: $arg_type),*) $(-> $outcome)?;
            )*

            /// As [`Session::confirmed_inputs`] and [`Client::confirmed_inputs`].
            fn confirmed_inputs(&self) -> Box<dyn Iterator<Item = (u32, Inputs<'_>)> + '_>;

            /// One of the [`Session::buffered_inputs`] or [`Client::buffered_inputs`].
            fn buffered_input(&self, seat: usize, index: usize) -> Option<InputOf<Self::Sim>>;
        }

        participant! {
            @for Session Client:
            { $($read($($key: $key_type),*) -> $answer;)* }
            { $($act($($arg: $arg_type),*) $(-> $outcome)?;)* }
        }
    };
    (@for $($type:ident)*: $reading:tt $acting:tt) => {
        $(participant!(@on $type $reading $acting);)*
    };
    (
        @on $type:ident
        { $($read:ident($($key:ident: $key_type:ty),*) -> $answer:ty;)* }
        { $($act:ident($($arg:ident: $arg_type:ty),*) $(-> $outcome:ty)?;)* }
    ) => {
        impl<S: Simulate<'static>, T> sealed::Sealed for $type<S, T> {
            fn recorder(&self) -> Option<&Recorder<SharedWriter>> {
                self.history.recorder.as_ref()
            }

            fn add_recent(&mut self, link: RecentLink) {
                self.history.add_recent(link);
            }
        }

        impl<S: Simulate<'static>, T: Transport> Participant for $type<S, T> {
            type Sim = S;

            $(fn $read(&self, $($key: $key_type),*) -> $answer { $type::$read(self, $($key),*) })*
            $(fn $act(&mut self, $($arg: $arg_type),*) $(-> $outcome)? { $type::$act(self, $($arg),*) })*

            fn confirmed_inputs(&self) -> Box<dyn Iterator<Item = (u32, Inputs<'_>)> + '_> {
                Box::new($type::confirmed_inputs(self))
            }

            fn buffered_input(&self, seat: usize, index: usize) -> Option<S::Input> {
                self.buffered_inputs(seat).nth(index)
            }
        }
    };
}

participant! {
    /// One machine's part in a match: a [`Session`] between peers, or a server's [`Client`]. Write against it, or hold a
    /// `dyn Participant`, for a game that offers both. No other type can implement it, so that it can gain methods.
    reading {
        fn status() -> Status;
        fn sim() -> &Self::Sim;
        fn timeline() -> &Timeline<'static, Self::Sim>;
        fn frame() -> u32;
        fn confirmed() -> u32;
        fn is_local(seat: usize) -> bool;
        fn player(seat: usize) -> Player;
        fn input_delay() -> u32;
        fn tick_fraction() -> f32;
        fn stats() -> Stats;
        fn download() -> Option<Download>;
        fn refusal() -> Option<&Refusal>;
        fn recording_error() -> Option<&ReplayError>;
    }
    acting {
        fn update(elapsed: Duration) -> Result<Status, NetError>;
        fn update_with(elapsed: Duration, input: &mut Ask<Self::Sim>) -> Result<Status, NetError>;
        fn set_input(seat: usize, input: InputOf<Self::Sim>) -> Result<(), NetError>;
        fn send_command_bytes(seat: usize, command: &[u8]) -> Result<(), NetError>;
        fn set_input_delay(frames: u32) -> Result<(), NetError>;
        fn leave();
        fn checksum() -> u64;
        fn poll_event() -> Option<ReportOf<Self::Sim>>;
        fn poll_notice() -> Option<Notice>;
        fn record(recorder: Recorder<Box<dyn Write + Send>>);
        fn stop_recording();
        fn save(header: Header) -> Result<Save, ReplayError>;
    }
}
