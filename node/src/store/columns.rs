//! How our values are held in SQLite's columns.

use borsh::{BorshDeserialize, BorshSerialize};
use rps_contract::Amount;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};

/// Clamps a user's number to what SQLite can hold. No real id or height comes near the limit.
pub(super) fn integer(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

/// A column that holds the borsh bytes of a value.
pub(super) struct Borsh<T>(pub(super) T);

impl<T: BorshSerialize> ToSql for Borsh<T> {
    fn to_sql(&self, column: Assign<'_>) -> rusqlite::Result<()> {
        let failed = |error: std::io::Error| rusqlite::Error::ToSqlConversionFailure(error.into());
        borsh::to_vec(&self.0).map_err(failed)?.to_sql(column)
    }
}

impl<T: BorshDeserialize> FromSql for Borsh<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        borsh::from_slice(value.as_blob()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A column that holds an amount as decimal text.
pub(super) struct Decimal(pub(super) Amount);

impl ToSql for Decimal {
    fn to_sql(&self, column: Assign<'_>) -> rusqlite::Result<()> {
        self.0.0.to_string().to_sql(column)
    }
}

impl FromSql for Decimal {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(|units| Self(Amount(units))).map_err(FromSqlError::other)
    }
}
