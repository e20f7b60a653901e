//! Tells by one hash that a project is as it was when a scan last found nothing to do.
//!
//! Most queries come between saves, and comparing each file with the store would take a third of
//! their scan.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::SystemTime;

use super::{Plan, Reach, SyncError, Syncer};
use crate::sync::scan::{Scope, packs};
use crate::util::files::write_atomically;

const FILE_NAME: &str = "unchanged";

impl Syncer<'_> {
    /// Plans to catch up with the whole project. Returns `None` if there is nothing to do or to
    /// report.
    pub fn plan_if_changed(&self) -> Result<Option<Plan>, SyncError> {
        let (started, scope) = (SystemTime::now(), Scope::whole());
        let found = self.walk(&scope, &|_| {})?;
        let (head, verdicts) = (self.store.snapshot()?.head(), packs::verdicts(self.index_dir));
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), self.extractors.fingerprint()).hash(&mut hasher);
        (head.store, head.revision, verdicts).hash(&mut hasher);
        found.iter().for_each(|file| (&file.path, &file.what, file.marks).hash(&mut hasher));
        let (hash, file) = (hasher.finish().to_le_bytes(), self.index_dir.join(FILE_NAME));
        if std::fs::read(&file).is_ok_and(|saved| saved == hash) {
            return Ok(None);
        }
        let known = self.known(&scope)?;
        let plan = self.compare(found, known, (Reach::CatchUp, &scope), started);
        if plan.is_empty() && plan.absent_mounts.is_empty() && plan.base == head {
            // Without the hash, the next scan only takes longer.
            drop(write_atomically(&file, &hash));
            return Ok(None);
        }
        Ok(Some(plan))
    }
}
