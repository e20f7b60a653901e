//! Where a look at the history begins.

use std::str::FromStr;
use std::time::{Duration, SystemTime};

use super::Save;
use crate::store::Head;

/// Where a look at the history begins. It is parsed from `12` or from `90s`, `30m`, `2h`, `7d` and `4w`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Since {
    /// As far back as it goes.
    #[default]
    Ever,
    /// After this revision.
    Revision(u64),
    /// This long ago.
    Ago(Duration),
}

impl Since {
    /// An index that was built anew counts its revisions from the start, so only the time reaches further back.
    pub(super) fn includes(self, save: &Save, head: Head, now: SystemTime) -> bool {
        match self {
            Since::Ever => true,
            Since::Revision(revision) => {
                save.store == head.store && save.revision as u64 > revision
            }
            Since::Ago(age) => {
                now.duration_since(save.time.to_system_time()).unwrap_or_default() <= age
            }
        }
    }
}

impl FromStr for Since {
    type Err = String;

    fn from_str(text: &str) -> Result<Since, String> {
        let wrong = || {
            format!("`{text}` is neither a revision, such as 12, nor a time, such as 30m, 2h or 7d")
        };
        let written = text.trim().to_lowercase();
        let (number, unit) =
            written.split_at(written.find(char::is_alphabetic).unwrap_or(written.len()));
        let unit_seconds = match unit {
            "" => return number.parse().map(Since::Revision).map_err(|_| wrong()),
            "s" | "sec" | "second" | "seconds" => 1.0,
            "m" | "min" | "minute" | "minutes" => 60.0,
            "h" | "hour" | "hours" => 3600.0,
            "d" | "day" | "days" => 86_400.0,
            "w" | "week" | "weeks" => 604_800.0,
            _ => return Err(wrong()),
        };
        let number: f64 = number.trim().parse().map_err(|_| wrong())?;
        Duration::try_from_secs_f64(number * unit_seconds).map(Since::Ago).map_err(|_| wrong())
    }
}
