//! `ui`: the page, with this home's keys behind it.

mod guests;
mod player;

use std::sync::Arc;

use clap::Args;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use rps_client::{Code, Error};
use rps_node::{LocalLedger, Page, Timekeeper};
use rps_simulator::Key;
use serde_json::json;
use tracing_subscriber::filter::LevelFilter;

use super::{play, serve};
use crate::Result;
use crate::home::guests::link;
use crate::session::Session;
use crate::system::signals;
use crate::terminal::output::{self, Report};
use guests::Roll;
use player::{Role, Service, User};

#[derive(Args)]
pub(crate) struct Ui {
    /// Where to listen, on loopback; port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen: String,
    /// Also let friends play from a link; 0.0.0.0:7171 lets in other machines
    #[arg(long, value_name = "ADDR")]
    guests: Option<String>,
    /// Where guests reach that address, if a proxy or a router is in between
    #[arg(long, value_name = "URL", requires = "guests", value_parser = public_url)]
    public_url: Option<String>,
}

fn public_url(text: &str) -> std::result::Result<String, &'static str> {
    let url = serve::web_address(text)
        .map(|(origin, path)| origin + &path)
        .filter(|url| url.len() <= 200);
    url.ok_or("write the address as guests would, in at most 200 characters, like https://example.org/rps")
}

impl Ui {
    pub(super) fn run(self, session: &Session) -> Result {
        if self.guests.is_some() && session.options.log.is_some() {
            return Err(Error::new(
                Code::BadUsage,
                "guests play, and a log can only be read: leave out --guests or --log",
            ));
        }
        let listener = serve::listen(&self.listen, "--listen")?;
        let door =
            self.guests.as_deref().map(|address| serve::listen(address, "--guests")).transpose()?;
        let lock = door.as_ref().map(|_| Roll::claim(&session.home)).transpose()?;
        let timekeeper = if door.is_some() { keep_time(session)? } else { None };
        let (keys, service) = (keys(session)?, Service::new(session)?);
        let stop = signals::listen()?;
        serve::start_logging(LevelFilter::WARN);

        let hosts = keys.into_iter().map(|key| User::start(&service, key, Role::Host));
        let hosts = hosts.collect::<Result<Vec<_>>>()?;
        let players =
            hosts.iter().map(|user| Arc::clone(user) as Arc<dyn rps_node::Player>).collect();
        let mut page =
            Page::new(listener, Arc::clone(session.ledger()?), session.names().clone(), players)?;
        let mut link = None;
        if let Some(door) = door {
            let role = Role::Guest { keeps_offers: timekeeper.is_some() };
            let roll = Arc::new(Roll::open(session, &service, role)?);
            let link = link.insert(link::of(&session.home, &door, self.public_url)?);
            page = page.with_guests(door, link, roll);
        }
        let served = announce(session, &page, link.as_deref(), hosts.is_empty())
            .and_then(|()| page.run(stop));
        signals::stop();
        // From here on nobody can move, so no deadline may pass.
        drop(timekeeper);
        let left = service.dismiss();
        drop(lock);
        served.and(left).map(|()| Report::default())
    }
}

/// Makes a local ledger's clock run only while this process does.
fn keep_time(session: &Session) -> Result<Option<Timekeeper>> {
    let on_its_own = "the ledger's clock runs on while this command does not, and guests then forfeit their games";
    if session.is_remote() {
        output::warn(on_its_own);
        return Ok(None);
    }
    let ledger = Arc::new(LocalLedger::open_or_create(&session.home)?);
    let timekeeper = Timekeeper::start(&ledger);
    session.adopt(ledger);
    match timekeeper {
        Err(why) if why.typed_code() == Code::BeingServed => {
            output::warn(&format!("a node serves this home, so {on_its_own}"));
            Ok(None)
        }
        started => started.map(Some),
    }
}

/// Who the page plays for: the chosen key, or else every key of the home. A log has nobody.
fn keys(session: &Session) -> Result<Vec<Key>> {
    if session.options.log.is_some() {
        return Ok(Vec::new());
    }
    if session.chosen_signer().is_some() || session.keys.names()?.len() <= 1 {
        return Ok(vec![play::welcome(session)?]);
    }
    session.ledger()?.status()?;
    session.keys.readable().iter().map(|(name, _)| session.keys.get(name)).collect()
}

fn announce(session: &Session, page: &Page, link: Option<&str>, only_shows: bool) -> Result<()> {
    let hint = match (link, only_shows) {
        (Some(_), _) => {
            "The first address is yours: keep it to yourself, as it can spend. Send friends the second, or let them scan the code. Ctrl-C stops."
        }
        (_, true) => "Open that address in a browser. Ctrl-C stops.",
        _ => "Open that address in a browser, and keep it to yourself: it can spend. Ctrl-C stops.",
    };
    let report = Report::new(json!({ "url": page.url() }))
        .with(link.map(|link| json!({ "guest_url": link })));
    session.output.show(&report.line(page.url()).lines(link.map(str::to_owned)))?;
    if let Some(code) = link.and_then(|link| QrCode::new(link).ok()) {
        // The blocks are drawn in white, so they stand for the light modules.
        session.output.picture(
            &code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build(),
        );
    }
    session.output.hint(hint);
    Ok(())
}
