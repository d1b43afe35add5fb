//! A sign of life to a dead man's switch, while all that is wrong has been told.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::sleep;
use tracing::warn;
use url::Url;

use super::Monitor;
use crate::destination::{describe_http_error, http_client};
use crate::problem::{Finding, Problem};

const LOOK_EVERY: Duration = Duration::from_millis(250);
const PING_EVERY: Duration = Duration::from_mins(1);
const PING_WITHIN: Duration = Duration::from_secs(10);

pub async fn ping(monitor: Arc<Monitor>) {
    let mut last: Option<Instant> = None;
    loop {
        if let Some(url) = monitor.setup.get().config.alerts.heartbeat_url.clone()
            && last.is_none_or(|at| at.elapsed() >= PING_EVERY)
            && monitor.all_is_known()
            && !monitor.problems().iter().any(hides_others)
        {
            last = Some(Instant::now());
            if let Err(error) = get(url).await {
                warn!("cannot reach alerts.heartbeat_url: {error}");
            }
        }
        sleep(LOOK_EVERY).await;
    }
}

/// Until the copies are listed, the store may be an empty one in the place of a lost one.
fn hides_others(problem: &Problem) -> bool {
    let mut parts = problem.parts.iter();
    !problem.calls_for_alert && parts.any(|part| part.finding == Finding::CopiesNotListed)
}

async fn get(url: Url) -> Result<(), String> {
    let request = http_client(&url)
        .map_err(|error| error.to_string())?
        .get(url)
        .timeout(PING_WITHIN);
    let status = request
        .send()
        .await
        .map_err(|error| describe_http_error(error).to_string())?
        .status();
    if status.is_success() {
        Ok(())
    } else {
        Err(format!("HTTP {status}"))
    }
}
