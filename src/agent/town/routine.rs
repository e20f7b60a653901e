//! Reads a routine as people type it: `07:30 Bakery (bakes bread); 12:00 Well`.

use itertools::Itertools;
use regex::Captures;

use super::clock::{self, TIME};

const NOON: u32 = 12 * 60;
/// What may stand between the two times of `07:30-09:00 Bakery`.
const RANGE_SIGNS: [&str; 8] = ["-", "–", "—", "~", "～", "to", "至", "到"];
const OPENING: [char; 2] = ['(', '（'];
const CLOSING: [char; 2] = [')', '）'];

/// One entry of a routine.
pub struct Appointment<'a> {
    /// In minutes after the morning.
    pub start: u32,
    pub place: &'a str,
    pub activity: &'a str,
}

/// Returns the entries in order of time. An entry runs from one time in the text to the next.
pub fn parse(text: &str, is_spot: impl Fn(&str) -> bool) -> Result<Vec<Appointment<'_>>, String> {
    let is_in_brackets =
        |at: usize| text[..at].matches(OPENING).count() > text[..at].matches(CLOSING).count();
    let times = TIME
        .captures_iter(text)
        .filter(|found| !is_in_brackets(found.get_match().start()))
        .collect_vec();
    let starts =
        times.iter().map(|found| found.get_match().start()).chain([text.len()]).collect_vec();
    let untimed = |part: &str| {
        format!(
            "`{}` in the routine has no time before it, as in `07:30 Bakery`",
            part.trim_matches(is_sign)
        )
    };
    if !text[..starts[0]].chars().all(is_sign) {
        return Err(untimed(&text[..starts[0]]));
    }
    let (mut entries, mut range_start, mut previous) = (Vec::<Appointment<'_>>::new(), None, 0);
    for (found, end) in times.iter().zip(&starts[1..]) {
        let entry = &text[found.get_match().end()..*end];
        if RANGE_SIGNS.contains(&entry.trim()) && *end < text.len() {
            range_start = Some(found);
            continue;
        }
        previous = time_of(range_start.take().unwrap_or(found), found, previous)?;
        let (start, entry) = (clock::after_morning(previous), entry.trim_matches(is_sign));
        let inner = entry.strip_suffix(CLOSING).filter(|_| !is_spot(entry)).unwrap_or_default();
        // A place's own name may have brackets too.
        let described = inner
            .split_once(OPENING)
            .filter(|(_, rest)| !rest.contains(CLOSING) || rest.find(OPENING) < rest.find(CLOSING));
        let (place, activity) = described.or(inner.rsplit_once(OPENING)).unwrap_or((entry, ""));
        if place.is_empty() {
            return Err(format!("`{}` in the routine has no place after it", &found[0]));
        } else if let Some((_, rest)) = place.split_once([';', '；', '\n']) {
            return Err(untimed(rest));
        } else if entries.iter().any(|other| other.start == start) {
            return Err(format!("the routine has two entries at {}", &found[0]));
        }
        entries.push(Appointment { start, place, activity: activity.trim() });
    }
    entries.sort_by_key(|entry| entry.start);
    Ok(entries)
}

/// Whether a text begins with a time and goes on.
pub fn looks_like(text: &str) -> bool {
    let text = text.trim();
    TIME.find(text).is_some_and(|found| {
        found.start() == 0 && text[found.end()..].contains(char::is_alphabetic)
    })
}

/// The minutes from midnight to the first time of a range, which may also be its `last`.
fn time_of(first: &Captures<'_>, last: &Captures<'_>, previous: u32) -> Result<u32, String> {
    let read = |found: &Captures<'_>| {
        clock::minutes_of(found).ok_or_else(|| format!("`{}` is no time of day", &found[0]))
    };
    let has_half = |found: &Captures<'_>| found.name("half").or(found.name("bare")).is_some();
    let (time, end) = (read(first)?, read(last)?);
    if has_half(first) || time >= NOON || first[0].starts_with('0') {
        Ok(time)
    } else if has_half(last) {
        Ok(if time + NOON <= end { time + NOON } else { time })
    } else if first["hour"].len() == 1 && time < previous && previous < time + NOON {
        Err(format!(
            "`{}` in the routine may be {} or {}; write which",
            &first[0],
            clock::text(time),
            clock::text(time + NOON)
        ))
    } else {
        Ok(time)
    }
}

fn is_sign(character: char) -> bool {
    character.is_whitespace() || ";；,，|-–—~:：=→.。".contains(character)
}
