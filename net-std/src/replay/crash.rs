//! Gets the inputs of a tick that fails into the recording, though they are not confirmed and the process may not
//! outlive the tick.
//!
//! Before each tick, the inputs that lead to it are left in a thread-local. A panic hook writes them out, since under
//! `panic = "abort"` nothing else runs. A drop guard does so after an error, or if the program has replaced the hook.

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::{panic, thread};

use super::ReplayError;
use super::format::{Chunk, MAX_FILE_BYTES};
use super::rows::Rows;

/// The inputs from the last that are in the file to those of a tick that may fail.
#[derive(Default)]
pub(super) struct CrashInputs {
    pub(super) first: u32,
    pub(super) confirmed: u32,
    pub(super) rows: Rows,
}

impl CrashInputs {
    pub(super) fn write(&self, out: &mut Vec<u8>) -> Result<(), ReplayError> {
        let Self { first, confirmed, ref rows } = *self;
        Chunk::Crash { first, confirmed, packed: &rows.pack() }.write(out)
    }
}

/// A recording's writer, which its recorder shares with the panic hook.
#[derive(Clone)]
pub struct SharedWriter(Arc<Mutex<Output>>);

struct Output {
    writer: Box<dyn Write + Send>,
    written: usize,
    /// Why a crash could not be written. The recorder gets it from its next write.
    error: Option<io::Error>,
}

impl SharedWriter {
    /// `writer` has already been given `written` bytes.
    pub(super) fn new(writer: impl Write + Send + 'static, written: usize) -> Self {
        install_hook();
        Self(Arc::new(Mutex::new(Output { writer: Box::new(writer), written, error: None })))
    }

    fn lock(&self) -> MutexGuard<'_, Output> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has the inputs that `describe` gives written at a panic, or when the guard is dropped, unless
    /// [`disarm`](Self::disarm) comes first.
    pub(super) fn arm(&self, describe: impl FnOnce(&mut CrashInputs)) -> WriteOnDrop {
        RUNNING.with_borrow_mut(|running| {
            describe(&mut running.inputs);
            running.out = Some(self.clone());
        });
        WriteOnDrop
    }

    pub(super) fn disarm() {
        RUNNING.with_borrow_mut(|running| running.out = None);
    }
}

impl Write for SharedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut output = self.lock();
        output.error.take().map_or(Ok(()), Err)?;
        if output.written + bytes.len() > MAX_FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        output.writer.write(bytes).inspect(|len| output.written += len)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.lock().writer.flush()
    }
}

/// The recorded tick that this thread is in, if `out` is set.
#[derive(Default)]
struct Running {
    out: Option<SharedWriter>,
    inputs: CrashInputs,
}

thread_local!(static RUNNING: RefCell<Running> = RefCell::default());

pub(super) struct WriteOnDrop;

impl Drop for WriteOnDrop {
    fn drop(&mut self) {
        write_crash();
    }
}

/// Writes the running tick's inputs, once. A panic here would abort, so a thread-local that is gone or in use counts
/// as no tick.
fn write_crash() {
    let take = |running: &RefCell<Running>| {
        let mut running = running.try_borrow_mut().ok()?;
        Some((running.out.take()?, std::mem::take(&mut running.inputs)))
    };
    let Ok(Some((mut out, inputs))) = RUNNING.try_with(take) else { return };
    let mut chunk = Vec::new();
    let encoded = inputs.write(&mut chunk).map_err(io::Error::other);
    if let Err(error) = encoded.and_then(|()| out.write_all(&chunk)).and_then(|()| out.flush()) {
        out.lock().error = Some(error);
    }
}

/// The hook that was there still runs, after ours, since it may end the process.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    // Hooks cannot be changed during a panic.
    if !thread::panicking() {
        INSTALLED.call_once(|| {
            let previous = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                write_crash();
                previous(panic);
            }));
        });
    }
}
