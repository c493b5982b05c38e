//! `ui`: serve the page, and play through it with this home's keys.
//!
//! This file starts and stops the server. `player` is one key that plays through the page, with the
//! thread that looks after its games, and `choosers` supplies that thread's moves. `context` is
//! what all players share. `guests` admits guests and finds them by their tokens, and `resting`
//! lets their threads sleep. `address` keeps the page's address over a restart.

mod address;
mod choosers;
mod context;
mod guests;
mod player;
mod resting;

use std::sync::Arc;

use clap::Args;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use rps_client::{Code, Error, Ledger};
use rps_contract::Address;
use rps_node::{ClockDriver, GuestSettings, LocalLedger, Page, PagePlayer, PageSettings};
use rps_simulator::Key;
use rps_simulator::league::{Standings, StandingsError};
use serde_json::json;
use tracing_subscriber::filter::LevelFilter;

use crate::Result;
use crate::home::guests::GuestStore;
use crate::home::page_address::{PageAddress, PageAddressFiles};
use crate::session::Session;
use crate::system::network::WebAddress;
use crate::system::signals;
use crate::terminal::logging::start_logging;
use crate::terminal::output;
use crate::terminal::report::Report;
use crate::transact::newcomer::set_up_signer;
use address::Listener;
use context::UiContext;
use guests::HomeGuests;
use player::{PlayerRole, UiPlayer};

const MAX_PUBLIC_URL_BYTES: usize = 200;

#[derive(Args)]
pub(crate) struct UiArgs {
    /// The loopback address for your own page. Port 0 picks a free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen: String,
    /// Also serve a link for friends at this address. Use 0.0.0.0:7171 for other machines
    #[arg(long, value_name = "ADDR")]
    guests: Option<String>,
    /// The address to put in the link, if guests come through a proxy or a router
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
        let mut listener = Listener::bind(&self.listen, "--listen")?;
        Page::check_listener(&listener.socket)?;
        let guest_store = GuestStore::new(&session.home);
        let mut guest_listener = None;
        let mut guest_lock = None;
        let mut clock_driver = None;
        if let Some(address) = &self.guests {
            guest_listener = Some(Listener::bind(address, "--guests")?);
            guest_lock = Some(guest_store.lock()?);
            clock_driver = start_clock_driver(session)?;
        }
        let league = open_league(session)?;
        let host_keys = host_keys(session)?;
        let context = Arc::new(UiContext::new(session)?);
        let stop = signals::stop_gracefully()?;
        start_logging(LevelFilter::WARN);

        let hint = self.usage_hint(&host_keys);
        let hosts: Vec<Address> = host_keys.iter().map(Key::address).collect();
        let address_files =
            PageAddressFiles::new(&session.home, context.initial_status.chain_id, &hosts);
        let mut address = address::resume(&address_files, &mut listener, guest_listener.as_mut())?;
        let settings = PageSettings {
            players: start_hosts(&context, host_keys, &mut address)?,
            token: address.token.clone(),
            names: session.all_names(),
            league,
            opponent_options: session.opponent_options(),
        };
        let mut page = Page::new(listener.socket, Arc::clone(session.ledger()?), settings)?;

        let mut guest_link = None;
        if let Some(Listener { socket, .. }) = guest_listener {
            let role = PlayerRole::Guest { keeps_offers: clock_driver.is_some() };
            let link = guest_store.link(&socket, self.public_url)?;
            page = page.with_guests(socket, guest_settings(session, &context, role, &link)?);
            guest_link = Some(link);
        }

        // The shutdown below runs even if this fails.
        let served = address::keep_while(&address_files, &address, || {
            show_urls(session, &page, guest_link.as_deref())?;
            session.output.hint(hint);
            page.run(stop)
        });

        signals::request_stop();
        // Nobody can move any more, so the clock stops before a deadline can pass.
        drop(clock_driver);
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

/// Opens a `--log`, and gives the standings of the league that it may hold.
fn open_league(session: &Session) -> Result<std::result::Result<Standings, StandingsError>> {
    let Some(path) = &session.options.log else { return Ok(Err(StandingsError::NotALeague)) };
    let ledger = session.open_log(path)?;
    let standings = ledger.league_standings();
    session.set_ledger(Arc::new(ledger));
    Ok(standings)
}

/// Starts a player for each key, and gives it the number that it has in `address`.
fn start_hosts(
    context: &Arc<UiContext>,
    keys: Vec<Key>,
    address: &mut PageAddress,
) -> Result<Vec<(usize, Arc<dyn PagePlayer>)>> {
    let mut players: Vec<(usize, Arc<dyn PagePlayer>)> = Vec::new();
    for key in keys {
        let number = address.number_of(key.address());
        players.push((number, UiPlayer::start(context, key, PlayerRole::Host)?));
    }
    // The first is the one whose address is printed, and a new key must not change that.
    players.sort_by_key(|&(number, _)| number);
    Ok(players)
}

fn guest_settings(
    session: &Session,
    context: &Arc<UiContext>,
    role: PlayerRole,
    link: &str,
) -> Result<GuestSettings> {
    let home = session.home.clone();
    // A remote ledger opens as many connections as it needs.
    let remote_ledger = session.is_remote().then(|| Arc::clone(&context.sender.ledger));
    let open_ledger = move || -> Result<Arc<dyn Ledger>> {
        match &remote_ledger {
            Some(ledger) => Ok(Arc::clone(ledger)),
            None => Ok(Arc::new(LocalLedger::open(&home)?)),
        }
    };
    let registry = Arc::new(HomeGuests::load(session, context, role)?);
    Ok(GuestSettings { link: link.into(), registry, open_ledger: Box::new(open_ledger) })
}

/// Makes a local ledger's clock run only while this process does. If the clock is a node's, this
/// warns and returns `None`.
fn start_clock_driver(session: &Session) -> Result<Option<ClockDriver>> {
    let warning = "the ledger's clock runs on while this command does not, and guests then forfeit their games";
    if session.is_remote() {
        output::warn(warning);
        return Ok(None);
    }
    let ledger = Arc::new(LocalLedger::open_or_create(&session.home)?);
    let started = ClockDriver::start(&ledger);
    session.set_ledger(ledger);
    match started {
        Ok(clock_driver) => Ok(Some(clock_driver)),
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
