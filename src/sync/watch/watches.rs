//! The system's watches on the admitted folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
};

use super::{Inbox, WatcherChannel, locked};

/// inotify needs a watch for each folder, and a recursive one would spend them on caches. Elsewhere one covers a tree.
const IS_BY_FOLDER: bool = cfg!(any(target_os = "linux", target_os = "android"));

type Folders = Arc<Mutex<BTreeSet<PathBuf>>>;

pub struct Watches {
    watcher: Mutex<RecommendedWatcher>,
    folders: Folders,
    failure: Mutex<Option<String>>,
}

impl Watches {
    /// Hears nothing from `tops` but what happens in the folders that are then added.
    pub fn new(
        tops: &[&Path],
        desk: &WatcherChannel,
        inbox: &Arc<Inbox>,
    ) -> Result<Watches, String> {
        let folders = Folders::default();
        let handler = {
            let (folders, desk, inbox) = (Arc::clone(&folders), desk.clone(), Arc::clone(inbox));
            move |event: notify::Result<Event>| deliver(event, &folders, &desk, &inbox)
        };
        // With reads reported, our own would have us look again for ever.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(handler, config).map_err(describe)?;
        watcher
            .watch(desk.folder().map_err(|cause| cause.to_string())?, RecursiveMode::NonRecursive)
            .map_err(describe)?;
        for top in tops.iter().filter(|_| !IS_BY_FOLDER) {
            watcher.watch(top, RecursiveMode::Recursive).map_err(describe)?;
        }
        Ok(Watches { watcher: Mutex::new(watcher), folders, failure: Mutex::default() })
    }

    pub fn add(&self, folder: &Path) {
        let is_new = locked(&self.folders).insert(folder.to_owned());
        if is_new
            && IS_BY_FOLDER
            && let Err(error) = locked(&self.watcher).watch(folder, RecursiveMode::NonRecursive)
        {
            locked(&self.folders).remove(folder);
            // Any other folder that cannot be watched is gone, or cannot be listed either.
            if matches!(error.kind, ErrorKind::MaxFilesWatch) {
                *locked(&self.failure) = Some(describe(error));
            }
        }
    }

    /// Drops the watches on a path and below it, since it may now be another folder of the same name.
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
        // The watcher's own thread may be waiting for that lock.
        drop(folders);
        // The system has dropped the watch of a deleted folder already.
        below
            .iter()
            .filter(|_| IS_BY_FOLDER)
            .for_each(|dir| drop(locked(&self.watcher).unwatch(dir)));
    }

    /// Why some folder goes unwatched.
    pub fn failure(&self) -> Option<String> {
        locked(&self.failure).clone()
    }
}

fn deliver(event: notify::Result<Event>, folders: &Folders, desk: &WatcherChannel, inbox: &Inbox) {
    let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
        return inbox.add(None);
    };
    let is_touch =
        matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
    for path in event.paths {
        if desk.is_request(&path) {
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
        let desk = WatcherChannel::open(scratch.path(), "a").unwrap();
        let folders = Arc::new(Mutex::new(BTreeSet::from(["game".into()])));
        let saved = Event::new(EventKind::Any)
            .add_path("game/a.gd".into())
            .add_path("game/Library/b".into());
        deliver(Ok(saved), &folders, &desk, &inbox);
        deliver(Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)), &folders, &desk, &inbox);
        let mail = inbox.take(Instant::now()).unwrap();
        assert_eq!(
            (Vec::from_iter(mail.paths), mail.has_overflowed),
            (vec!["game/a.gd".into()], true)
        );
    }
}
