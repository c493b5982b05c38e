//! How a commitment is hashed. That is not guessed: a reveal is sent with two different hands, and
//! what the contract then hashes is split into the parts that both probes agree on.

use alloy_dyn_abi::{DynSolType, DynSolValue};
use revm::precompile::crypto;
use revm::primitives::{Address, B256, U256, keccak256};

use super::moves::MoveCodes;
use super::player::Player;
use crate::chain::{CHAIN_ID, HashFunction, Hashed};

/// A hash of a hash of a hash is followed, and no more.
const MAX_NESTING: usize = 2;
/// Trying one move may also take a hash for each mapping that is read.
const MAX_HASHES_PER_MOVE: usize = 3;

/// All that a commitment may depend on.
pub(super) struct Opening<'a> {
    pub(super) moves: &'a MoveCodes,
    pub(super) player: Player,
    pub(super) game: Address,
    pub(super) id: B256,
    pub(super) is_the_creators: bool,
    /// These are known only to a hash that names a game.
    pub(super) creation: Option<Creation>,
}

/// The moment at which a game is created, and what it is created with.
#[derive(Clone, Copy)]
pub(super) struct Creation {
    pub(super) timestamp: u64,
    pub(super) block_number: u64,
    pub(super) opponent: Address,
    pub(super) commitment: B256,
}

impl Opening<'_> {
    pub(super) fn move_value(&self, ty: &DynSolType) -> Option<DynSolValue> {
        let gesture = usize::from(self.player.gesture);
        match (self.moves, ty) {
            (MoveCodes::Numbers(numbers), &DynSolType::Uint(bits)) => {
                Some(DynSolValue::Uint(U256::from(numbers[gesture]), bits))
            }
            (MoveCodes::Numbers(numbers), &DynSolType::Int(bits)) => {
                Some(DynSolValue::Int(numbers[gesture].try_into().ok()?, bits))
            }
            (MoveCodes::Numbers(numbers), DynSolType::String) => {
                Some(numbers[gesture].to_string().into())
            }
            (MoveCodes::Words(words), DynSolType::String) => Some(words[gesture].to_owned().into()),
            (MoveCodes::Words(words), DynSolType::Bytes) => {
                Some(words[gesture].as_bytes().to_vec().into())
            }
            (MoveCodes::PaddedWords(words, _), &DynSolType::FixedBytes(size)) => Some(
                DynSolValue::FixedBytes(B256::right_padding_from(words[gesture].as_bytes()), size),
            ),
            _ => None,
        }
    }

    /// A type that is too small for the salt takes its last bytes, which differ between rounds.
    pub(super) fn salt_value(&self, ty: &DynSolType) -> Option<DynSolValue> {
        let salt: U256 = self.player.salt.into();
        match *ty {
            DynSolType::Uint(bits) => {
                Some(DynSolValue::Uint(salt << (256 - bits) >> (256 - bits), bits))
            }
            DynSolType::FixedBytes(size) => {
                Some(DynSolValue::FixedBytes((salt << (256 - 8 * size)).into(), size))
            }
            DynSolType::Bytes => Some(self.player.salt.to_vec().into()),
            DynSolType::String => Some(self.salt_text().into()),
            _ => None,
        }
    }

    /// The salt as 32 printable characters, as the adapter's `text` makes them.
    pub(super) fn salt_text(&self) -> String {
        self.player.salt.iter().map(|byte| char::from(byte & 0x0f | 0x30)).collect()
    }
}

/// The hash of some parts, one after another.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Recipe {
    pub(super) function: HashFunction,
    pub(super) parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Part {
    /// The move or the salt, as `abi.encodePacked` writes this type.
    Move(DynSolType),
    Salt(DynSolType),
    /// A salt of a smaller type, as `abi.encode` writes it.
    PaddedSalt(DynSolType),
    Owner {
        is_padded: bool,
    },
    Game {
        is_padded: bool,
    },
    Id,
    /// One byte, which is `first` for the creator and one more for the joiner.
    Seat {
        first: u8,
    },
    ChainId,
    Timestamp,
    BlockNumber,
    Opponent {
        is_padded: bool,
    },
    Commitment,
    Hash(Recipe),
    Constant(Vec<u8>),
}

impl Part {
    fn bytes(&self, opening: &Opening<'_>) -> Option<Vec<u8>> {
        let address = |address: Address, is_padded| {
            if is_padded { address.into_word().to_vec() } else { address.to_vec() }
        };
        Some(match self {
            Self::Move(ty) => opening.move_value(ty)?.abi_encode_packed(),
            Self::Salt(ty) => opening.salt_value(ty)?.abi_encode_packed(),
            Self::PaddedSalt(ty) => opening.salt_value(ty)?.as_word()?.to_vec(),
            Self::Owner { is_padded } => address(opening.player.address, *is_padded),
            Self::Game { is_padded } => address(opening.game, *is_padded),
            Self::Id => opening.id.to_vec(),
            Self::ChainId => U256::from(CHAIN_ID).to_be_bytes_vec(),
            Self::Seat { first } => vec![first + u8::from(!opening.is_the_creators)],
            Self::Timestamp => U256::from(opening.creation?.timestamp).to_be_bytes_vec(),
            Self::BlockNumber => U256::from(opening.creation?.block_number).to_be_bytes_vec(),
            Self::Opponent { is_padded } => address(opening.creation?.opponent, *is_padded),
            Self::Commitment => opening.creation?.commitment.to_vec(),
            Self::Hash(recipe) => recipe.digest(opening)?.to_vec(),
            Self::Constant(bytes) => bytes.clone(),
        })
    }
}

