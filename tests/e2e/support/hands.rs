//! Using a page as a person does: with a mouse, or with a keyboard alone.

use serde_json::{Value, json};

use super::{Browser, eventually};

const TAB: char = '\u{e004}';
const ENTER: char = '\u{e007}';

#[derive(Clone, Copy, PartialEq)]
pub enum Device {
    Mouse,
    Keyboard,
}

/// Each method takes a CSS selector.
pub struct Hands<'a> {
    pub browser: &'a Browser,
    pub device: Device,
}

impl Hands<'_> {
    /// Follows a link or presses a button, and waits for the next page.
    pub async fn go(&self, selector: &str) {
        self.browser.evaluate("window.isOld = true").await;
        self.press(selector, ENTER).await;
        let is_new = "!window.isOld && document.readyState == 'complete'";
        eventually(&format!("{selector} leads to a page"), async || {
            self.browser.evaluate(is_new).await == true
        })
        .await;
    }

    pub async fn toggle(&self, selector: &str) {
        self.press(selector, ' ').await;
    }

    /// Returns whether the page was left.
    pub async fn press_enter(&self) -> bool {
        self.browser
            .evaluate("void addEventListener('submit', () => window.stayed = false, true)")
            .await;
        self.browser.evaluate("window.stayed = true").await;
        self.type_keys([ENTER]).await;
        self.browser.evaluate("!window.stayed").await == true
    }

    pub async fn fill(&self, selector: &str, text: &str) {
        self.reach(selector).await;
        self.type_keys(text.chars()).await;
    }

    async fn press(&self, selector: &str, key: char) {
        self.reach(selector).await;
        if self.device == Device::Keyboard {
            self.type_keys([key]).await;
        }
    }

    async fn reach(&self, selector: &str) {
        if self.device == Device::Mouse {
            let found = self.browser.find("css selector", selector).await;
            self.browser
                .call(&format!("{found}/click"), json!({}))
                .await;
            return;
        }
        let has_focus = format!("document.activeElement.matches({})", json!(selector));
        for _ in 0..200 {
            self.type_keys([TAB]).await;
            if self.browser.evaluate(&has_focus).await == true {
                let outline = "getComputedStyle(document.activeElement).outlineStyle";
                assert_ne!(self.browser.evaluate(outline).await, "none", "{selector}");
                return;
            }
        }
        panic!("Tab does not reach {selector}");
    }

    async fn type_keys(&self, keys: impl IntoIterator<Item = char>) {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        let strokes: Vec<Value> = keys.into_iter().flat_map(stroke).collect();
        let actions = json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]});
        self.browser.call("/actions", actions).await;
    }
}
