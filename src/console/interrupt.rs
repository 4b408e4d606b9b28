use std::process;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use super::note;

static STOP: AtomicBool = AtomicBool::new(false);

/// A flag that Ctrl-C or a termination signal raises. A second signal ends the process at once.
pub fn stop_on_interrupt() -> &'static AtomicBool {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let installed = ctrlc::set_handler(|| {
            if STOP.swap(true, Ordering::Relaxed) {
                process::exit(130);
            }
        });
        if let Err(error) = installed {
            note!("warning: Ctrl-C will stop without a result: {error}");
        }
    });
    &STOP
}
