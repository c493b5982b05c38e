//! Money that can be negative.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A gain or loss in base units. JSON holds it as a decimal string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct Gain(pub i128);

/// Writes coins exactly, with their sign: `+0.1 RPS`.
impl fmt::Display for Gain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self.0 {
            ..0 => "-",
            0 => "",
            1.. => "+",
        };
        match u64::try_from(self.0.unsigned_abs()) {
            Ok(units) => write!(f, "{sign}{}", rps_contract::Amount(units)),
            Err(_) => write!(f, "{:+} base units", self.0),
        }
    }
}

impl Serialize for Gain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Gain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(de::Error::custom)
    }
}
