//! How a contract numbers or spells its moves.

use std::collections::BTreeMap;

use alloy_dyn_abi::{DynSolType, Specifier};
use alloy_json_abi::Param;

use crate::describe::enum_name;

const SPELLINGS: [[&str; 3]; 8] = [
    ["rock", "paper", "scissors"],
    ["Rock", "Paper", "Scissors"],
    ["ROCK", "PAPER", "SCISSORS"],
    ["R", "P", "S"],
    ["r", "p", "s"],
    ["rock", "paper", "scissor"],
    ["Rock", "Paper", "Scissor"],
    ["ROCK", "PAPER", "SCISSOR"],
];
const NUMBERINGS: [[u8; 3]; 4] = [[1, 2, 3], [0, 1, 2], [1, 3, 2], [0, 2, 1]];

/// What the contract is sent for rock, paper, scissors, and a move out of range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum MoveCodes {
    Numbers([u8; 4]),
    Words([&'static str; 4]),
    /// Words in a `bytes32`, or in a shorter type with so many bytes.
    PaddedWords([&'static str; 4], usize),
}

impl Default for MoveCodes {
    fn default() -> Self {
        Self::numbers(NUMBERINGS[0])
    }
}

impl MoveCodes {
    fn numbers([rock, paper, scissors]: [u8; 3]) -> Self {
        let out_of_range = rock.max(paper).max(scissors).saturating_add(1);
        Self::Numbers([rock, paper, scissors, out_of_range])
    }

    /// The codes that a parameter may take, the likeliest first. An enum's own names are believed.
    /// If the move is no parameter, it may have any.
    pub(super) fn candidates(
        parameter: Option<&Param>,
        enums: &BTreeMap<String, Vec<String>>,
    ) -> Vec<Self> {
        let words = SPELLINGS.map(|[rock, paper, scissors]| [rock, paper, scissors, "9"]);
        let Some(parameter) = parameter else {
            return [Self::numberings(enums), words.map(Self::Words).into()].concat();
        };
        match parameter.resolve() {
            // In a string, a number is one digit.
            Ok(DynSolType::String) => {
                return [words.map(Self::Words).into(), Self::numberings(enums)].concat();
            }
            Ok(DynSolType::Bytes) => return words.map(Self::Words).into(),
            Ok(DynSolType::FixedBytes(size)) => {
                let fitting =
                    words.into_iter().filter(|words| words.iter().all(|word| word.len() <= size));
                return fitting.map(|words| Self::PaddedWords(words, size)).collect();
            }
            _ => {}
        }
        match enum_name(parameter).and_then(|name| numbering_of(enums.get(&name)?)) {
            Some(numbering) => vec![Self::numbers(numbering)],
            None => Self::numberings(enums),
        }
    }

    fn numberings(enums: &BTreeMap<String, Vec<String>>) -> Vec<Self> {
        let mut numberings: Vec<[u8; 3]> =
            enums.values().filter_map(|members| numbering_of(members)).collect();
        for numbering in NUMBERINGS {
            if !numberings.contains(&numbering) {
                numberings.push(numbering);
            }
        }
        numberings.into_iter().map(Self::numbers).collect()
    }

    /// The same, with 0 as the move out of range, if it is one. It often means "none yet".
    pub(super) fn with_zero_out_of_range(&self) -> Option<Self> {
        match *self {
            Self::Numbers([rock, paper, scissors, _]) if rock.min(paper).min(scissors) > 0 => {
                Some(Self::Numbers([rock, paper, scissors, 0]))
            }
            _ => None,
        }
    }
}

pub(super) fn is_move_enum(parameter: &Param, enums: &BTreeMap<String, Vec<String>>) -> bool {
    enum_name(parameter).and_then(|name| numbering_of(enums.get(&name)?)).is_some()
}

fn numbering_of(members: &[String]) -> Option<[u8; 3]> {
    let number_of = |names: &[&str]| {
        let is_named =
            |member: &String| names.iter().any(|name| member.to_lowercase().contains(name));
        u8::try_from(members.iter().position(is_named)?).ok()
    };
    let numbering = [number_of(&["rock", "stone"])?, number_of(&["paper"])?, number_of(&["sci"])?];
    let [rock, paper, scissors] = numbering;
    (rock != paper && paper != scissors && scissors != rock).then_some(numbering)
}
