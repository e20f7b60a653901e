//! Asks the operating system for events in the folders that are indexed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
};

use super::{Inbox, WatcherChannel, locked};

/// Whether each folder gets its own watch. inotify uses one of a limited number of watches for
/// every folder, so watching recursively would waste them on caches. On other systems, one watch
/// covers a whole tree.
const IS_BY_FOLDER: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// Whether a request's event comes after those of all earlier saves. Only inotify has one queue for
/// all of its watches.
pub const ARE_EVENTS_IN_ORDER: bool = IS_BY_FOLDER;

type Folders = Arc<Mutex<BTreeSet<PathBuf>>>;

/// The set of watched folders. Their events go to an [`Inbox`].
pub struct Watches {
    watcher: Mutex<RecommendedWatcher>,
    folders: Folders,
    failure: Mutex<Option<String>>,
}

impl Watches {
    /// Starts watching the channel's requests. Events under the root folders `tops` are delivered
    /// only for the folders that are then passed to [`Watches::add`].
    pub fn new(
        tops: &[&Path],
        channel: &WatcherChannel,
        inbox: &Arc<Inbox>,
    ) -> Result<Watches, String> {
        let folders = Folders::default();
        let handler = {
            let (folders, channel, inbox) =
                (Arc::clone(&folders), channel.clone(), Arc::clone(inbox));
            move |event: notify::Result<Event>| deliver(event, &folders, &channel, &inbox)
        };
        // Reads must not be reported, or Percept's own reads would trigger scans without end.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(handler, config).map_err(describe)?;
        watcher
            .watch(
                channel.folder().map_err(|cause| cause.to_string())?,
                RecursiveMode::NonRecursive,
            )
            .map_err(describe)?;
        for top in tops.iter().filter(|_| !IS_BY_FOLDER) {
            watcher.watch(top, RecursiveMode::Recursive).map_err(describe)?;
        }
        Ok(Watches { watcher: Mutex::new(watcher), folders, failure: Mutex::default() })
    }

    /// Starts delivering the events of the entries directly in `folder`.
    pub fn add(&self, folder: &Path) {
        let is_new = locked(&self.folders).insert(folder.to_owned());
        if is_new
            && IS_BY_FOLDER
            && let Err(error) = locked(&self.watcher).watch(folder, RecursiveMode::NonRecursive)
        {
            locked(&self.folders).remove(folder);
            // Any other error means that the folder is gone or unreadable, so no change in it is
            // missed.
            if matches!(error.kind, ErrorKind::MaxFilesWatch) {
                *locked(&self.failure) = Some(describe(error));
            }
        }
    }

    /// Stops watching a folder and all folders below it, because the path may now be a different
    /// folder of the same name.
    pub fn forget(&self, top: &Path) {
        let mut folders = locked(&self.folders);
        let below: Vec<PathBuf> = folders
            .range(top.to_owned()..)
            .take_while(|dir| dir.starts_with(top))
            .cloned()
            .collect();
        for dir in &below {
            folders.remove(dir);
        }
        // Release the lock first, because the thread that delivers events may be waiting for it.
        drop(folders);
        // Errors are ignored, because the system has already dropped the watch of a deleted folder.
        below
            .iter()
            .filter(|_| IS_BY_FOLDER)
            .for_each(|dir| drop(locked(&self.watcher).unwatch(dir)));
    }

    /// Returns the reason why some folder could not be watched, if there is one.
    pub fn failure(&self) -> Option<String> {
        locked(&self.failure).clone()
    }
}

fn deliver(
    event: notify::Result<Event>,
    folders: &Folders,
    channel: &WatcherChannel,
    inbox: &Inbox,
) {
    let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
        return inbox.add(None);
    };
    let is_touch =
        matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
    for path in event.paths {
        if channel.is_request(&path) {
            if matches!(event.kind, EventKind::Create(_)) {
                inbox.add_request(path);
            }
            continue;
        }
        let folders = locked(folders);
        // Some systems report a folder whenever a file in it is saved.
        let matters = if folders.contains(&path) {
            !is_touch
        } else {
            path.parent().is_some_and(|dir| folders.contains(dir))
        };
        if matters {
            inbox.add(Some(path));
        }
    }
}

fn describe(error: notify::Error) -> String {
    match error.kind {
        ErrorKind::MaxFilesWatch => {
            "the limit of watched folders is reached (raise fs.inotify.max_user_watches)".into()
        }
        _ => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use notify::event::Flag;

    use super::*;

    #[test]
    fn lost_events_ask_for_a_look_at_everything_and_other_folders_for_nothing() {
        let (scratch, inbox) = (tempfile::tempdir().unwrap(), Inbox::default());
        let channel = WatcherChannel::open(scratch.path(), "a").unwrap();
        let folders = Arc::new(Mutex::new(BTreeSet::from(["game".into()])));
        let saved = Event::new(EventKind::Any)
            .add_path("game/a.gd".into())
            .add_path("game/Library/b".into());
        deliver(Ok(saved), &folders, &channel, &inbox);
        deliver(
            Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)),
            &folders,
            &channel,
            &inbox,
        );
        let mail = inbox.take(Instant::now()).unwrap();
        assert_eq!(
            (Vec::from_iter(mail.paths), mail.has_overflowed),
            (vec!["game/a.gd".into()], true)
        );
    }
}
