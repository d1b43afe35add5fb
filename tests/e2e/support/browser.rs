//! Headless Chromium, driven over WebDriver.

use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{CLIENT, Process, eventually, free_port, port_opens};

pub struct Browser {
    url: String,
    _driver: Process,
}

impl Browser {
    pub async fn start() -> Self {
        let port = free_port();
        let driver = Process::spawn(
            Command::new("chromedriver")
                .arg(format!("--port={port}"))
                .stdout(Stdio::null()),
            Signal::KILL,
        );
        port_opens(port).await;
        // Over a pipe, the browser ends when its driver does.
        let mut arguments = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-component-update",
            "--remote-debugging-pipe",
        ];
        arguments.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        arguments.extend(
            rustix::process::getuid()
                .is_root()
                .then_some("--no-sandbox"),
        );
        let mut browser = Self {
            url: format!("http://127.0.0.1:{port}/session"),
            _driver: driver,
        };
        let session = browser
            .call(
                "",
                json!({
                    "capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": arguments}}},
                }),
            )
            .await;
        browser.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    pub(super) async fn call(&self, path: &str, body: Value) -> Value {
        let response = CLIENT
            .post(format!("{}{path}", self.url))
            .body(body.to_string())
            .send()
            .await
            .unwrap();
        let status = response.status();
        let text = response.text().await.unwrap();
        assert!(status.is_success(), "{path} {body}: {text}");
        serde_json::from_str::<Value>(&text).unwrap()["value"].take()
    }

    pub async fn open(&self, url: &str) {
        self.call("/url", json!({"url": url})).await;
    }

    /// Opens a page of a console through its sign-in page.
    pub async fn sign_in_to(&self, url: &str) {
        self.open(url).await;
        self.type_and_enter("password", "sesame").await;
        let is_in = "document.readyState == 'complete' && !!document.querySelector('nav')";
        eventually("it is signed in", async || {
            self.evaluate(is_in).await == true
        })
        .await;
    }

    pub async fn evaluate(&self, expression: &str) -> Value {
        self.call(
            "/execute/sync",
            json!({"script": format!("return {expression}"), "args": []}),
        )
        .await
    }

    pub async fn shows(&self, text: &str) {
        let page = async || self.evaluate("document.body?.innerText ?? ''").await;
        eventually(&format!("the page shows {text:?}"), async || {
            page().await.as_str().unwrap().contains(text)
        })
        .await;
    }

    /// The path of the first element that matches.
    pub(super) async fn find(&self, using: &str, selector: &str) -> String {
        let asked = json!({"using": using, "value": selector});
        let found = self.call("/element", asked).await;
        let id = found.as_object().unwrap().values().next().unwrap();
        format!("/element/{}", id.as_str().unwrap())
    }

    async fn act(&self, xpath: &str, action: &str, body: Value) {
        let found = self.find("xpath", xpath).await;
        self.call(&format!("{found}/{action}"), body).await;
    }

    /// The page's text as it is laid out, with what the stylesheet adds to it.
    pub async fn laid_out_text(&self) -> String {
        let command =
            json!({"cmd": "DOMSnapshot.captureSnapshot", "params": {"computedStyles": []}});
        let snapshot = self.call("/goog/cdp/execute", command).await;
        let texts = snapshot["documents"][0]["layout"]["text"]
            .as_array()
            .unwrap();
        let texts = texts.iter().filter_map(Value::as_u64);
        texts
            .map(|index| snapshot["strings"][index as usize].as_str().unwrap())
            .collect()
    }

    pub async fn set_colour_scheme(&self, scheme: &str) {
        let params = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        let command = json!({"cmd": "Emulation.setEmulatedMedia", "params": params});
        self.call("/goog/cdp/execute", command).await;
    }

    /// Clicks the link or button whose text has `label`.
    pub async fn click(&self, label: &str) {
        self.act(
            &format!("(//a | //button)[contains(., '{label}')]"),
            "click",
            json!({}),
        )
        .await;
    }

    pub async fn type_and_enter(&self, field: &str, text: &str) {
        self.act(
            &format!("//input[@name = '{field}']"),
            "value",
            json!({"text": format!("{text}\u{e007}")}),
        )
        .await;
    }

    pub async fn save_screenshot(&self, name: &str) {
        let Ok(folder) = std::env::var("SCREENSHOTS") else {
            return;
        };
        let size = self
            .evaluate("[innerWidth, Math.min(document.body.scrollHeight, 1700)]")
            .await;
        let clip = json!({"x": 0, "y": 0, "width": size[0], "height": size[1], "scale": 1});
        let params = json!({"captureBeyondViewport": true, "clip": clip});
        let shot = self
            .call(
                "/goog/cdp/execute",
                json!({"cmd": "Page.captureScreenshot", "params": params}),
            )
            .await;
        let png = BASE64_STANDARD
            .decode(shot["data"].as_str().unwrap())
            .unwrap();
        std::fs::write(format!("{folder}/{name}.png"), png).unwrap();
    }

    pub async fn set_width(&self, width: u32) {
        let screen =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call(
            "/goog/cdp/execute",
            json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": screen}),
        )
        .await;
    }
}
