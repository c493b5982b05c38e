//! `show`, `status` and `block`.

use clap::Args;
use rps_client::{Clock, describe};
use rps_contract::{GameId, Seat};
use rps_node::IndexScope;
use rps_simulator::values;

use crate::Result;
use crate::args::game_id;
use crate::render::present;
use crate::session::Session;
use crate::terminal::output::Report;

#[derive(Args)]
pub(crate) struct Show {
    /// Which game
    #[arg(value_parser = game_id)]
    game: GameId,
}

impl Show {
    pub(super) fn run(self, session: &Session) -> Result {
        session.index_only(IndexScope { game: Some(self.game), ..IndexScope::default() });
        let report = session.ledger()?.game(self.game)?;
        let (game, names) = (&report.summary, session.names());
        let player = |seat| {
            game.player(seat).map_or("nobody".into(), |address| present::account(session, address))
        };
        let facts = [
            ("Player 1", player(Seat::One)),
            ("Player 2", player(Seat::Two)),
            ("Terms", describe::terms(&game.terms)),
            ("Phase", format!("{}, with {} in the pot", game.phase, game.pot)),
        ];
        let start_ms = report.story.first().map_or(0, |first| first.time_ms);
        let story = report.story.chunk_by(|a, b| a.tx == b.tx).flat_map(|records| {
            let (first, mut sentences) =
                (&records[0], present::events(names, records.iter().map(|record| &record.event)));
            sentences.splice(0..0, names.why_it_ended(&report.story, first));
            let when = [
                first.height.to_string(),
                format!("+{}", describe::duration(first.time_ms.saturating_sub(start_ms))),
            ];
            let whens = [when].into_iter().chain(std::iter::repeat_with(Default::default));
            whens.zip(sentences).map(|([block, after], sentence)| vec![block, after, sentence])
        });
        Ok(Report::new(&report)
            .line(present::standing(names, game))
            .line("")
            .lines(present::facts(facts))
            .line("")
            .lines(present::table(&["Block", "Time", "Story"], story, ""))
            .hints(present::next_steps(session, game)))
    }
}

pub(super) fn status(session: &Session) -> Result {
    session.index_only(IndexScope::default());
    let status = session.ledger()?.status()?;
    let motion = match status.clock {
        Clock::System => "it follows the wall clock",
        Clock::Manual => "it moves only by `rps time advance`",
        Clock::Served => "it follows the wall clock, but only while a node or `ui --guests` runs",
        Clock::Consensus => "the validators move it, by at most 3s a block",
        _ => "this is a log",
    };
    let facts = [
        ("Chain", status.chain_id.to_string()),
        (
            "Height",
            format!(
                "{}, with {} and {}",
                status.height,
                present::count(status.transactions, "transaction"),
                present::count(status.games, "game")
            ),
        ),
        ("Head", status.head.to_string()),
        ("State hash", status.state_hash.to_string()),
        ("Time", format!("{} after genesis", describe::duration(status.time_ms))),
        ("Clock", format!("{}: {motion}", status.clock)),
        ("Supply", format!("{}, of which {} is in escrow", status.supply, status.escrow)),
    ];
    let trouble = status.trouble.clone().map(|why| ("Trouble", why));
    Ok(Report::new(status).lines(present::facts(facts.into_iter().chain(trouble))))
}

#[derive(Args)]
pub(crate) struct Block {
    /// Which block; 0 is the genesis
    #[arg(value_parser = |text: &str| values::id(text, "block"))]
    height: u64,
}

impl Block {
    pub(super) fn run(self, session: &Session) -> Result {
        session.index_only(IndexScope { block: Some(self.height), ..IndexScope::default() });
        let block = session.ledger()?.block(self.height)?;
        let facts = [
            (
                "Block",
                format!("{}, {} after genesis", block.height, describe::duration(block.time_ms)),
            ),
            ("Hash", block.hash.to_string()),
            ("Parent", block.parent.map_or("none".into(), |parent| parent.to_string())),
            ("State hash", block.state_hash.to_string()),
        ];
        let rows = (1..).zip(&block.transactions).flat_map(|(place, receipt)| {
            [
                vec![format!("{place}."), receipt.tx.to_string()],
                vec![String::new(), present::paragraph(session.names(), &receipt.events)],
            ]
        });
        Ok(Report::new(&block).lines(present::facts(facts)).line("").lines(present::table(
            &[],
            rows,
            "It holds no transactions.",
        )))
    }
}
