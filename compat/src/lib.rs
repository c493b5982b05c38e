//! Never edit this crate. It stands for the programs written against release 0.1.0, and uses every
//! public item as they would. If it stops compiling, so have they: undo the change that broke it.
//!
//! `cargo check -p rps-compat` checks it alone, without features that other members turn on.

// Nothing here runs, signatures are spelled out, and a deprecated item still works.
#![allow(dead_code, deprecated, clippy::type_complexity)]

/// The type has these traits, and so their supertraits.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: () = {
            const fn holds<T: ?Sized + $($bounds)+>() {}
            holds::<$type>();
        };
    };
}

/// The struct or variant can be built from exactly these fields.
macro_rules! literal {
    ($($name:ident)::+ { $($field:ident: $type:ty),+ $(,)? }) => {
        const _: () = {
            let _ = |$($field: $type),+| $($name)::+ { $($field),+ };
        };
    };
}

/// The struct has these fields, and may gain others.
macro_rules! fields {
    ($name:ty { $($field:ident: $type:ty),+ $(,)? }) => {
        $(const _: fn($name) -> $type = |it| it.$field;)+
    };
}

mod contract;
mod node;
mod simulator;

trait Json: serde::Serialize + serde::de::DeserializeOwned {}
impl<T: serde::Serialize + serde::de::DeserializeOwned> Json for T {}

trait Borsh: borsh::BorshSerialize + borsh::BorshDeserialize {}
impl<T: borsh::BorshSerialize + borsh::BorshDeserialize> Borsh for T {}
