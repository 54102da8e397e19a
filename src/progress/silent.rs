//! No progress bar, for a library inside a host program.

pub type Counted = std::fs::File;

pub struct Progress;

impl Progress {
    pub fn start(_label: String, _total: Option<u64>) -> Self {
        Self
    }

    pub fn advance(&self, _amount: u64) {}

    pub fn counting(&self, file: Counted) -> Counted {
        file
    }
}
