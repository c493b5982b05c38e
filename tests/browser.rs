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
fn a_hung_node_is_warned_of_and_gets_the_move_when_it_answers() {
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
    scenario("screens", "league");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_typescript_client_plays_from_another_origin_and_keeps_its_key() {
    scenario("client", "typescript");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn open_tabs_go_on_after_a_restart() {
    scenario("truth", "restart");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_tab_whose_address_has_ended_says_so() {
    scenario("truth", "ended");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_cut_link_to_a_healthy_node_is_never_said_to_stop_the_clock() {
    scenario("truth", "cutLink");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_stake_that_is_tapped_while_ui_is_down_is_not_placed_later() {
    scenario("truth", "stakeWhileDown");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_computer_joins_once_a_lost_link_is_back() {
    scenario("truth", "computerJoinsLater");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_refusal_is_shown_on_any_screen_until_it_stops_being_true() {
    scenario("truth", "errors");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_room_that_changes_or_closes_says_so_and_stakes_nothing_unread() {
    scenario("truth", "rooms");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_rematch_that_two_homes_ask_for_at_once_is_one_game() {
    scenario("truth", "rematch");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_declined_challenge_returns_its_stake() {
    scenario("truth", "decline");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_new_invitation_link_keeps_the_guests() {
    scenario("accounts", "newLink");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_sign_in_link_takes_a_guest_to_another_device() {
    scenario("accounts", "secondDevice");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_downloaded_key_plays_with_the_link_as_its_node() {
    scenario("accounts", "downloadedKey");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_sign_up_keeps_its_form_and_its_invitation_and_outlasts_a_lost_reply() {
    scenario("accounts", "lostReply");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn two_taps_over_a_slow_link_make_one_guest() {
    scenario("accounts", "doubleTap");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn any_round_of_a_long_match_is_one_step_away() {
    scenario("matches", "longMatch");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_players_own_game_fills_the_screen_and_each_round_opens_to_its_proof() {
    scenario("matches", "ownGame");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn a_leagues_log_opens_on_its_standings() {
    scenario("matches", "league");
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn without_scripts_a_live_game_reloads_and_other_pages_say_that_they_do_not() {
    scenario("truth", "withoutScripts");
}
