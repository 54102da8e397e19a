//! The window's side of recovery: it keeps a copy of unsaved work, and offers those that earlier windows have left.

use anyhow::{Context, Result};
use indicatif::HumanDuration;

use super::Session;
use crate::edit::RecoveryCopy;
use crate::output::note;
use crate::viewer::action::RecoveryChoice;
use crate::viewer::panel::Question;

impl Session<'_> {
    /// A failure is shown once, and not again at each new try.
    pub(super) fn keep_recovery_copy(&mut self) {
        let Err(error) = self.work.autosave.poll(&mut self.work.document) else { return };
        let fault = format!("the recovery copy is not up to date, so save soon: {error:#}");
        if self.autosave_fault.replace(fault.clone()).as_ref() != Some(&fault) {
            self.panel.complain(fault);
            self.window.request_redraw();
        }
    }

    /// For the document that has just been opened.
    pub(super) fn find_recovery_copies(&mut self) {
        self.offers = RecoveryCopy::find(self.work.document.file());
        self.offers.iter().for_each(|copy| note(format!("there is unsaved work in {}", copy.path().display())));
        self.offers.reverse();
        // A dialog would be in the frames that are timed.
        if self.options.frames.is_some() {
            self.offers.clear();
        }
        self.offer_next();
    }

    pub(super) fn answer_recovery(&mut self, choice: RecoveryChoice) -> Result<()> {
        let Some(copy) = self.offers.pop() else { return Ok(()) };
        if choice == RecoveryChoice::Recover {
            // The others stay on disk, and are offered at the next open.
            self.offers.clear();
            let (path, mut notes) = (copy.path().to_owned(), Vec::new());
            let recovered = self.work.recover(copy, self.paths, &mut notes);
            self.work = recovered.with_context(|| format!("cannot recover {}", path.display()))?;
            notes.insert(0, format!("recovered the work in {}; it is not saved yet", path.display()));
            self.panel.tell(notes.join("\n"));
            return Ok(());
        }
        self.offer_next();
        if choice == RecoveryChoice::Delete { copy.delete() } else { Ok(()) }
    }

    fn offer_next(&mut self) {
        if let Some(copy) = self.offers.last() {
            let age = copy.written().and_then(|time| time.elapsed().ok()).unwrap_or_default();
            self.panel.ask(Question::Recover(copy.path().to_owned(), HumanDuration(age).to_string()));
        }
    }
}
