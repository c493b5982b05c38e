//! The limits that a node's operator can set.

use std::fmt;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use governor::Quota;
use rps_client::{Code, Error};
use rps_contract::{Amount, format_duration, format_duration_argument};
use rps_simulator::values;

use crate::LocalLedger;

const SECOND_MS: u64 = 1_000;
const MINUTE_MS: u64 = 60 * SECOND_MS;
const HOUR_MS: u64 = 60 * MINUTE_MS;
const DAY_MS: u64 = 24 * HOUR_MS;

/// Limits on what a node gives away and lets people store. A caller is an IPv4 address, or an
/// IPv6 /64.
///
/// They apply only when a transaction arrives, and never to a commit, reveal, claim or cancel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most that the faucet gives in one call, or `None` to turn it off.
    pub faucet_amount: Option<Amount>,
    /// Calls on the faucet by one caller.
    pub faucet_rate: Rate,
    /// Rooms that one key makes.
    pub rooms_per_key: Rate,
    /// Rooms that one caller makes.
    pub rooms_per_caller: Rate,
    /// Other transactions of one key.
    pub transactions_per_key: Rate,
    /// Other transactions of one caller.
    pub transactions_per_caller: Rate,
    /// The proxies whose `X-Forwarded-For` names the caller.
    pub trusted_proxies: Vec<IpAddr>,
    /// The origins, such as `https://example.org`, whose pages may call the node. If the list is
    /// empty or holds `*`, every origin may. Only one that is listed may move a manual clock.
    pub allowed_origins: Vec<String>,
}

impl Default for Limits {
    fn default() -> Self {
        let rate = |count, period_ms| Rate { count, period_ms };
        Self {
            faucet_amount: Some(LocalLedger::GRANT),
            // A class of 30 behind one address can each call ten times at once.
            faucet_rate: rate(300, 5 * MINUTE_MS),
            rooms_per_key: rate(100, DAY_MS),
            rooms_per_caller: rate(500, DAY_MS),
            transactions_per_key: rate(250_000, HOUR_MS),
            transactions_per_caller: rate(1_000_000, HOUR_MS),
            trusted_proxies: Vec::new(),
            allowed_origins: Vec::new(),
        }
    }
}

/// A rate limit. `300/5m` allows 300 at once, and gives them back evenly over five minutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    count: u32,
    period_ms: u64,
}

impl Rate {
    const VALID_COUNTS: RangeInclusive<u32> = 1..=1_000_000_000;
    const VALID_PERIODS_MS: RangeInclusive<u64> = SECOND_MS..=365 * DAY_MS;

    /// The same rate, as `governor` takes it.
    #[expect(clippy::expect_used, reason = "every `Rate` is within the valid ranges")]
    pub(super) fn quota(self) -> Quota {
        let count = NonZeroU32::new(self.count).expect("the count is at least 1");
        let refill_interval = Duration::from_millis(self.period_ms) / count.get();
        Quota::with_period(refill_interval)
            .expect("the largest count in the shortest period is one each nanosecond")
            .allow_burst(count)
    }

    /// The rate for an error message, such as `300 in 5m`.
    pub(super) fn in_words(self) -> String {
        format!("{} in {}", self.count, format_duration(self.period_ms))
    }

    fn parse(text: &str) -> Option<Self> {
        let (count, period) = text.split_once('/')?;
        let count: u32 = values::number(count.trim()).ok()?;
        let period_ms = values::duration_ms(period.trim()).ok()?;
        if !Self::VALID_COUNTS.contains(&count) || !Self::VALID_PERIODS_MS.contains(&period_ms) {
            return None;
        }
        Some(Self { count, period_ms })
    }
}

impl FromStr for Rate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let message =
            "a rate is a count from 1 to a billion and a period from 1s to 365d, like 300/5m";
        Self::parse(text).ok_or_else(|| Error::new(Code::BadUsage, message))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let period = format_duration_argument(self.period_ms);
        write!(formatter, "{}/{period}", self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_is_read_as_it_is_written_and_gives_its_count_back_over_its_period() {
        for text in ["300/5m", "100/1d", "1/1s", "7/1h30m", "1000000000/1s"] {
            assert_eq!(text.parse::<Rate>().unwrap().to_string(), text);
        }
        let quota = "300 / 5m".parse::<Rate>().unwrap().quota();
        assert_eq!(quota.burst_size().get(), 300);
        assert_eq!(quota.replenish_interval().as_millis(), 1_000);
        for text in
            ["", "300", "0/1s", "-1/1s", "5/0s", "5/366d", "5/m", "1000000001/1s", "1/1s/1s"]
        {
            assert_eq!(text.parse::<Rate>().unwrap_err().code(), "bad_usage", "{text}");
        }
    }
}
