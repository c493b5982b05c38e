//! The page in a real browser. The scenarios are in `browser/`, and need `npm ci` there.

use crate::support::*;

#[track_caller]
fn scenario(file: &str, name: &str) {
    let home = Home::empty();
    let mut node = home.program("node");
    node.arg(repository(&format!("tests/browser/{file}.js"))).arg(home.path("")).arg(name);
    let output = node.env("FREE_PORT", lasting_port().to_string()).output().unwrap();
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn two_players_finish_a_match_and_a_visitor_steps_through_it() {
    scenario("play", "match");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_click_and_a_reload_during_an_outage_keep_the_board_and_the_move() {
    scenario("mishaps", "outage");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_hung_node_stops_the_countdown_and_is_warned_of() {
    scenario("mishaps", "hang");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn an_offer_whose_reply_is_lost_is_said_to_be_in_doubt_and_stakes_once() {
    scenario("mishaps", "lostReply");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_double_click_never_makes_a_second_move_or_stake() {
    scenario("mishaps", "doubleClicks");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_player_who_looks_at_the_past_is_told_when_their_turn_comes() {
    scenario("mishaps", "past");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_mistake_and_a_refresh_keep_what_was_typed_and_the_focus() {
    scenario("mishaps", "typing");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_remembered_bet_does_not_replace_one_typed_before_the_script_came() {
    scenario("mishaps", "slowScript");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn two_guests_play_unseen_by_each_other_and_outlast_a_restart() {
    scenario("guests", "twoGuests");
}

#[test]
#[ignore = "needs Chromium, Node.js and CometBFT"]
fn a_guest_plays_on_validators() {
    scenario("guests", "validator");
}

#[test]
#[ignore = "needs Chromium, Node.js and openssl"]
fn a_guest_plays_behind_tls_under_a_path_prefix() {
    scenario("guests", "tls");
}

#[test]
#[ignore = "needs Firefox and Node.js"]
fn a_guest_plays_in_firefox() {
    scenario("guests", "firefox");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn every_screen_fits_a_phone_in_light_and_dark() {
    scenario("screens", "screens");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_typescript_client_plays_from_another_origin_and_keeps_its_key() {
    scenario("client", "typescript");
}
