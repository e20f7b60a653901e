//! The loop of the process that watches the disk: it gathers file events, syncs those paths, and
//! answers the processes that are waiting for that.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Shared;
use super::follow_up::{BackupSummarizer, FollowUp, summarises};
use crate::project::{Project, locate};
use crate::record::is_office_file;
use crate::store::Store;
use crate::sync::scan::Scope;
use crate::sync::watch::{ARE_EVENTS_IN_ORDER, EventBatch, Mode, Watches};
use crate::sync::{Plan, Reach};
use crate::util::error::Result;

const TRY_TO_LEAD_EVERY: Duration = Duration::from_millis(250);
/// The whole project is scanned this often even with events, since some drives accept a watch and
/// then send nothing.
const SCAN_EVERY: Duration = Duration::from_secs(30);
const POLL_EVERY: Duration = Duration::from_secs(2);
/// How long a file must stay missing to count as deleted. Editors and version control delete or
/// empty a file before they write it again.
const GRACE: Duration = Duration::from_millis(200);
const OFFICE_GRACE: Duration = Duration::from_secs(1);
const MAX_RETRIES: u32 = 5;

struct Leader<'a> {
    shared: &'a Shared,
    project: Arc<Project>,
    follow_up: FollowUp,
    /// `None` when polling.
    watches: Option<Watches>,
    is_polling: bool,
    /// Whether the first sync has succeeded.
    is_started: bool,
    /// Whether the workspace follows another checkout, so that only its newest revision is polled.
    is_read_only: bool,
    /// The paths that are still to be synced.
    scope: Scope,
    /// The requests of the processes that wait for that sync.
    requests: Vec<PathBuf>,
    /// When to sync the scope again, even if no further event arrives.
    due: Option<Instant>,
    /// When files of the scope were first found missing.
    missing_since: Option<Instant>,
    retries: u32,
    next_scan: Instant,
    /// Why the last sync failed.
    trouble: Option<String>,
}

/// Leads whenever no other process does, until the inbox is closed.
pub fn run(shared: &Arc<Shared>) {
    let mut next_try = Instant::now();
    let mut backup = BackupSummarizer::default();
    while shared.inbox.take(next_try).is_some() {
        if let Ok(Some(_lock)) = shared.channel.try_become_watcher() {
            backup = BackupSummarizer::default();
            shared.publisher.take_over(shared.channel.clone());
            // A panic has been printed already, and the next leader starts with a full scan.
            drop(catch_unwind(AssertUnwindSafe(|| Leader::new(shared).lead())));
            shared.publisher.step_down();
        }
        backup.poll(shared);
        next_try = Instant::now() + TRY_TO_LEAD_EVERY;
    }
}

