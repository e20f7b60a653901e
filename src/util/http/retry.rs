//! Decides how long to wait before a request is sent again to a busy server.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

/// The pauses of this many retries add up to two minutes, which outlasts a per-minute limit.
pub const DEFAULT_RETRIES: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(60);
/// If a server asks for a longer pause than this, the request is left for the next run.
const MAX_PAUSE: Duration = Duration::from_secs(300);

/// Counts the failures of one request.
pub struct Backoff {
    retries: u32,
    failures: u32,
}

/// Why a request is not sent again.
#[derive(Debug, PartialEq)]
pub enum GiveUp {
    /// Every retry has been used.
    OutOfRetries,
    /// The server asks for this pause, which is too long to wait.
    PauseTooLong(Duration),
}

impl Backoff {
    /// Starts counting for a request that may be sent again `retries` times.
    pub fn new(retries: u32) -> Backoff {
        Backoff { retries, failures: 0 }
    }

    /// Counts a failure and gives the pause before the next try. `asked` is the pause that the
    /// server named.
    pub fn next_pause(&mut self, asked: Option<Duration>) -> Result<Duration, GiveUp> {
        let backoff =
            FIRST_BACKOFF.saturating_mul(3_u32.saturating_pow(self.failures)).min(MAX_BACKOFF);
        match asked.unwrap_or(backoff) {
            pause if pause > MAX_PAUSE => Err(GiveUp::PauseTooLong(pause)),
            _ if self.failures == self.retries => Err(GiveUp::OutOfRetries),
            pause => {
                self.failures += 1;
                Ok(pause)
            }
        }
    }
}

/// The pause that a response's headers ask for.
pub fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let until = |date: &str| {
        Some(httpdate::parse_http_date(date).ok()?.duration_since(now).unwrap_or_default())
    };
    // Hugging Face writes `"api";r=0;t=55`: no requests remain, and the limit is reset in 55
    // seconds.
    let reset = |limit: &str| {
        let value = |name: &str| limit.split(';').find_map(|part| part.trim().strip_prefix(name));
        value("t=").filter(|_| value("r=") == Some("0")).and_then(seconds)
    };
    (header("retry-after-ms").and_then(seconds).map(|pause| pause / 1000))
        .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(|| header("ratelimit").and_then(reset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_schedule_outlasts_a_minute() {
        let mut backoff = Backoff::new(DEFAULT_RETRIES);
        let pauses: Vec<u128> =
            std::iter::from_fn(|| Some(backoff.next_pause(None).ok()?.as_millis())).collect();
        assert_eq!(pauses, [500, 1500, 4500, 13_500, 40_500, 60_000]);
    }

    #[test]
    fn the_pause_that_a_server_names_is_taken_unless_it_is_too_long() {
        let mut backoff = Backoff::new(1);
        let [short, long] = [90, 301].map(Duration::from_secs);
        assert_eq!(backoff.next_pause(Some(long)), Err(GiveUp::PauseTooLong(long)));
        assert_eq!(backoff.next_pause(Some(short)), Ok(short));
        assert_eq!(backoff.next_pause(Some(short)), Err(GiveUp::OutOfRetries));
    }

    #[test]
    fn a_pause_is_read_from_each_header_that_names_one() {
        let now = httpdate::parse_http_date("Wed, 21 Oct 2015 07:28:00 GMT").unwrap();
        for (headers, expected) in [
            (&[("retry-after", "120")][..], Some(120_000)),
            (&[("retry-after", "0.5")], Some(500)),
            (&[("retry-after", "soon")], None),
            (&[("retry-after", "-1")], None),
            (&[("retry-after", "Wed, 21 Oct 2015 07:28:30 GMT")], Some(30_000)),
            (&[("retry-after", "Wed, 21 Oct 2015 07:00:00 GMT")], Some(0)),
            (&[("retry-after", "1"), ("retry-after-ms", "250")], Some(250)),
            (&[("ratelimit", "\"api\";r=0;t=55")], Some(55_000)),
            (&[("ratelimit", "\"api\";r=9;t=55")], None),
        ] {
            let map = headers
                .iter()
                .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                .collect();
            assert_eq!(
                retry_after(&map, now).map(|pause| pause.as_millis()),
                expected,
                "{headers:?}"
            );
        }
    }
}
