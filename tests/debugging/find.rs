//! `find`, as a user calls it.

use serde_json::json;

use crate::support::desk::Desk;

#[test]
fn the_command_saves_what_replay_accepts() {
    let desk = Desk::new();
    let found =
        desk.json("find haggle.dgp 'last is refuse and ¬goods == none' --terminating -o found.txt");
    assert_eq!(found["witness"]["dialogue"], json!(["seller: offer", "buyer: refuse"]));
    assert_eq!(desk.run("replay haggle.dgp found.txt").status, 0);
    for (status, words) in [
        (1, "find haggle.dgp 'money in store(seller)'"),
        (2, "find haggle.dgp mony"),
        (0, "find shop.aut true"),
        (
            3,
            "find board.dgp -D TOPICS=9 'count(store(agents)) == 9' --engine explicit --max-states 50",
        ),
        (0, "find board.dgp -D TOPICS=30 'count(store(agents)) == 6' --max-states 50"),
    ] {
        assert_eq!(desk.run(words).status, status, "{words}");
    }
}
