//! Ctrl-C ends the program at once, unless a draft has to be removed first.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

#[derive(Default)]
struct Flags {
    is_free_to_end: Arc<AtomicBool>,
    /// The signal that has come, or 0.
    caught: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Result<Flags, io::ErrorKind>> = LazyLock::new(|| {
    let flags = Flags::default();
    let register = || -> io::Result<()> {
        for &signal in TERM_SIGNALS {
            flag::register_usize(signal, flags.caught.clone(), signal as usize)?;
            flag::register_conditional_default(signal, flags.is_free_to_end.clone())?;
        }
        // Once this is caught, a file past `ulimit -f` is an error like a full disk.
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
        Ok(())
    };
    register().map(|()| flags).map_err(|cause| cause.kind())
});

/// While this lives, a signal to end only makes [`Held::check`] fail. It takes effect afterwards.
pub struct Held(&'static Flags);

impl Held {
    pub fn new() -> io::Result<Held> {
        let flags = FLAGS.as_ref().map_err(|&cause| cause)?;
        flags.is_free_to_end.store(false, SeqCst);
        Ok(Held(flags))
    }

    pub fn check(&self) -> io::Result<()> {
        if self.0.caught.load(SeqCst) == 0 { Ok(()) } else { Err(io::Error::other("interrupted")) }
    }

    /// A writer that stops once a signal has come.
    pub fn watch(&self, out: impl Write) -> impl Write {
        Watched(self, out)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.is_free_to_end.store(true, SeqCst);
        if let signal @ 1.. = self.0.caught.load(SeqCst) {
            let _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}

struct Watched<'a, W>(&'a Held, W);

impl<W: Write> Write for Watched<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.check().and_then(|()| self.1.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}
