//! The loop of the process that watches: gather events, look at those paths again, answer who asked.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Shared;
use super::follow_up::{FollowUp, StandIn, summarises};
use crate::project::{Project, locate};
use crate::record::is_office_file;
use crate::store::Store;
use crate::sync::scan::Scope;
use crate::sync::watch::{Mail, Mode, Watches};
use crate::sync::{Plan, Reach};
use crate::util::error::{Error, Result};
use crate::util::lock::Lock;

const TRY_TO_LEAD_EVERY: Duration = Duration::from_millis(250);
/// Some drives accept a watch and then send nothing.
const SCAN_EVERY: Duration = Duration::from_secs(30);
const POLL_EVERY: Duration = Duration::from_secs(2);
/// Editors and version control delete or empty a file before they write it again, so it is only gone if it stays away.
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
    is_started: bool,
    /// The workspace follows another checkout, so there is only its head to look at.
    only_reads: bool,
    /// What is still to be looked at, and who waits for that.
    scope: Scope,
    requests: Vec<PathBuf>,
    /// When the scope is due though nothing more happens.
    due: Option<Instant>,
    missing_since: Option<Instant>,
    retries: u32,
    next_scan: Instant,
    trouble: Option<String>,
}

/// Leads whenever no other process does, until the inbox is closed.
pub fn run(shared: &Arc<Shared>) {
    let (mut next_try, mut stand_in) = (Instant::now(), StandIn::default());
    while shared.inbox.take(next_try).is_some() {
        if let Ok(Some(_lock)) = shared.desk.try_to_lead() {
            stand_in = StandIn::default();
            shared.notice.take_over(&shared.desk);
            // After a panic, which has been printed, the next try starts from the disk.
            drop(catch_unwind(AssertUnwindSafe(|| Leader::new(shared).lead())));
            shared.notice.step_down();
        }
        stand_in.look(shared);
        next_try = Instant::now() + TRY_TO_LEAD_EVERY;
    }
}

