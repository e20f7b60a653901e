//! The time in a town, in minutes since the midnight before its first morning.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub const DAY: u32 = 24 * 60;
/// A town's day runs from this time to the same time after midnight.
pub const MORNING: u32 = 6 * 60;

/// Matches `7:30`, `07.30`, `7h30`, `7:30:00`, `7:30 pm` and `7am`.
pub static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) (?<hour>[0-9]{1,2}) (?: [:：.h] (?<minute>[0-9]{2}) (?::00)? (?: \s* (?<half>[ap]) \.?m\b\.? )?
        | \s* (?<bare>[ap]) \.?m\b\.? )";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The minutes from midnight to a time that [`TIME`] found, if there is such a time.
pub fn minutes_of(found: &Captures<'_>) -> Option<u32> {
    let hour: u32 = found["hour"].parse().ok()?;
    let minute: u32 = found.name("minute").map_or(Ok(0), |own| own.as_str().parse()).ok()?;
    let hour = match found.name("half").or(found.name("bare")) {
        Some(_) if hour > 12 => return None,
        Some(half) => hour % 12 + if half.as_str().eq_ignore_ascii_case("p") { 12 } else { 0 },
        None => hour,
    };
    Some(hour * 60 + minute).filter(|total| minute < 60 && *total <= DAY)
}

/// Reads a text that is one time, as the minutes after the morning.
pub fn parse(text: &str) -> Option<u32> {
    let found = TIME.captures(text.trim()).filter(|found| found[0].len() == text.trim().len())?;
    minutes_of(&found).map(after_morning)
}

pub fn after_morning(time: u32) -> u32 {
    (time + DAY - MORNING) % DAY
}

/// The number of the town's day, from 1.
pub fn day_of(time: u32) -> u32 {
    (time - MORNING) / DAY + 1
}

pub fn morning_of(day: u32) -> u32 {
    (day - 1) * DAY + MORNING
}

pub fn text(time: u32) -> String {
    format!("{:02}:{:02}", time % DAY / 60, time % 60)
}
