//! The file that a plot is written to.

use std::path::Path;

use rps_client::{Code, Error};

use crate::Result;
use crate::session::Session;
use crate::system::files;

/// The second line of every plot, by which an earlier one is recognised.
const MARKER: &str = "<!-- Drawn by rps. -->";
/// More than the first two lines take.
const HEAD_BYTES: usize = 256;

/// A path at which a plot may be written.
pub(crate) struct PlotFile<'a> {
    path: &'a Path,
}

impl<'a> PlotFile<'a> {
    /// Call this before the work that is to be plotted, with the path of any log that it writes.
    /// Replacing anything but an earlier plot needs a yes.
    pub(crate) fn check(session: &Session, path: &'a Path, log: Option<&Path>) -> Result<Self> {
        let target = files::check_output_path(path)?;
        if let Some(log) = log
            && files::check_output_path(log)? == target
        {
            let message = "--plot names the same file as the log: choose another name";
            return Err(Error::new(Code::BadUsage, message));
        }
        if files::has_content(path) && !is_plot(path) {
            session.agree_to_replace(path, "is not one of rps's plots")?;
        }
        Ok(Self { path })
    }

    pub(crate) fn write(self, svg: &str) -> Result<()> {
        let marked = svg.replacen('\n', &format!("\n{MARKER}\n"), 1);
        files::write_text(self.path, &marked, |_| Ok(()))
    }
}

fn is_plot(path: &Path) -> bool {
    files::read(path, HEAD_BYTES).is_ok_and(|head| String::from_utf8_lossy(&head).contains(MARKER))
}