impl<'a> Leader<'a> {
    fn new(shared: &'a Arc<Shared>) -> Leader<'a> {
        Leader {
            shared,
            project: shared.settings.current().0,
            follow_up: FollowUp::start(shared),
            watches: None,
            is_polling: shared.options.poll.is_some(),
            is_started: false,
            only_reads: false,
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
        let mut mail = Some(Mail { has_overflowed: true, ..Mail::default() });
        while let Some(next) = mail.filter(|_| self.shared.desk.is_there()) {
            self.handle(next);
            mail = self
                .shared
                .inbox
                .take(self.due.map_or(self.next_scan, |due| due.min(self.next_scan)));
        }
    }

    fn handle(&mut self, mail: Mail) {
        let (project, fault) = self.shared.settings.current();
        let is_reopened =
            !Arc::ptr_eq(&project, &std::mem::replace(&mut self.project, Arc::clone(&project)));
        let is_news = !mail.paths.is_empty() || self.due.is_some_and(|due| due <= Instant::now());
        self.requests.extend(mail.requests);
        let mut news = Scope::default();
        mail.paths
            .iter()
            .filter_map(|path| project.scanner.project_path(path))
            .for_each(|path| news.add(&path));
        let is_new_start = mail.has_overflowed || is_reopened || news.is_whole();
        if is_new_start {
            self.watch_anew();
        }
        for path in news.paths() {
            self.watches
                .iter()
                .for_each(|watches| watches.forget(&project.scanner.disk_path(path)));
            self.scope.add(path);
        }
        let is_scan = is_new_start || self.next_scan <= Instant::now();
        if is_scan {
            self.scope = Scope::whole();
            self.requests.extend(self.shared.desk.requests());
        }
        if is_scan || is_news {
            self.look(is_reopened);
        }
        if self.missing_since.is_none() {
            let mode = if self.is_polling { Mode::Polling } else { Mode::Listening };
            let trouble = fault.or_else(|| self.trouble.clone());
            trouble.iter().for_each(|trouble| project.listener.warn(trouble));
            let has_model = summarises(self.shared, &project);
            self.shared.notice.update(|posted| {
                (posted.mode, posted.trouble, posted.summarises) = (mode, trouble, has_model)
            });
            self.shared.desk.answer(&std::mem::take(&mut self.requests));
        }
    }

    fn watch_anew(&mut self) {
        self.watches = None;
        let project = Arc::clone(&self.project);
        let tops: Vec<&Path> = project.scanner.tops().map(|(dir, _)| dir).collect();
        match tops.iter().find(|top| locate::is_on_network(top)) {
            _ if self.is_polling => {}
            Some(top) => self.poll_instead(&format!("{} is on a network drive", top.display())),
            None => match Watches::new(&tops, &self.shared.desk, &self.shared.inbox) {
                Ok(watches) => self.watches = Some(watches),
                Err(cause) => self.poll_instead(&cause),
            },
        }
    }

    fn poll_instead(&mut self, cause: &str) {
        self.project
            .listener
            .warn(&format!("changes are found by scanning every few seconds, since {cause}"));
        (self.is_polling, self.watches, self.next_scan) = (true, None, Instant::now());
    }

    /// Syncs the scope, and leaves in it what has to be looked at again.
    fn look(&mut self, is_reopened: bool) {
        let scope = std::mem::take(&mut self.scope);
        let scope = if self.only_reads { Scope::whole() } else { scope };
        let outcome = self.project.only_reads().and_then(|notes| {
            self.only_reads = notes.is_some();
            self.project.with_store(true, |store| self.sync(store, &scope))
        });
        let (missing_since, now) = (self.missing_since.take(), Instant::now());
        self.shared.notice.end_stage();
        self.trouble = outcome
            .as_ref()
            .err()
            .map(|error| format!("the index may be stale: {}", error.message));
        let was_whole = scope.is_whole();
        match outcome {
            Ok(Look::Missing(grace)) => {
                let since = missing_since.unwrap_or(now);
                (self.scope, self.missing_since, self.due) =
                    (scope, Some(since), Some(since + grace));
            }
            Ok(Look::Synced { revision, saved, unopened }) => {
                unopened
                    .iter()
                    .filter(|_| self.retries < MAX_RETRIES)
                    .for_each(|path| self.scope.add(path));
                self.retry_later();
                self.shared.notice.update(|posted| posted.revision = revision);
                self.follow_up.after(
                    revision,
                    saved.into_iter().filter(|_| self.is_started),
                    is_reopened,
                );
                self.is_started = true;
            }
            Err(_) => {
                self.scope = scope;
                self.retry_later();
            }
        }
        if was_whole {
            let pause = if self.is_polling || self.only_reads {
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

    fn sync(&self, store: &dyn Store, scope: &Scope) -> Result<Look> {
        let project = &self.project;
        if self.only_reads {
            return Ok(Look::Synced {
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
            self.shared.notice.update(|posted| posted.revision = planned.base.revision);
        }
        let waited = self.missing_since.map_or(Duration::ZERO, |since| since.elapsed());
        if let Some(grace) = grace(&planned).filter(|grace| self.is_started && waited < *grace) {
            return Ok(Look::Missing(grace));
        }
        let (saved, mut unopened) = (planned.suspects().map(String::from).collect(), Vec::new());
        if !planned.is_empty() {
            let _lock = Lock::wait(&project.lock_file())
                .map_err(|cause| Error::io(&project.lock_file(), &cause))?;
            let head = store.snapshot()?.head();
            // An index that was dropped as damaged lacks more than the scope.
            if head.revision == 0 && !scope.is_whole() {
                planned = plan(&Scope::whole())?;
            } else if head != planned.base {
                planned = plan(scope)?;
            }
            unopened = project.apply(store, planned)?.unopened;
        }
        let snapshot = project.snapshot(store)?;
        if !self.is_started {
            project.search_index(snapshot.as_ref())?;
        }
        Ok(Look::Synced { revision: snapshot.head().revision, saved, unopened })
    }
}

enum Look {
    /// Files are missing, and have this long to come back.
    Missing(Duration),
    Synced {
        revision: u64,
        saved: Vec<String>,
        unopened: Vec<String>,
    },
}

fn grace(plan: &Plan) -> Option<Duration> {
    plan.removed
        .iter()
        .map(String::as_str)
        .chain(plan.emptied())
        .map(|path| if is_office_file(path) { OFFICE_GRACE } else { GRACE })
        .max()
}