impl<'a> Leader<'a> {
    fn new(shared: &'a Arc<Shared>) -> Leader<'a> {
        Leader {
            shared,
            project: shared.reloader.current().0,
            follow_up: FollowUp::start(shared),
            watches: None,
            is_polling: shared.options.poll.is_some(),
            is_started: false,
            is_read_only: false,
            scope: Scope::default(),
            requests: Vec::new(),
            due: None,
            missing_since: None,
            retries: 0,
            next_scan: Instant::now(),
            trouble: None,
        }
    }

    fn lead(mut self) {
        let mut mail = Some(EventBatch { has_overflowed: true, ..EventBatch::default() });
        while let Some(next) = mail.filter(|_| self.shared.channel.is_there()) {
            self.handle(next);
            mail = self
                .shared
                .inbox
                .take(self.due.map_or(self.next_scan, |due| due.min(self.next_scan)));
        }
    }

    fn handle(&mut self, mail: EventBatch) {
        let (project, mut fault) = self.shared.reloader.current();
        let is_reopened = !Arc::ptr_eq(&project, &self.project);
        self.project = Arc::clone(&project);
        let is_news = !mail.paths.is_empty() || self.due.is_some_and(|due| due <= Instant::now());
        let may_lack_events = !ARE_EVENTS_IN_ORDER && !mail.requests.is_empty();
        self.requests.extend(mail.requests);
        let mut news = Scope::default();
        for path in mail.paths.iter().filter_map(|path| project.scanner.project_path(path)) {
            news.add(&path);
        }
        let is_new_start = mail.has_overflowed || is_reopened || news.is_whole();
        if is_new_start {
            self.restart_watches();
        }
        for path in news.paths() {
            if let Some(watches) = &self.watches {
                watches.forget(&project.scanner.disk_path(path));
            }
            self.scope.add(path);
        }
        let is_scan = is_new_start || may_lack_events || self.next_scan <= Instant::now();
        if is_scan {
            self.scope = Scope::whole();
            self.requests.extend(self.shared.channel.requests());
            // These requests may have followed a change of the settings since they were read above.
            let newest;
            (newest, fault) = self.shared.reloader.current();
            if !Arc::ptr_eq(&newest, &project) {
                return self.handle(EventBatch::default());
            }
        }
        if is_scan || is_news {
            self.sync_scope(is_reopened);
        }
        if self.missing_since.is_none() {
            let trouble = fault.or_else(|| self.trouble.clone());
            trouble.iter().for_each(|trouble| project.listener.warn(trouble));
            let has_model = summarises(self.shared, &project);
            self.shared.publisher.update(|status| {
                status.mode = if self.is_polling { Mode::Polling } else { Mode::Listening };
                status.trouble = trouble;
                status.summarises = has_model;
            });
            self.shared.channel.answer(&mem::take(&mut self.requests));
        }
    }

    fn restart_watches(&mut self) {
        self.watches = None;
        let project = Arc::clone(&self.project);
        let tops: Vec<&Path> = project.scanner.tops().map(|(dir, _)| dir).collect();
        match tops.iter().find(|top| locate::is_on_network(top)) {
            _ if self.is_polling => {}
            Some(top) => self.poll_instead(&format!("{} is on a network drive", top.display())),
            None => match Watches::new(&tops, &self.shared.channel, &self.shared.inbox) {
                Ok(watches) => self.watches = Some(watches),
                Err(cause) => self.poll_instead(&cause),
            },
        }
    }

    fn poll_instead(&mut self, cause: &str) {
        self.project
            .listener
            .warn(&format!("changes are found by scanning every few seconds, since {cause}"));
        self.is_polling = true;
        self.watches = None;
        self.next_scan = Instant::now();
    }

    /// Syncs the scope, and leaves in it the paths that have to be tried again.
    fn sync_scope(&mut self, is_reopened: bool) {
        let scope = mem::take(&mut self.scope);
        let scope = if self.is_read_only { Scope::whole() } else { scope };
        let outcome = self.project.storage.is_read_only().and_then(|is_read_only| {
            self.is_read_only = is_read_only;
            self.project.with_store(true, |store| self.sync(store, &scope))
        });
        let missing_since = self.missing_since.take();
        let now = Instant::now();
        self.shared.publisher.clear_progress();
        self.trouble = outcome
            .as_ref()
            .err()
            .map(|error| format!("the index may be stale: {}", error.message));
        let was_whole = scope.is_whole();
        match outcome {
            Ok(SyncOutcome::Missing(grace)) => {
                let since = missing_since.unwrap_or(now);
                self.scope = scope;
                self.missing_since = Some(since);
                self.due = Some(since + grace);
            }
            Ok(SyncOutcome::Synced { revision, saved, unopened }) => {
                if self.retries < MAX_RETRIES {
                    unopened.iter().for_each(|path| self.scope.add(path));
                }
                self.retry_later();
                self.shared.publisher.update(|status| status.revision = revision);
                let saved = if self.is_started { saved } else { Vec::new() };
                self.follow_up.notify(revision, saved, is_reopened);
                self.is_started = true;
            }
            Err(_) => {
                self.scope = scope;
                self.retry_later();
            }
        }
        if was_whole {
            let pause = if self.is_polling || self.is_read_only {
                self.shared.options.poll.unwrap_or(POLL_EVERY)
            } else {
                SCAN_EVERY
            };
            self.next_scan = now + pause;
        }
        if let Some(cause) = self.watches.as_ref().and_then(Watches::failure) {
            self.poll_instead(&cause);
        }
    }

    fn retry_later(&mut self) {
        self.retries = if self.scope.is_empty() { 0 } else { self.retries + 1 };
        self.due = (self.retries > 0)
            .then(|| Instant::now() + GRACE * (1 << self.retries.min(MAX_RETRIES)));
    }

    fn sync(&self, store: &dyn Store, scope: &Scope) -> Result<SyncOutcome> {
        let project = &self.project;
        if self.is_read_only {
            return Ok(SyncOutcome::Synced {
                revision: store.snapshot()?.head().revision,
                saved: Vec::new(),
                unopened: Vec::new(),
            });
        }
        let on_folder = |folder: &Path| self.watches.iter().for_each(|watches| watches.add(folder));
        let plan =
            |scope: &Scope| project.syncer(store).plan_within(Reach::CatchUp, scope, &on_folder);
        let mut planned = plan(scope)?;
        if !self.is_started {
            self.shared.publisher.update(|status| status.revision = planned.base.revision);
        }
        let waited = self.missing_since.map_or(Duration::ZERO, |since| since.elapsed());
        if let Some(grace) = grace(&planned).filter(|grace| self.is_started && waited < *grace) {
            return Ok(SyncOutcome::Missing(grace));
        }
        let saved = planned.suspects().map(String::from).collect();
        let mut unopened = Vec::new();
        if !planned.is_empty() {
            let _lock = project.storage.lock()?;
            let head = store.snapshot()?.head();
            // An index that was discarded as damaged needs every file, not only the scope.
            if head.revision == 0 && !scope.is_whole() {
                planned = plan(&Scope::whole())?;
            } else if head != planned.base {
                planned = plan(scope)?;
            }
            unopened = project.apply(store, planned)?.unopened;
        }
        let snapshot = project.summaries.snapshot(store)?;
        if !self.is_started {
            project.vectors.search_index(snapshot.as_ref())?;
        }
        Ok(SyncOutcome::Synced { revision: snapshot.head().revision, saved, unopened })
    }
}

enum SyncOutcome {
    /// Files are missing, and have this long to come back.
    Missing(Duration),
    /// The index is at `revision`. `saved` lists the files that may have changed, and `unopened`
    /// the files that could not be opened.
    Synced { revision: u64, saved: Vec<String>, unopened: Vec<String> },
}

/// Returns how long to wait for the files that the plan finds deleted or emptied, if it has any.
fn grace(plan: &Plan) -> Option<Duration> {
    plan.removed
        .iter()
        .map(String::as_str)
        .chain(plan.emptied())
        .map(|path| if is_office_file(path) { OFFICE_GRACE } else { GRACE })
        .max()
}
