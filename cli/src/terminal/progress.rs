//! Progress bars.

use std::io::{self, IsTerminal};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on standard error, or a spinner if the length is unknown. It shows only on a terminal, and
/// is erased when dropped.
pub(crate) fn progress_bar(label: &'static str, length: Option<u64>) -> ProgressBar {
    if !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let bar = match length {
        Some(length) => {
            ProgressBar::new(length).with_style(style("{msg} {wide_bar} {percent}% {eta}"))
        }
        None => ProgressBar::no_length().with_style(style("{msg} {spinner} {elapsed}")),
    };
    bar.with_message(label).with_finish(ProgressFinish::AndClear)
}

#[expect(clippy::expect_used, reason = "the templates are constants")]
fn style(template: &'static str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}
