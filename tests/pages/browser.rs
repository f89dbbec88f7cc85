//! The pages in headless Chromium, which `DIALEQ_CHROMIUM` names if it is not on the path.

use std::process::Command;

use serde_json::{Value, json};

use super::{HOSTILE_CALLS, hostile_desk};
use crate::support::desk::Desk;

/// What `probe` returns, when it runs after the page's own script.
fn probed(desk: &Desk, words: &str, probe: &str) -> Value {
    let page = desk.run(&format!("{words} --html -")).out;
    // The answer is given as the numbers of its bytes, which need no unescaping.
    let script = format!(
        "<script>document.body.textContent = new TextEncoder().encode(JSON.stringify((() => {{ {probe} }})())).join(' ')</script></body>"
    );
    desk.write("probed.html", page.replace("</body>", &script));
    let mut chromium =
        Command::new(std::env::var_os("DIALEQ_CHROMIUM").unwrap_or("chromium".into()));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--dump-dom",
    ]);
    // Chromium does not start as root with its sandbox on.
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|ran| ran.stdout == b"0\n");
    chromium
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", desk.path("profile").display()));
    let dom =
        String::from_utf8(chromium.arg(desk.path("probed.html")).output().unwrap().stdout).unwrap();
    let body = dom.split("<body>").nth(1).and_then(|rest| rest.split('<').next()).unwrap();
    serde_json::from_slice(
        &body.split_whitespace().map(|byte| byte.parse().unwrap()).collect::<Vec<u8>>(),
    )
    .unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn the_keys_step_through_the_dialogue_the_stores_the_graphs_and_the_source() {
    let found = probed(&Desk::new(), "compare offer.dgp haggle.dgp -e bisimulation", "
        const button = document.querySelector('.controls button');
        const texts = query => [...document.querySelectorAll(query)].filter(it => it.checkVisibility()).map(it => it.textContent.trim());
        return ['Home', 'ArrowLeft', 'ArrowRight', 'ArrowRight', 'End', 'ArrowRight'].map(key => {
            button.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
            return [texts('output')[0], texts('.standing td')[0], texts('.state.now text').join('; '), texts('.source .now .number').join(' ')];
        });");
    let start = json!(["At the start", "empty", "{}; {} #1", ""]);
    let end =
        json!(["Move 3 of 3: seller: offer", "+goods", "{goods, money} or {}; {goods}", "7 13 13"]);
    assert_eq!(
        found,
        json!([
            start,
            start,
            ["Move 1 of 3: seller: offer", "+goods", "{goods}; {goods}", "7"],
            ["Move 2 of 3: buyer: refuse", "−goods empty", "{goods, money} or {}; {} #2", "9 11"],
            end,
            end
        ])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn hostile_names_are_shown_and_not_run() {
    let desk = hostile_desk();
    for words in HOSTILE_CALLS {
        let found = probed(&desk, words, "return [
            document.scripts.length, document.querySelectorAll('img, iframe, #injected, [onclick]').length,
            document.title == document.querySelector('h1').textContent, document.querySelector('.lifelines b').textContent,
            document.querySelector('.controls').hidden, document.documentElement.scrollWidth <= innerWidth,
            performance.getEntriesByType('resource').length];");
        assert_eq!(found, json!([2, 0, true, "\"</script>\"", false, true, 0]), "{words}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn next_is_disabled_at_the_end_and_the_keys_work_after_a_click_on_a_move() {
    let found = probed(&Desk::new(), "compare offer.dgp haggle.dgp -e bisimulation", "
        const next = document.querySelector('[data-key=ArrowRight]'), wasDisabled = next.disabled;
        document.querySelector('.beat .lane').click();
        document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight', bubbles: true }));
        return [wasDisabled, next.disabled, document.querySelector('output').textContent];");
    assert_eq!(found, json!([true, false, "Move 2 of 3: buyer: refuse"]));
}