impl Recipe {
    pub(super) fn digest(&self, opening: &Opening<'_>) -> Option<B256> {
        let parts: Option<Vec<Vec<u8>>> =
            self.parts.iter().map(|part| part.bytes(opening)).collect();
        let input = parts?.concat();
        Some(match self.function {
            HashFunction::Keccak256 => keccak256(input),
            HashFunction::Sha256 => crypto().sha256(&input).into(),
        })
    }

    /// Whether it, or a hash inside it, has a part that `is_wanted` picks.
    pub(super) fn has(&self, is_wanted: fn(&Part) -> bool) -> bool {
        self.parts.iter().any(|part| {
            is_wanted(part) || matches!(part, Part::Hash(inner) if inner.has(is_wanted))
        })
    }

    fn nesting(&self) -> usize {
        let of_part =
            |part: &Part| if let Part::Hash(inner) = part { inner.nesting() + 1 } else { 0 };
        self.parts.iter().map(of_part).max().unwrap_or(0)
    }
}

/// What a reveal hashed, for one hand.
pub(super) struct Probe<'a> {
    pub(super) opening: Opening<'a>,
    pub(super) hashes: Vec<Hashed>,
}

/// A recipe for each hash that depends on the move, in the order in which they were taken.
pub(super) fn recipes(
    probes: &[Probe<'_>; 2],
    salt_types: &[DynSolType],
    has_id: bool,
) -> Vec<Recipe> {
    // The longer form of each is tried first, since it ends in the shorter.
    let mut parts = Vec::new();
    parts.extend(
        salt_types.iter().flat_map(|ty| [Part::Salt(ty.clone()), Part::PaddedSalt(ty.clone())]),
    );
    parts.extend(
        [true, false]
            .into_iter()
            .flat_map(|is_padded| [Part::Owner { is_padded }, Part::Game { is_padded }]),
    );
    parts.extend([DynSolType::Uint(256), DynSolType::FixedBytes(32)].map(Part::Move));
    parts.push(Part::ChainId);
    parts.extend(has_id.then_some(Part::Id));
    parts.extend([DynSolType::String, DynSolType::Uint(8)].map(Part::Move));
    if let MoveCodes::PaddedWords(_, size) = probes[0].opening.moves {
        parts.push(Part::Move(DynSolType::FixedBytes(*size)));
    }
    if probes[0].opening.is_the_creators != probes[1].opening.is_the_creators {
        parts.extend([0, 1].map(|first| Part::Seat { first }));
    }

    let mut recipes = Vec::new();
    for (first, second) in pairs_of_hashes(probes) {
        if first != second
            && let Some(found) = split(probes, [&first.input, &second.input], &parts)
        {
            let recipe = Recipe { function: first.function, parts: found };
            if !recipes.contains(&recipe) {
                if recipe.nesting() < MAX_NESTING {
                    parts.insert(0, Part::Hash(recipe.clone()));
                }
                recipes.push(recipe);
            }
        }
    }
    recipes.retain(|recipe| recipe.has(|part| matches!(part, Part::Move(_))));
    recipes
}

/// A recipe for each hash that a `create` takes of who sends it, when, and with what.
pub(super) fn id_recipes(probes: &[Probe<'_>; 2]) -> Vec<Recipe> {
    let mut parts = vec![Part::Commitment, Part::Timestamp, Part::BlockNumber, Part::ChainId];
    for is_padded in [true, false] {
        parts.extend([
            Part::Owner { is_padded },
            Part::Opponent { is_padded },
            Part::Game { is_padded },
        ]);
    }
    let pairs =
        probes[0].hashes.iter().zip(&probes[1].hashes).filter(|(first, second)| first != second);
    let recipe = |(first, second): (&Hashed, &Hashed)| {
        Some(Recipe {
            function: first.function,
            parts: split(probes, [&first.input, &second.input], &parts)?,
        })
    };
    pairs.filter_map(recipe).collect()
}

/// Each hash of the first probe with the same of the second, and then with the next. A contract that
/// is sent only the salt hashes one move after another, and the second probe has the next move.
fn pairs_of_hashes<'a>(
    probes: &'a [Probe<'_>; 2],
) -> impl Iterator<Item = (&'a Hashed, &'a Hashed)> {
    let [first, second] = [&probes[0].hashes, &probes[1].hashes];
    (0..=MAX_HASHES_PER_MOVE).flat_map(|offset| first.iter().zip(second.iter().skip(offset)))
}

/// Splits the two inputs into the same parts. A byte that no part explains must be the same in both.
fn split(
    probes: &[Probe<'_>; 2],
    mut inputs: [&[u8]; 2],
    candidates: &[Part],
) -> Option<Vec<Part>> {
    let encoded = |part: &Part| {
        Some((part.clone(), [part.bytes(&probes[0].opening)?, part.bytes(&probes[1].opening)?]))
    };
    let candidates: Vec<(Part, [Vec<u8>; 2])> = candidates.iter().filter_map(encoded).collect();
    let mut parts = Vec::new();
    while inputs.iter().any(|input| !input.is_empty()) {
        let matching = candidates.iter().find_map(|(part, [first, second])| {
            Some((
                part,
                [inputs[0].strip_prefix(&first[..])?, inputs[1].strip_prefix(&second[..])?],
            ))
        });
        if let Some((part, rest)) = matching {
            parts.push(part.clone());
            inputs = rest;
            continue;
        }
        let (&byte, first_rest) = inputs[0].split_first()?;
        inputs = [first_rest, inputs[1].strip_prefix(&[byte])?];
        match parts.last_mut() {
            Some(Part::Constant(bytes)) => bytes.push(byte),
            _ => parts.push(Part::Constant(vec![byte])),
        }
    }
    Some(parts)
}
