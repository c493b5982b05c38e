//! Writing a file that the user has named. What it held is lost only with a yes.

use std::path::Path;

use rps_client::{Code, Error};

use super::Session;
use crate::Result;
use crate::system::files;
use crate::terminal::prompt;

impl Session {
    /// Writes `text` to `path`. Replacing any other text needs a yes.
    pub(crate) fn write_text_file(&self, path: &Path, text: &str) -> Result<()> {
        let check_replacing = |_: &Path| {
            if files::holds(path, text) {
                return Ok(());
            }
            self.agree_to_replace(path, "holds something else")
        };
        files::write_text(path, text, check_replacing)
    }

    /// Fails unless the user says yes, by `--yes` or at a prompt. `objection` is what would be
    /// lost, as the rest of a sentence that starts with the file's name.
    pub(crate) fn agree_to_replace(&self, path: &Path, objection: &str) -> Result<()> {
        let path = path.display();
        let is_agreed = self.options.yes
            || (prompt::can_ask() && prompt::confirm(&format!("{path} {objection}. Replace it?"))?);
        if is_agreed {
            return Ok(());
        }
        let message = format!(
            "{path} {objection}, so nothing was written: choose another name, or add --yes to replace it"
        );
        Err(Error::new(Code::Declined, message))
    }
}
