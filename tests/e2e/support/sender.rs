//! A sender that retries as OctaForms does.

use std::time::Duration;

use super::{SECRET, lead, now, post, sign};

/// Whether any of the four tries got a 2xx.
async fn send_as_octaforms(url: &str, id: &str) -> bool {
    for wait in [0, 1, 2, 4] {
        tokio::time::sleep(Duration::from_secs(wait)).await;
        let body = lead(id);
        let answer = tokio::time::timeout(
            Duration::from_secs(10),
            post(url, Some(sign(SECRET, now(), &body)), &body),
        )
        .await;
        if matches!(answer, Ok(Ok((200..300, _)))) {
            return true;
        }
    }
    false
}

/// Sends a lead every 25 ms while `trouble` lasts, and returns how many. None may be lost.
pub async fn send_during(url: &str, trouble: impl Future<Output = ()>) -> i64 {
    let mut senders = tokio::task::JoinSet::new();
    let send = async {
        for _ in 0..4000 {
            let url = url.to_owned();
            let id = fastrand::u64(..).to_string();
            senders.spawn(async move { send_as_octaforms(&url, &id).await });
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    };
    tokio::select! {
        () = trouble => {}
        () = send => panic!("the trouble never ended"),
    }
    let results = senders.join_all().await;
    assert_eq!(
        results.iter().filter(|delivered| !**delivered).count(),
        0,
        "leads were lost"
    );
    results.len() as i64
}
