//! The links between the pages of a list.
//!
//! A ledger's cursor leads only forwards. So each link also carries the cursors of the pages
//! before, as `earlier`, and keeps every other parameter.

use super::context::RenderContext;

/// From further into a list than this many pages, going back ends with a jump to the first.
const MAX_EARLIER_PAGES: usize = 200;

pub(super) struct PageLinks {
    pub(super) previous: Option<String>,
    pub(super) next: Option<String>,
}

impl RenderContext<'_> {
    /// `next` is the cursor of the page after this one.
    pub(super) fn page_links(&self, next: &Option<u64>) -> PageLinks {
        let mut parameters: Vec<(String, String)> = self.query();
        let mut cursors: Vec<u64> = Vec::new();
        for name in ["earlier", "cursor"] {
            for (_, value) in parameters.extract_if(.., |(key, _)| key == name) {
                cursors.extend(value.split('.').filter_map(|cursor| cursor.parse::<u64>().ok()));
            }
        }
        let previous = cursors.split_last().map(|(_current, earlier)| link(&parameters, earlier));
        let next = next.map(|next| link(&parameters, &[&cursors[..], &[next]].concat()));
        PageLinks { previous, next }
    }
}

/// The link to the page at the last of `cursors`, or to the first page if there are none.
#[expect(clippy::expect_used, reason = "pairs of strings can always be written")]
fn link(other_parameters: &[(String, String)], cursors: &[u64]) -> String {
    let mut parameters = other_parameters.to_vec();
    if let Some((cursor, earlier)) = cursors.split_last() {
        parameters.push(("cursor".into(), cursor.to_string()));
        let kept = &earlier[earlier.len().saturating_sub(MAX_EARLIER_PAGES)..];
        if !kept.is_empty() {
            let kept: Vec<String> = kept.iter().map(u64::to_string).collect();
            parameters.push(("earlier".into(), kept.join(".")));
        }
    }
    format!("?{}", serde_urlencoded::to_string(parameters).expect("the parameters are strings"))
}
