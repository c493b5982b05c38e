//! Spans of time, in the units that people type.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

const SECOND_MS: u64 = 1_000;
/// Days are the largest unit, since months and years have no fixed length.
const UNITS: [(&str, u64); 5] =
    [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", SECOND_MS), ("ms", 1)];

/// Writes milliseconds exactly, with the largest units first.
///
/// ```
/// use rps_contract::format_duration;
///
/// assert_eq!(format_duration(0), "0s");
/// assert_eq!(format_duration(301_000), "5m 1s");
/// assert_eq!(format_duration(400 * 86_400_000 + 3_600_001), "400d 1h 1ms");
/// ```
pub fn format_duration(ms: u64) -> String {
    if ms == 0 {
        return "0s".into();
    }
    let mut parts = Vec::new();
    let mut rest = ms;
    for (unit, unit_ms) in UNITS {
        if rest >= unit_ms {
            parts.push(format!("{}{unit}", rest / unit_ms));
        }
        rest %= unit_ms;
    }
    parts.join(" ")
}

/// Writes the time from `start_ms` to `end_ms`. From a second up it is rounded to whole seconds,
/// so that a deadline which was set a moment ago reads as its timeout.
///
/// ```
/// use rps_contract::format_time_between;
///
/// assert_eq!(format_time_between(20, 300_000), "5m");
/// assert_eq!(format_time_between(20, 21), "1ms");
/// assert_eq!(format_time_between(21, 20), "0s");
/// ```
pub fn format_time_between(start_ms: u64, end_ms: u64) -> String {
    let ms = end_ms.saturating_sub(start_ms);
    if ms < SECOND_MS {
        return format_duration(ms);
    }
    let seconds = ms.saturating_add(SECOND_MS / 2) / SECOND_MS;
    format_duration(seconds * SECOND_MS)
}

/// Like [`format_duration`], but rounded down to whole seconds.
pub fn format_whole_seconds(ms: u64) -> String {
    format_duration(ms - ms % SECOND_MS)
}

/// Like [`format_duration`], but as one word of a command: `5m1s`.
pub fn format_duration_argument(ms: u64) -> String {
    format_duration(ms).replace(' ', "")
}
