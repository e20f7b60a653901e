//! Changes and progress as server-sent events.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use percept::{Activity, LiveProject, Since};

use crate::server;

/// The watcher may be another process, so its notice is read again and again.
const LOOK_EVERY: Duration = Duration::from_millis(100);
const MAX_CHANGES: usize = 200;

struct Feed {
    live: Arc<LiveProject>,
    told: Option<Activity>,
    /// The client has the changes up to this.
    revision: u64,
}

/// A client that comes back with `Last-Event-ID` first gets what it missed.
pub async fn stream(State(live): State<Arc<LiveProject>>, headers: HeaderMap) -> impl IntoResponse {
    let last = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    let feed =
        Feed { revision: last.unwrap_or_else(|| live.activity().revision), told: None, live };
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
            if self.told.as_ref() != Some(&activity) {
                return Event::default().event("status").json_data(self.told.insert(activity));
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
            // An index that was built anew counts from the start.
            if self.told.as_ref().is_some_and(|told| told.revision == 0) {
                self.revision = 0;
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }
}
