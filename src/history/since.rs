//! Parses the point from which the history of changes is shown.

use std::str::FromStr;
use std::time::{Duration, SystemTime};

use jiff::{Span, SpanRelativeTo};

use super::Save;
use crate::store::Head;

/// The spellings of the units that a duration may have.
const UNITS: &str =
    "s sec second seconds m min minute minutes h hour hours d day days w week weeks";

/// The point from which history is shown. It is parsed from a revision such as `12`, or from a
/// duration such as `90s`, `30m`, `2h`, `7d` or `4w`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Since {
    /// As far back as the history goes.
    #[default]
    Ever,
    /// After this revision.
    Revision(u64),
    /// This long ago.
    Ago(Duration),
}

impl Since {
    /// Whether a save lies after this point. A rebuilt index counts its revisions from the start,
    /// so only a duration reaches back beyond the rebuild.
    pub(super) fn includes(self, save: &Save, head: Head, now: SystemTime) -> bool {
        match self {
            Since::Ever => true,
            Since::Revision(revision) => {
                save.store == head.store && save.revision as u64 > revision
            }
            Since::Ago(_) => !self.is_after(save.time, now),
        }
    }

    /// Whether this is a duration that does not reach back to `time`.
    pub(super) fn is_after(self, time: bson::DateTime, now: SystemTime) -> bool {
        matches!(self, Since::Ago(age) if now.duration_since(time.to_system_time()).unwrap_or_default() > age)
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
        if unit.is_empty() {
            return number.parse().map(Since::Revision).map_err(|_| wrong());
        }
        // Jiff gives the length of one unit only, because it does not read fractions of days or
        // weeks.
        let age = || {
            let unit = UNITS.split(' ').find(|known| *known == unit)?;
            let span: Span = format!("1{unit}").parse().ok()?;
            let length = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
            Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * length.as_secs_f64())
                .ok()
        };
        age().map(Since::Ago).ok_or_else(wrong)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_one_number_and_one_unit() {
        for (text, seconds) in [("90s", 90), ("2 Hours", 7200), ("1.5d", 129_600), ("1w", 604_800)]
        {
            assert_eq!(text.parse(), Ok(Since::Ago(Duration::from_secs(seconds))));
        }
        assert!(["2h30m", "1month", "-1h"].iter().all(|text| text.parse::<Since>().is_err()));
    }
}
