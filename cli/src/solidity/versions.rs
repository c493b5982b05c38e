//! Which versions of solc a set of pragmas allows.

use std::ops::RangeInclusive;

use rps_evm::SolcVersion;
use semver::{Version, VersionReq};

/// Drafts and exported tests use what came with this version.
pub(super) const OLDEST: SolcVersion = SolcVersion { minor: 4, patch: 22 };
/// The last release of each series that has ended.
const LAST_RELEASES: [SolcVersion; 4] = [
    SolcVersion { minor: 7, patch: 6 },
    SolcVersion { minor: 6, patch: 12 },
    SolcVersion { minor: 5, patch: 17 },
    SolcVersion { minor: 4, patch: 26 },
];
/// A range that allows this patch has no upper end within its series.
const ANY_LATER_PATCH: u64 = 999;
const CURRENT_SERIES: [u64; 2] = [8, 9];

/// The pragmas of all the files in a build.
#[derive(Default)]
pub(super) struct AllowedVersions {
    /// For each pragma, the ranges of which one must hold.
    pragmas: Vec<Vec<VersionReq>>,
}

/// A compiler to install.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Release {
    Exactly(SolcVersion),
    /// The newest of its series, which must be this or later.
    NewestFrom(SolcVersion),
}

impl Release {
    /// The 8 of 0.8.30.
    pub(super) fn series(&self) -> u64 {
        let (Self::Exactly(version) | Self::NewestFrom(version)) = self;
        version.minor
    }
}

impl AllowedVersions {
    /// Adds what follows a `pragma solidity`. Returns whether it could be read.
    pub(super) fn add(&mut self, range: &str) -> bool {
        let alternatives: Option<Vec<VersionReq>> = range.split("||").map(requirement).collect();
        alternatives.map(|alternatives| self.pragmas.push(alternatives)).is_some()
    }

    pub(super) fn allow(&self, solc: SolcVersion) -> bool {
        let version = Version::new(0, solc.minor, solc.patch);
        solc >= OLDEST
            && self
                .pragmas
                .iter()
                .all(|alternatives| alternatives.iter().any(|range| range.matches(&version)))
    }

    /// The newest release that is allowed in each series, the newest series first. A file with a
    /// wide pragma often compiles only in the series of its day.
    pub(super) fn releases(&self) -> Vec<Release> {
        let allowed = |minor, patches: RangeInclusive<u64>| {
            patches
                .map(move |patch| SolcVersion { minor, patch })
                .filter(|&version| self.allow(version))
        };
        let in_current_series = CURRENT_SERIES.into_iter().find_map(|minor| {
            let newest = allowed(minor, 0..=ANY_LATER_PATCH).next_back()?;
            if newest.patch < ANY_LATER_PATCH {
                return Some(Release::Exactly(newest));
            }
            allowed(minor, 0..=ANY_LATER_PATCH).next().map(Release::NewestFrom)
        });
        let in_ended_series =
            LAST_RELEASES.iter().filter_map(|last| allowed(last.minor, 0..=last.patch).next_back());
        in_current_series.into_iter().chain(in_ended_series.map(Release::Exactly)).collect()
    }
}

/// Solidity writes ranges as npm does: a bare version is exact, and spaces stand between bounds.
fn requirement(range: &str) -> Option<VersionReq> {
    if let Some((lowest, highest)) = range.split_once(" - ") {
        return VersionReq::parse(&format!(">={lowest}, <={highest}")).ok();
    }
    let mut bounds: Vec<String> = Vec::new();
    let mut previous = '0';
    let mut follows_a_space = true;
    for letter in range.chars() {
        if letter.is_whitespace() {
            follows_a_space = true;
            continue;
        }
        let is_operator = |letter| "<>=^~".contains(letter);
        if !is_operator(previous) && (follows_a_space || is_operator(letter)) {
            bounds.push(if is_operator(letter) || letter == '*' { "" } else { "=" }.into());
        }
        bounds.last_mut()?.push(letter);
        previous = letter;
        follows_a_space = false;
    }
    VersionReq::parse(&bounds.join(", ")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn releases(pragmas: &[&str]) -> Vec<String> {
        let mut allowed = AllowedVersions::default();
        assert!(pragmas.iter().all(|pragma| allowed.add(pragma)), "{pragmas:?}");
        let name = |release| match release {
            Release::Exactly(version) => version.to_string(),
            Release::NewestFrom(version) => format!("{version}+"),
        };
        allowed.releases().into_iter().map(name).collect()
    }

    #[test]
    fn pragmas_are_read_as_solc_reads_them() {
        assert_eq!(releases(&["0.8.19"]), ["0.8.19"]);
        assert_eq!(releases(&["^0.8.20", "^ 0.8.0"]), ["0.8.20+"]);
        assert_eq!(releases(&["^0.4.11"]), ["0.4.26"]);
        assert_eq!(releases(&[">= 0.5.0<0.7.0"]), ["0.6.12", "0.5.17"]);
        assert_eq!(releases(&[">=0.7.0 <0.9.0"]), ["0.8.0+", "0.7.6"]);
        assert_eq!(releases(&["^0.5.0 || =0.6.3"]), ["0.6.3", "0.5.17"]);
        assert_eq!(releases(&["0.8.1 - 0.8.4"]), ["0.8.4"]);
        assert!(releases(&["0.4.11"]).is_empty());
        assert!(releases(&["^0.7.0", "^0.8.0"]).is_empty());
        assert!(!AllowedVersions::default().add("latest"));
    }
}
