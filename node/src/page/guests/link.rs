//! The parts of the invitation link, and finding its secret in a request's path.

use subtle::ConstantTimeEq;

/// A link such as `https://example.org/rps/SECRET/`.
pub(super) struct InvitationLink {
    /// `https://example.org`. Behind a proxy, it is not this server's own.
    pub(super) origin: String,
    /// `/rps/`, which a new link has too.
    pub(super) folder: String,
    secret: String,
}

/// A request's path, split at the secret. Anything before that is a proxy's prefix.
pub(super) struct SplitPath<'a> {
    pub(super) secret: &'a str,
    /// Empty, or a slash and what follows it.
    pub(super) rest: &'a str,
    /// If false, `secret` only looks like one, and may be that of an earlier link.
    pub(super) is_current: bool,
}

impl InvitationLink {
    pub(super) fn parse(link: &str) -> Self {
        let origin = link.split('/').take(3).collect::<Vec<_>>().join("/");
        let path = link[origin.len()..].trim_end_matches('/');
        let (folder, secret) = path.rsplit_once('/').unwrap_or(("", path));
        Self { origin, folder: format!("{folder}/"), secret: secret.into() }
    }

    pub(super) fn split<'a>(&self, path: &'a str) -> Option<SplitPath<'a>> {
        let mut earlier_link = None;
        for (slash_index, _) in path.match_indices('/') {
            let after_slash = &path[slash_index + 1..];
            let (segment, rest) =
                after_slash.split_at(after_slash.find('/').unwrap_or(after_slash.len()));
            if bool::from(segment.as_bytes().ct_eq(self.secret.as_bytes())) {
                return Some(SplitPath { secret: segment, rest, is_current: true });
            }
            if segment.len() == self.secret.len() && const_hex::check_raw(segment) {
                earlier_link = Some(SplitPath { secret: segment, rest, is_current: false });
            }
        }
        earlier_link
    }
}
