//! Sends changes and progress as server-sent events.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use percept::{Activity, LiveProject, Since};

use crate::server;

/// The watcher may be another process, so its progress has to be polled.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const MAX_CHANGES: usize = 200;

/// The events for one client.
struct Feed {
    live: Arc<LiveProject>,
    /// The last status that the client was sent.
    sent: Option<Activity>,
    /// The client has the changes up to this revision.
    revision: u64,
}

/// Handles `/api/events`. A client that comes back with `Last-Event-ID` first gets what it missed.
pub async fn stream(State(live): State<Arc<LiveProject>>, headers: HeaderMap) -> impl IntoResponse {
    let last = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    let feed =
        Feed { revision: last.unwrap_or_else(|| live.activity().revision), sent: None, live };
    let events =
        futures_util::stream::unfold(
            feed,
            |mut feed| async move { Some((feed.next().await, feed)) },
        );
    Sse::new(events).keep_alive(KeepAlive::default())
}

impl Feed {
    async fn next(&mut self) -> Result<Event, axum::Error> {
        loop {
            let activity = self.live.activity();
            if self.sent.as_ref() != Some(&activity) {
                return Event::default().event("status").json_data(self.sent.insert(activity));
            }
            if activity.revision > self.revision {
                let (since, options) = (
                    Since::Revision(self.revision),
                    server::ask_options(Some(MAX_CHANGES), None, None),
                );
                let report = server::with_project(&self.live, move |project| {
                    project.changes(since, &options)
                })
                .await;
                // After a failure the client is dropped, and comes back for what it missed.
                let report =
                    report.ok_or_else(|| axum::Error::new("a panic"))?.map_err(axum::Error::new)?;
                self.revision = report.revision.max(activity.revision);
                return Event::default()
                    .event("changes")
                    .id(report.revision.to_string())
                    .json_data(report);
            }
            // A rebuilt index numbers its revisions from the start again.
            if self.sent.as_ref().is_some_and(|sent| sent.revision == 0) {
                self.revision = 0;
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
}
