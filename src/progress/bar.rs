//! A progress bar that appears only on a terminal, and only once the work has taken a while.

use std::fs::File;
use std::io::IsTerminal;
use std::sync::LazyLock;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(120);

/// Files load in parallel, and their bars must share the screen.
static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A file whose reads advance a bar.
pub type Counted = indicatif::ProgressBarIter<File>;

/// Dropping it clears the bar.
pub struct Progress {
    bar: ProgressBar,
    /// The thread that shows the bar, which ends when the sender is dropped.
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// With no `total` it shows only that time passes.
    pub fn start(label: String, total: Option<u64>) -> Self {
        let template =
            if total.is_some() { "{msg} [{bar:30}] {percent}% {elapsed}" } else { "{msg} {spinner} {elapsed}" };
        let style = ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
        let bar =
            ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden()).with_style(style).with_message(label);
        let painter = std::io::stderr().is_terminal().then(|| {
            let ((sender, done), bar) = (channel(), bar.clone());
            let paint = move || {
                let goes_on = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
                if goes_on(DELAY) {
                    SCREEN.add(bar.clone());
                    while goes_on(TICK) {
                        bar.tick();
                    }
                    bar.finish_and_clear();
                    SCREEN.remove(&bar);
                }
            };
            (sender, std::thread::spawn(paint))
        });
        Self { bar, painter }
    }

    pub fn advance(&self, amount: u64) {
        self.bar.inc(amount);
    }

    pub fn counting(&self, file: File) -> Counted {
        self.bar.wrap_read(file)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, painter)) = self.painter.take() {
            drop(sender);
            let _ = painter.join();
        }
    }
}
