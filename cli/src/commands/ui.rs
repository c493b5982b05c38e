//! `ui`: serve the page, and play through it with this home's keys.
//!
//! This file starts and stops the server. `player` is one key that plays through the page, with the
//! thread that looks after its games, and `choosers` supplies that thread's moves. `context` is
//! what all players share. `guests` admits guests, and finds them by their cookies.

mod choosers;
mod context;
mod guests;
mod player;

use std::sync::Arc;

use clap::Args;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use rps_client::{Code, Error};
use rps_node::{ClockDriver, LocalLedger, Page};
use rps_simulator::Key;
use serde_json::json;
use tracing_subscriber::filter::LevelFilter;

use crate::Result;
use crate::home::guests::GuestStore;
use crate::session::Session;
use crate::system::network::{WebAddress, listen};
use crate::system::signals;
use crate::terminal::logging::start_logging;
use crate::terminal::output;
use crate::terminal::report::Report;
use crate::transact::newcomer::set_up_signer;
use context::UiContext;
use guests::HomeGuests;
use player::{PlayerRole, UiPlayer};

const MAX_PUBLIC_URL_BYTES: usize = 200;

#[derive(Args)]
pub(crate) struct UiArgs {
    /// Where to listen, on loopback; port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen: String,
    /// Also let friends play from a link; 0.0.0.0:7171 lets in other machines
    #[arg(long, value_name = "ADDR")]
    guests: Option<String>,
    /// Where guests reach that address, if a proxy or a router is in between
    #[arg(long, value_name = "URL", requires = "guests", value_parser = parse_public_url)]
    public_url: Option<String>,
}

fn parse_public_url(text: &str) -> std::result::Result<String, &'static str> {
    let usage = "write the address as guests would, in at most 200 characters, like https://example.org/rps";
    let WebAddress { origin, path } = WebAddress::parse(text).ok_or(usage)?;
    let url = origin + &path;
    if url.len() > MAX_PUBLIC_URL_BYTES {
        return Err(usage);
    }
    Ok(url)
}

impl UiArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        if self.guests.is_some() && session.options.log.is_some() {
            let message = "guests play, and a log can only be read: leave out --guests or --log";
            return Err(Error::new(Code::BadUsage, message));
        }
        let listener = listen(&self.listen, "--listen")?;
        Page::check_listener(&listener)?;
        let guest_store = GuestStore::new(&session.home);
        let mut guest_listener = None;
        let mut guest_lock = None;
        let mut timekeeper = None;
        if let Some(address) = &self.guests {
            guest_listener = Some(listen(address, "--guests")?);
            guest_lock = Some(guest_store.lock()?);
            timekeeper = start_timekeeper(session)?;
        }
        let host_keys = host_keys(session)?;
        let context = Arc::new(UiContext::new(session)?);
        let stop = signals::stop_gracefully()?;
        start_logging(LevelFilter::WARN);

        let hint = self.usage_hint(&host_keys);
        let mut hosts: Vec<Arc<dyn rps_node::PagePlayer>> = Vec::new();
        for key in host_keys {
            hosts.push(UiPlayer::start(&context, key, PlayerRole::Host)?);
        }
        let ledger = Arc::clone(session.ledger()?);
        let mut page = Page::new(listener, ledger, session.names().clone(), hosts)?;

        let mut guest_link = None;
        if let Some(guest_listener) = guest_listener {
            let role = PlayerRole::Guest { keeps_offers: timekeeper.is_some() };
            let guests = Arc::new(HomeGuests::load(session, &context, role)?);
            let link = guest_store.link(&guest_listener, self.public_url)?;
            page = page.with_guests(guest_listener, &link, guests);
            guest_link = Some(link);
        }

        // The shutdown below runs even if this fails.
        let served = show_urls(session, &page, guest_link.as_deref()).and_then(|()| {
            session.output.hint(hint);
            page.run(stop)
        });

        signals::request_stop();
        // Nobody can move any more, so the clock stops before a deadline can pass.
        drop(timekeeper);
        let players_stopped = context.join_threads();
        drop(guest_lock);
        served?;
        players_stopped?;
        Ok(Report::default())
    }

    fn usage_hint(&self, host_keys: &[Key]) -> &'static str {
        if self.guests.is_some() {
            "The first address is yours: keep it to yourself, as it can spend. Send friends the second, or let them scan the code. Ctrl-C stops."
        } else if host_keys.is_empty() {
            "Open that address in a browser. Ctrl-C stops."
        } else {
            "Open that address in a browser, and keep it to yourself: it can spend. Ctrl-C stops."
        }
    }
}

/// Makes a local ledger's clock run only while this process does. If the clock is a node's, this
/// warns and returns `None`.
fn start_timekeeper(session: &Session) -> Result<Option<ClockDriver>> {
    let warning = "the ledger's clock runs on while this command does not, and guests then forfeit their games";
    if session.is_remote() {
        output::warn(warning);
        return Ok(None);
    }
    let ledger = Arc::new(LocalLedger::open_or_create(&session.home)?);
    let started = ClockDriver::start(&ledger);
    session.set_ledger(ledger);
    match started {
        Ok(timekeeper) => Ok(Some(timekeeper)),
        Err(error) if error.typed_code() == Code::BeingServed => {
            output::warn(&format!("a node serves this home, so {warning}"));
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

/// The keys that the host plays with: the chosen one, or else all of the home's. A log has none.
fn host_keys(session: &Session) -> Result<Vec<Key>> {
    if session.options.log.is_some() {
        return Ok(Vec::new());
    }
    if session.chosen_signer().is_some() || session.keys.names()?.len() <= 1 {
        return Ok(vec![set_up_signer(session)?]);
    }
    // An unusable ledger is reported before any passphrase is asked for.
    session.ledger()?.status()?;
    let mut keys = Vec::new();
    for name in session.keys.names()? {
        match session.keys.read_file(&name) {
            Ok(_) => keys.push(session.keys.unlock(&name)?),
            // One damaged file must not forfeit the other keys' games.
            Err(error) => output::warn(&format!("going on without {name}: {error}")),
        }
    }
    Ok(keys)
}

/// Prints the host's URL, and any link for guests, also as a QR code.
fn show_urls(session: &Session, page: &Page, guest_link: Option<&str>) -> Result<()> {
    let mut report = Report::new(json!({ "url": page.url() })).line(page.url());
    if let Some(link) = guest_link {
        report = report.with_fields(json!({ "guest_url": link })).line(link);
    }
    session.output.print_report(&report)?;
    if let Some(link) = guest_link
        && let Ok(code) = QrCode::new(link)
    {
        // Block characters are drawn in white, so they stand for the code's light squares.
        let picture = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
        session.output.print_qr_code(&picture);
    }
    Ok(())
}
